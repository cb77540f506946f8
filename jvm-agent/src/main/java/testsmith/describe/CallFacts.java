package testsmith.describe;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** What a method expects of the calls that it makes, which says what a mock should answer. */
public final class CallFacts {
  private final MethodNode method;
  private final Map<MethodInsnNode, Object> keys;
  private final Set<JsonObject> found = new LinkedHashSet<>();

  private CallFacts(MethodNode method) {
    this.method = method;
    keys = CallKeys.of(method);
  }

  /**
   * Each is the callee's name, the call's {@linkplain CallKeys key} if it has one, the way in which
   * a type is expected of the call, and that type.
   */
  public static JsonArray of(MethodNode method) {
    CallFacts facts = new CallFacts(method);
    facts.addTypes();
    facts.addCaught();
    facts.addFunctions();
    facts.addRepeats();
    return new JsonArray(facts.found);
  }

  private void addTypes() {
    Type literal = null;
    // The class of a mapper that was just made from a literal, which the next call is likely to
    // give.
    Type mapped = null;
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LdcInsnNode && ((LdcInsnNode) node).cst instanceof Type) {
        literal = (Type) ((LdcInsnNode) node).cst;
      } else if (node instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) node;
        String assigned = assignedTo(call);
        if (assigned != null && CallKeys.mayBeMocked(call)) {
          add(call, "cast", assigned);
        }
        if (CallKeys.mayHaveKey(call)) {
          if (mapped != null) {
            add(call, "produced", mapped);
            mapped = null;
          }
          add(call, "called", Type.getObjectType(call.owner));
        }
        if (literal != null && call.desc.matches(".*Ljava/lang/Class;.*\\).*")) {
          add(call, "literal", literal);
          mapped = call.getOpcode() == Opcodes.INVOKESTATIC ? literal : null;
          literal = null;
        }
        AbstractInsnNode next = call.getNext();
        if (next != null && next.getOpcode() == Opcodes.CHECKCAST) {
          add(call, "cast", Type.getObjectType(((TypeInsnNode) next).desc));
        } else if (next != null && next.getOpcode() == Opcodes.POP && CallKeys.mayBeMocked(call)) {
          add(call, "dropped", Type.getObjectType(call.owner));
        }
      }
    }
  }

  /** The generic signature of the variable or the result that a call's value becomes, or null. */
  private String assignedTo(MethodInsnNode call) {
    AbstractInsnNode next = call.getNext();
    next = next != null && next.getOpcode() == Opcodes.CHECKCAST ? next.getNext() : next;
    while (next != null && next.getOpcode() < 0) {
      next = next.getNext();
    }
    if (next != null && next.getOpcode() == Opcodes.ARETURN && method.signature != null) {
      return method.signature.replaceAll(".*\\)|\\^.*", "");
    }
    if (next == null || next.getOpcode() != Opcodes.ASTORE || method.localVariables == null) {
      return null;
    }
    int at = method.instructions.indexOf(next);
    for (LocalVariableNode local : method.localVariables) {
      // A variable's range starts just after its first assignment.
      if (local.index == ((VarInsnNode) next).var
          && method.instructions.indexOf(local.start) <= at + 1
          && at < method.instructions.indexOf(local.end)) {
        return local.signature;
      }
    }
    return null;
  }

  private void addCaught() {
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      for (AbstractInsnNode node = block.start;
          block.type != null && node != null && !node.equals(block.end);
          node = node.getNext()) {
        if (node instanceof MethodInsnNode) {
          add((MethodInsnNode) node, "caught", Type.getObjectType(block.type));
        }
      }
    }
  }

  /** A function that the method has made may be any later argument of a fitting type. */
  private void addFunctions() {
    Map<Type, Type> resultsOfLambdas = new HashMap<>();
    boolean hasAnonymous = false;
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof InvokeDynamicInsnNode) {
        InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) node;
        if (site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
          Type instantiated = (Type) site.bsmArgs[2];
          resultsOfLambdas.put(Type.getReturnType(site.desc), instantiated.getReturnType());
        }
      } else if (node instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) node;
        for (Type parameter : Type.getArgumentTypes(call.desc)) {
          Type result = resultsOfLambdas.get(parameter);
          if (result != null || (hasAnonymous && parameter.getSort() == Type.OBJECT)) {
            add(call, "function", parameter);
          }
          if (result != null && result.getSort() == Type.OBJECT) {
            add(call, "produced", result);
          }
        }
        hasAnonymous |= call.name.equals("<init>") && call.owner.matches(".*\\$\\d+");
      }
    }
  }

  /** Without arguments, only a call in a loop has reason to expect news, and a getter never. */
  private void addRepeats() {
    BitSet looped = new BitSet();
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof JumpInsnNode) {
        int end = method.instructions.indexOf(node);
        looped.set(Math.min(end, method.instructions.indexOf(((JumpInsnNode) node).label)), end);
      }
    }
    Set<String> seen = new HashSet<>();
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) node;
        boolean inLoop = looped.get(method.instructions.indexOf(call));
        // The same key asks the same question.
        boolean isAgain =
            !keys.containsKey(call) && !seen.add(call.owner + '.' + call.name + call.desc);
        boolean isRepeated =
            call.desc.startsWith("()")
                ? (inLoop && !call.name.startsWith("get")) || (isAgain && call.name.equals("next"))
                : inLoop || isAgain || method.name.startsWith("lambda$");
        if (isRepeated) {
          add(call, "repeated", Type.getObjectType(call.owner));
        }
      }
    }
  }

  private void add(MethodInsnNode call, String way, Type type) {
    add(call, way, type.getDescriptor());
  }

  private void add(MethodInsnNode call, String way, String signature) {
    JsonObject fact = new JsonObject();
    fact.put("callee", call.name);
    fact.put("key", keys.get(call));
    fact.put("way", way);
    fact.put("descriptor", signature);
    found.add(fact);
  }
}
