package testsmith.instrument;

import static testsmith.instrument.Hooks.Place.AFTER;
import static testsmith.instrument.Hooks.Place.BEFORE;
import static testsmith.instrument.Hooks.Place.INSTEAD;
import static testsmith.instrument.Hooks.call;
import static testsmith.instrument.Hooks.op;
import static testsmith.instrument.Hooks.push;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import testsmith.instrument.Flow.Exit;
import testsmith.runtime.Edges;
import testsmith.runtime.Jumps;

/** Gives a method's decisions their edges, and plans the hooks that measure distances there. */
final class Distances {
  private static final String OBJECT = "Ljava/lang/Object;";

  private static final String[] RELATIONS = {"equal", "less", "greater"};

  final Hooks hooks;
  private final Flow flow;
  private final EdgeTable table;
  private final int methodNumber;
  private final int[] firstEdges;

  Distances(Flow flow, EdgeTable table, int methodNumber) {
    this.flow = flow;
    this.table = table;
    this.methodNumber = methodNumber;
    hooks = new Hooks(flow);
    firstEdges = new int[flow.size()];
  }

  /** {@link Edges#NONE} if the exit has no edge. */
  int edgeOf(Exit exit) {
    int first = firstEdges[flow.index(exit.from)];
    return first == Edges.NONE ? Edges.NONE : first + exit.branch;
  }

  void plan() {
    for (AbstractInsnNode node : flow.instructions) {
      if (Flow.isCondition(node)) {
        planCondition(node, allocate(node, 2));
      } else if (Flow.isSwitch(node)) {
        planSwitch(node, allocate(node, flow.exits(node).size()));
      } else {
        continue;
      }
      hooks.decisionEdges.add(firstEdges[flow.index(node)]);
    }
    for (AbstractInsnNode node : flow.instructions) {
      if (node instanceof MethodInsnNode && LookupCalls.isObserved((MethodInsnNode) node)) {
        // The jump that tests the result carries the distance, and needs no second pair of edges.
        int edge = isTestedAtOnce(node) ? Edges.NONE : allocate(2);
        hooks.add(BEFORE, node, LookupCalls.before((MethodInsnNode) node, edge));
      }
    }
  }

  /** Links edges to those that control them, and flags to the edges that set them. */
  void planDependence(String owner, MethodNode method) {
    List<List<Exit>> controllers = flow.controllers();
    Flags flags = new Flags(owner, method);
    for (AbstractInsnNode node : flow.instructions) {
      int first = firstEdges[flow.index(node)];
      if (first == Edges.NONE || flow.exits(node).size() < 2) {
        continue;
      }
      for (Exit parent : controllers.get(flow.index(node))) {
        table.parents(first).add(edgeOf(parent));
      }
      if (node.getOpcode() == Opcodes.IFEQ || node.getOpcode() == Opcodes.IFNE) {
        List<Integer> feeders = new ArrayList<>();
        for (AbstractInsnNode origin : flags.origins(node)) {
          List<Exit> conditions = controllers.get(flow.index(origin));
          if (Flags.isBooleanCall(origin)) {
            feeders.add(resultEdge(origin));
          } else if (!conditions.isEmpty()) {
            feeders.add(edgeOf(conditions.get(0)));
          }
        }
        table.setFeeders(node.getOpcode() == Opcodes.IFEQ ? first : first + 1, feeders);
      }
    }
  }

  /** The edge taken when a boolean call, whose result is kept as a flag, returns true. */
  private int resultEdge(AbstractInsnNode call) {
    if (firstEdges[flow.index(call)] == Edges.NONE) {
      planResult(call, allocate(call, 2) + 1);
    }
    return firstEdges[flow.index(call)] + 1;
  }

  private void planResult(AbstractInsnNode call, int ifTrue) {
    hooks.add(BEFORE, call, push(ifTrue), call("Jumps", "listen", "(I)V"));
    hooks.add(AFTER, call, op(Opcodes.DUP), push(ifTrue), call("Jumps", "result", "(II)V"));
  }

