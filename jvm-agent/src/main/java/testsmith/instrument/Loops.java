package testsmith.instrument;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes each turn of a method's loops call a hook in {@link testsmith.runtime.Steps}. */
final class Loops extends MethodVisitor {
  private final Set<Label> passed = new HashSet<>();
  private final String hook;

  Loops(MethodVisitor next, String hook) {
    super(Opcodes.ASM9, next);
    this.hook = hook;
  }

  @Override
  public void visitLabel(Label label) {
    passed.add(label);
    super.visitLabel(label);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    if (passed.contains(target)) {
      Hooks.call("Steps", hook, "()V").accept(mv);
    }
    super.visitJumpInsn(opcode, target);
  }
}
