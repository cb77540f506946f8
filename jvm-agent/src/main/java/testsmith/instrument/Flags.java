package testsmith.instrument;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceValue;
import testsmith.describe.Sources;

/** Finds where the boolean that a jump tests was made true, through locals and operators. */
final class Flags {
  private final String owner;
  private final MethodNode method;
  private Frame<SourceValue>[] frames;

  Flags(String owner, MethodNode method) {
    this.owner = owner;
    this.method = method;
  }

  /** The constants {@code true} and the boolean calls that flow into a jump, in code order. */
  List<AbstractInsnNode> origins(AbstractInsnNode jump) {
    List<AbstractInsnNode> found = new ArrayList<>();
    int before = jump.getPrevious() == null ? -1 : jump.getPrevious().getOpcode();
    if (before == Opcodes.ILOAD || before == Opcodes.IAND || before == Opcodes.IOR) {
      try {
        if (frames == null) {
          frames = new Analyzer<>(new Sources()).analyze(owner, method);
        }
        follow(jump, 1, new ArrayList<>(), found);
      } catch (AnalyzerException unverifiable) {
        // The jump then has only its own distance.
      }
    }
    found.sort((a, b) -> method.instructions.indexOf(a) - method.instructions.indexOf(b));
    return found;
  }

  static boolean isBooleanCall(AbstractInsnNode node) {
    return node instanceof MethodInsnNode && ((MethodInsnNode) node).desc.endsWith(")Z");
  }

  private void follow(
      AbstractInsnNode node, int operands, List<AbstractInsnNode> seen, List<AbstractInsnNode> to) {
    Frame<SourceValue> frame = frames[method.instructions.indexOf(node)];
    if (frame == null) {
      return;
    }
    List<AbstractInsnNode> sources = new ArrayList<>();
    if (node.getOpcode() == Opcodes.ILOAD) {
      sources.addAll(frame.getLocal(((VarInsnNode) node).var).insns);
    }
    for (int i = 1; i <= operands; i++) {
      sources.addAll(frame.getStack(frame.getStackSize() - i).insns);
    }
    for (AbstractInsnNode source : sources) {
      int opcode = source.getOpcode();
      if (seen.contains(source)) {
        continue;
      }
      seen.add(source);
      if (opcode == Opcodes.ICONST_1 || isBooleanCall(source)) {
        to.add(source);
      } else if (opcode == Opcodes.ILOAD || opcode == Opcodes.ISTORE) {
        follow(source, opcode == Opcodes.ILOAD ? 0 : 1, seen, to);
      } else if (opcode == Opcodes.IAND || opcode == Opcodes.IOR) {
        follow(source, 2, seen, to);
      }
    }
  }
}
