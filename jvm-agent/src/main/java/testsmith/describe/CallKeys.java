package testsmith.describe;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Finds the keys of a method's calls. A key is a constant that is passed as the first argument,
 * such as the name or the number of a column, the name of a parameter, or a query.
 */
final class CallKeys {
  private static final int MAX_INSTRUCTIONS = 3000;
  private static final Pattern PLAIN = Pattern.compile("[\\p{Print}\\s]{1,1000}");
  private static final Pattern KEYED = Pattern.compile("\\((I|Ljava/lang/(String|Object);).*");

  private CallKeys() {}

  static boolean mayHaveKey(MethodInsnNode call) {
    return mayBeMocked(call) && KEYED.matcher(call.desc).matches();
  }

  /** Whether the call could go to a mock or a container. */
  static boolean mayBeMocked(MethodInsnNode call) {
    return call.getOpcode() != Opcodes.INVOKESPECIAL && !call.owner.startsWith("java/lang/");
  }

  /** Each key is a {@code String} or an {@code Integer}. */
  static Map<MethodInsnNode, Object> of(MethodNode method) {
    Map<MethodInsnNode, Object> keys = new HashMap<>();
    Frame<SourceValue>[] frames = null;
    for (AbstractInsnNode node : method.instructions) {
      if (!(node instanceof MethodInsnNode) || !mayHaveKey((MethodInsnNode) node)) {
        continue;
      }
      frames = frames == null ? analyse(method) : frames;
      if (frames == null) {
        break;
      }
      MethodInsnNode call = (MethodInsnNode) node;
      Frame<SourceValue> frame = frames[method.instructions.indexOf(call)];
      if (frame != null) {
        int first = frame.getStackSize() - Type.getArgumentTypes(call.desc).length;
        SourceValue argument = frame.getStack(first);
        Object key = argument.insns.size() == 1 ? constant(argument.insns.iterator().next()) : null;
        if (key != null) {
          keys.put(call, key);
        }
      }
    }
    return keys;
  }

  /** Null for a method that is too long, or that the verifier would reject. */
  private static Frame<SourceValue>[] analyse(MethodNode method) {
    Sources throughLocals =
        new Sources() {
          @Override
          public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
            return value.insns.isEmpty() ? super.copyOperation(instruction, value) : value;
          }
        };
    try {
      return method.instructions.size() > MAX_INSTRUCTIONS
          ? null
          : new Analyzer<>(throughLocals).analyze("java/lang/Object", method);
    } catch (AnalyzerException malformed) {
      return null;
    }
  }

  private static Object constant(AbstractInsnNode source) {
    int opcode = source.getOpcode();
    if (opcode >= Opcodes.ICONST_0 && opcode <= Opcodes.ICONST_5) {
      return opcode - Opcodes.ICONST_0;
    }
    if (opcode == Opcodes.BIPUSH) {
      return ((IntInsnNode) source).operand;
    }
    Object loaded = opcode == Opcodes.LDC ? ((LdcInsnNode) source).cst : null;
    return loaded instanceof String && PLAIN.matcher((String) loaded).matches() ? loaded : null;
  }
}
