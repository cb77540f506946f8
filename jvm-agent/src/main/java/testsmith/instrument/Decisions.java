package testsmith.instrument;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import testsmith.describe.ClassFiles;
import testsmith.describe.Terms;
import testsmith.instrument.Flow.Exit;
import testsmith.runtime.Edges;

/** What holds at each edge of the subject, and what each return gives. Tests are named by them. */
final class Decisions {
  /** In the order of the opcodes. Each is next to its negation. */
  private static final String[] RELATIONS = {
    "equal", "unequal", "below", "at_least", "above", "at_most"
  };

  /** How far the code after an edge is followed, to see how it ends. */
  private static final int MAX_STRAIGHT = 60;

  final JsonArray decisions = new JsonArray();
  final JsonArray returns = new JsonArray();
  private final ClassFiles classFiles;
  private final Map<String, Map<Integer, String>> switchMaps = new HashMap<>();

  Decisions(ClassFiles classFiles) {
    this.classFiles = classFiles;
  }

  void add(ClassNode owner, Coverage coverage, Distances distances, int method, int firstProbe) {
    Terms terms = Terms.of(owner, coverage.method);
    if (terms == null) {
      return;
    }
    for (AbstractInsnNode node : coverage.flow.instructions) {
      if (node.getOpcode() >= Opcodes.IRETURN && node.getOpcode() <= Opcodes.ARETURN) {
        JsonObject json = new JsonObject();
        json.put("method", method);
        json.put("probe", firstProbe + Math.max(coverage.probesOf(node).nextSetBit(0), 0));
        json.put("value", terms.operand(node, 1));
        returns.add(json);
      }
      List<Exit> exits = coverage.flow.exits(node);
      for (Exit exit : exits) {
        if (exits.size() > 1 && distances.edgeOf(exit) != Edges.NONE) {
          JsonObject json = Flow.isSwitch(node) ? ofCase(exit, terms) : ofJump(exit, terms);
          json.put("edge", distances.edgeOf(exit));
          json.put("is_case", Flow.isSwitch(node));
          AbstractInsnNode end = straightEnd(exit, coverage.flow);
          json.put("throws", end != null && end.getOpcode() == Opcodes.ATHROW);
          json.put("returns", isReturn(end) && reachesOtherReturn(node, end, coverage.flow));
          json.put("is_character", isCharacter(node, terms));
          decisions.add(json);
        }
      }
    }
  }

  private static JsonObject ofJump(Exit exit, Terms terms) {
    AbstractInsnNode jump = exit.from;
    int opcode = jump.getOpcode();
    int ifJumps = opcode >= Opcodes.IFNULL ? opcode - Opcodes.IFNULL : (opcode - Opcodes.IFEQ) % 6;
    int relation = exit.branch == 1 ? ifJumps : ifJumps ^ 1;
    if (hasTwoOperands(jump)) {
      return decision(terms.operand(jump, 2), RELATIONS[relation], terms.operand(jump, 1));
    }
    JsonObject value = terms.operand(jump, 1);
    if (opcode >= Opcodes.IFNULL) {
      return decision(value, RELATIONS[relation], Terms.of("null", null));
    }
    return terms.descriptor(terms.source(jump, 1)).equals("Z")
        ? decision(value, relation == 0 ? "false" : "true", Terms.of("unknown", null))
        : decision(value, RELATIONS[relation], terms.ofLiteral(0));
  }

  private JsonObject ofCase(Exit exit, Terms terms) {
    AbstractInsnNode node = exit.from;
    AbstractInsnNode selector = terms.source(node, 1);
    Map<Integer, String> constants = null;
    AbstractInsnNode user = node;
    if (selector != null && selector.getOpcode() == Opcodes.IALOAD) {
      AbstractInsnNode map = terms.source(selector, 2);
      AbstractInsnNode index = terms.source(selector, 1);
      if (map instanceof FieldInsnNode && isOrdinal(index)) {
        constants = switchMap((FieldInsnNode) map);
        user = index;
      }
    } else if (isOrdinal(selector)) {
      constants = ordinals(((MethodInsnNode) selector).owner);
      user = selector;
    }
    JsonObject value = terms.operand(user, 1);
    List<LabelNode> labels = Flow.labelsOf(node);
    if (exit.branch == 0) {
      return decision(value, "other", Terms.of("unknown", null));
    }
    int at = labels.indexOf(exit.label);
    int key =
        node instanceof TableSwitchInsnNode
            ? ((TableSwitchInsnNode) node).min + at
            : ((LookupSwitchInsnNode) node).keys.get(at);
    return decision(
        value,
        "equal",
        constants == null
            ? terms.ofLiteral(key)
            : Terms.of("constant", constants.getOrDefault(key, "")));
  }

