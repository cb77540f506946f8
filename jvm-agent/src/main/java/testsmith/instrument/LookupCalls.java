package testsmith.instrument;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** The JDK calls that {@link testsmith.runtime.Lookups} observes, and the hook for each. */
final class LookupCalls {
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String STRING = "Ljava/lang/String;";
  private static final String TEXT = "Ljava/lang/CharSequence;";
  private static final Pattern NUMBERS =
      Pattern.compile("java/(lang/(Short|Integer|Long|Float|Double)|math/Big(Integer|Decimal))");
  private static final Map<String, String> HOOKS = new HashMap<>();

  static {
    on("equal", "equals(" + OBJECT, "contentEquals(" + TEXT, "compareTo(" + STRING);
    on("equal", "static equals(" + OBJECT + OBJECT, "static equals([B[B", "static equals([C[C");
    on("equalIgnoringCase", "equalsIgnoreCase(" + STRING, "compareToIgnoreCase(" + STRING);
    on("startsWith", "startsWith(" + STRING);
    on("endsWith", "endsWith(" + STRING);
    on("contains", "contains(" + TEXT, "indexOf(" + STRING, "lastIndexOf(" + STRING);
    on("contains", "split(" + STRING);
    on("containsChar", "indexOf(I", "lastIndexOf(I");
    on("empty", "isEmpty(");
    on("matches", "matches(" + STRING);
    on("matcher", "matcher(" + TEXT, "static matches(" + STRING + TEXT);
    on("holds", "containsKey(" + OBJECT, "contains(" + OBJECT, "get(" + OBJECT);
    on("holds", "remove(" + OBJECT, "indexOf(" + OBJECT, "getOrDefault(" + OBJECT + OBJECT);
  }

  private LookupCalls() {}

  static boolean isObserved(MethodInsnNode call) {
    return hookName(call) != null;
  }

  /** Code that copies the call's first two operands to its hook, and leaves the stack as it was. */
  static AbstractInsnNode[] before(MethodInsnNode call, int edge) {
    String name = hookName(call);
    if (name.equals("empty") || name.equals("number")) {
      return new AbstractInsnNode[] {
        Hooks.op(Opcodes.DUP), Hooks.push(edge), Hooks.call("Lookups", name, "(" + OBJECT + "I)V")
      };
    }
    String second = name.equals("containsChar") ? "I" : OBJECT;
    AbstractInsnNode hook = Hooks.call("Lookups", name, "(" + OBJECT + second + "I)V");
    if (call.name.equals("getOrDefault")) {
      // map key default -> default map key -> map key default map key
      return new AbstractInsnNode[] {
        Hooks.op(Opcodes.DUP_X2),
        Hooks.op(Opcodes.POP),
        Hooks.op(Opcodes.DUP2_X1),
        Hooks.push(edge),
        hook
      };
    }
    return new AbstractInsnNode[] {Hooks.op(Opcodes.DUP2), Hooks.push(edge), hook};
  }

  private static String hookName(MethodInsnNode call) {
    boolean makesNumber =
        call.name.equals("<init>") || call.name.equals("valueOf") || call.name.startsWith("parse");
    if (makesNumber
        && NUMBERS.matcher(call.owner).matches()
        && call.desc.startsWith("(" + STRING + ")")) {
      return "number";
    }
    if (!call.owner.startsWith("java/") || call.getOpcode() == Opcodes.INVOKESPECIAL) {
      return null;
    }
    String prefix = call.getOpcode() == Opcodes.INVOKESTATIC ? "static " : "";
    return HOOKS.get(prefix + call.name + call.desc.substring(0, call.desc.indexOf(')')));
  }

  private static void on(String hook, String... calls) {
    for (String call : calls) {
      HOOKS.put(call, hook);
    }
  }
}
