package testsmith.describe;

import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Finds the instructions that a value may come from. ASM keeps those in hash sets, which are very
 * slow in a worker whose identity hashes are all the same.
 */
public class Sources extends SourceInterpreter {
  public Sources() {
    super(Opcodes.ASM9);
  }

  @Override
  public SourceValue merge(SourceValue first, SourceValue second) {
    if (first.size <= second.size && first.insns.containsAll(second.insns)) {
      return first;
    }
    Set<AbstractInsnNode> both = new CopyOnWriteArraySet<>(first.insns);
    both.addAll(second.insns);
    return new SourceValue(Math.min(first.size, second.size), both);
  }
}