  /** The compiler numbers an enum's constants for a switch, in the initialiser of a class. */
  private Map<Integer, String> switchMap(FieldInsnNode map) {
    return switchMaps.computeIfAbsent(map.owner + '.' + map.name, unused -> readSwitchMap(map));
  }

  private Map<Integer, String> readSwitchMap(FieldInsnNode map) {
    Map<Integer, String> constants = new HashMap<>();
    byte[] bytes = classFiles.bytes(map.owner);
    if (bytes == null) {
      return constants;
    }
    for (MethodNode method : ClassFiles.parse(bytes, 0).methods) {
      for (AbstractInsnNode node : method.instructions) {
        if (isOrdinal(node) && node.getPrevious() instanceof FieldInsnNode) {
          FieldInsnNode constant = (FieldInsnNode) node.getPrevious();
          AbstractInsnNode array = constant.getPrevious();
          Object key = Terms.literal(node.getNext());
          if (array instanceof FieldInsnNode
              && ((FieldInsnNode) array).name.equals(map.name)
              && key instanceof Integer) {
            constants.put((Integer) key, constant.name);
          }
        }
      }
    }
    return constants;
  }

  private Map<Integer, String> ordinals(String enumName) {
    Map<Integer, String> constants = new HashMap<>();
    ClassNode header = classFiles.header(enumName);
    if (header != null) {
      header.fields.stream()
          .filter(it -> (it.access & Opcodes.ACC_ENUM) != 0)
          .forEach(it -> constants.put(constants.size(), it.name));
    }
    return constants;
  }

  private static boolean isOrdinal(AbstractInsnNode node) {
    return node instanceof MethodInsnNode
        && node.getOpcode() == Opcodes.INVOKEVIRTUAL
        && ((MethodInsnNode) node).name.equals("ordinal");
  }

  private static boolean hasTwoOperands(AbstractInsnNode node) {
    return node.getOpcode() >= Opcodes.IF_ICMPEQ && node.getOpcode() <= Opcodes.IF_ACMPNE;
  }

  private static boolean isCharacter(AbstractInsnNode node, Terms terms) {
    return terms.descriptor(terms.source(node, hasTwoOperands(node) ? 2 : 1)).equals("C");
  }

  /** The throw or the return that an edge leads to. Null if there is a decision on the way. */
  private static AbstractInsnNode straightEnd(Exit exit, Flow flow) {
    AbstractInsnNode node = exit.to;
    for (int i = 0; i < MAX_STRAIGHT && node != null; i++) {
      if (node.getOpcode() == Opcodes.ATHROW || isReturn(node)) {
        return node;
      }
      List<Exit> ways = flow.exits(node);
      node = ways.size() == 1 ? ways.get(0).to : null;
    }
    return null;
  }

  private static boolean reachesOtherReturn(
      AbstractInsnNode start, AbstractInsnNode own, Flow flow) {
    Set<AbstractInsnNode> seen = new HashSet<>();
    Deque<AbstractInsnNode> open = new ArrayDeque<>(Collections.singleton(start));
    while (!open.isEmpty()) {
      AbstractInsnNode node = open.pop();
      if (isReturn(node) && !node.equals(own)) {
        return true;
      }
      for (Exit exit : flow.exits(node)) {
        if (exit.to != null && seen.add(exit.to)) {
          open.push(exit.to);
        }
      }
    }
    return false;
  }

  private static boolean isReturn(AbstractInsnNode node) {
    return node != null
        && node.getOpcode() >= Opcodes.IRETURN
        && node.getOpcode() <= Opcodes.RETURN;
  }

  private static JsonObject decision(JsonObject left, String relation, JsonObject right) {
    JsonObject json = new JsonObject();
    json.put("left", left);
    json.put("relation", relation);
    json.put("right", right);
    return json;
  }
}
