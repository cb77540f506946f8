package testsmith.describe;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodNode;

/** A hash of a method's instructions, blind to line numbers, names of locals and constant pools. */
public final class Digest extends MethodVisitor {
  private final Map<Label, Integer> arrivals = new HashMap<>();
  private final Map<Label, Integer> weights = new HashMap<>();
  private int position;
  private int hash;

  private Digest() {
    super(Opcodes.ASM9);
  }

  public static int of(MethodNode method) {
    Digest digest = new Digest();
    method.instructions.accept(digest);
    method.tryCatchBlocks.forEach(
        block -> {
          digest.mix(block.type);
          digest.jumpTo(block.start.getLabel(), block.end.getLabel(), block.handler.getLabel());
        });
    digest.weights.forEach((label, weight) -> digest.hash += weight * digest.arrivals.get(label));
    return digest.hash;
  }

  private void mix(Object... parts) {
    position++;
    hash = 1_000_003 * hash + Arrays.deepHashCode(parts);
  }

  private void jumpTo(Label... targets) {
    for (int i = 0; i < targets.length; i++) {
      weights.merge(targets[i], 8191 * position + i, Integer::sum);
    }
  }

  @Override
  public void visitLabel(Label label) {
    arrivals.put(label, position);
  }

  @Override
  public void visitInsn(int opcode) {
    mix(opcode);
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    mix(opcode, operand);
  }

  @Override
  public void visitVarInsn(int opcode, int local) {
    mix(opcode, local);
  }

  @Override
  public void visitIincInsn(int local, int increment) {
    mix(Opcodes.IINC, local, increment);
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    mix(opcode, type);
  }

  @Override
  public void visitLdcInsn(Object value) {
    mix(Opcodes.LDC, value);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    mix(opcode, owner, name, descriptor);
  }

  @Override
  public void visitMethodInsn(int opcode, String owner, String name, String desc, boolean itf) {
    mix(opcode, owner, name, desc);
  }

  @Override
  public void visitInvokeDynamicInsn(String name, String desc, Handle factory, Object... values) {
    mix(name, desc, factory, values);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    mix(descriptor, dimensions);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    mix(opcode);
    jumpTo(target);
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
    visitLookupSwitchInsn(otherwise, new int[] {min, max}, labels);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
    mix(Opcodes.LOOKUPSWITCH, keys);
    jumpTo(otherwise);
    jumpTo(labels);
  }
}