  /** Opcodes come in pairs, a relation and then its negation, and the second edge is the jump. */
  private void planCondition(AbstractInsnNode jump, int first) {
    int opcode = jump.getOpcode();
    AbstractInsnNode previous = jump.getPrevious();
    int relation = opcode >= Opcodes.IFNULL ? opcode - Opcodes.IFNULL : (opcode - Opcodes.IFEQ) % 6;
    int ifHolds = first + 1 - relation % 2;
    boolean onReferences = opcode >= Opcodes.IF_ACMPEQ;
    AbstractInsnNode hook =
        onReferences
            ? call("Jumps", "same", "(" + OBJECT + OBJECT + "I)V")
            : call("Jumps", RELATIONS[relation / 2], "(III)V");
    if (opcode >= Opcodes.IF_ICMPEQ && opcode < Opcodes.IFNULL) {
      hooks.add(BEFORE, jump, op(Opcodes.DUP2), push(ifHolds), hook);
    } else if (Hooks.isComparison(previous)) {
      planComparison(previous, Jumps.code(first, relation));
    } else if (isTestedAtOnce(previous)) {
      planResult(previous, ifHolds ^ 1);
    } else {
      int zero = onReferences ? Opcodes.ACONST_NULL : Opcodes.ICONST_0;
      hooks.add(BEFORE, jump, op(Opcodes.DUP), op(zero), push(ifHolds), hook);
    }
  }

  private void planComparison(AbstractInsnNode comparison, int code) {
    int opcode = comparison.getOpcode();
    int nan = opcode == Opcodes.FCMPG || opcode == Opcodes.DCMPG ? Jumps.NAN_IS_GREATER : 0;
    AbstractInsnNode hook =
        opcode == Opcodes.LCMP
            ? call("Jumps", "longs", "(JJI)I")
            : opcode <= Opcodes.FCMPG
                ? call("Jumps", "floats", "(FFI)I")
                : call("Jumps", "doubles", "(DDI)I");
    hooks.add(INSTEAD, comparison, push(code | nan), hook);
  }

  private void planSwitch(AbstractInsnNode node, int first) {
    List<LabelNode> labels = Flow.labelsOf(node);
    List<LabelNode> distinct = new ArrayList<>();
    for (Exit exit : flow.exits(node)) {
      distinct.add(exit.label);
    }
    int[] keys = new int[labels.size()];
    int[] edges = new int[labels.size()];
    for (int i = 0; i < keys.length; i++) {
      keys[i] =
          node instanceof TableSwitchInsnNode
              ? ((TableSwitchInsnNode) node).min + i
              : ((LookupSwitchInsnNode) node).keys.get(i);
      edges[i] = first + distinct.indexOf(labels.get(i));
    }
    int number = table.addSwitch(new Jumps.Switch(keys, edges, first));
    hooks.add(BEFORE, node, op(Opcodes.DUP), push(number), call("Jumps", "switched", "(II)V"));
    if (isCall(node.getPrevious(), "hashCode")) {
      for (LabelNode label : distinct.subList(1, distinct.size())) {
        planTextCase(node.getPrevious(), label);
      }
    }
  }

  /** A switch on text jumps by hash code, where distance means nothing, so compare the texts. */
  private void planTextCase(AbstractInsnNode hashCode, LabelNode label) {
    AbstractInsnNode load = Flow.real(label);
    while (load != null && load.getNext() instanceof LdcInsnNode) {
      AbstractInsnNode equals = load.getNext().getNext();
      if (!isCall(equals, "equals") || !isTestedAtOnce(equals)) {
        return;
      }
      AbstractInsnNode text = new LdcInsnNode(((LdcInsnNode) load.getNext()).cst);
      AbstractInsnNode hook = call("Lookups", "equal", "(" + OBJECT + OBJECT + "I)V");
      hooks.add(BEFORE, hashCode, op(Opcodes.DUP), text, push(allocate(2)), hook);
      // Labels that share a hash code are tried in turn.
      AbstractInsnNode jump = equals.getNext();
      load = flow.exits(jump).get(jump.getOpcode() == Opcodes.IFEQ ? 1 : 0).to;
    }
  }

  private static boolean isCall(AbstractInsnNode node, String name) {
    return node instanceof MethodInsnNode
        && ((MethodInsnNode) node).owner.equals("java/lang/String")
        && ((MethodInsnNode) node).name.equals(name);
  }

  private static boolean isTestedAtOnce(AbstractInsnNode node) {
    int next = Flags.isBooleanCall(node) ? node.getNext().getOpcode() : -1;
    return next == Opcodes.IFEQ || next == Opcodes.IFNE;
  }

  private int allocate(AbstractInsnNode node, int count) {
    firstEdges[flow.index(node)] = allocate(count);
    return firstEdges[flow.index(node)];
  }

  private int allocate(int count) {
    return table.allocate(count, methodNumber, new ArrayList<>());
  }
}
