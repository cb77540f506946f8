package testsmith.guard;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_BRIDGE;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.V1_6;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;

/** Puts hooks into the methods of one class. On entry to a method, they run in the order given. */
final class Placer extends ClassVisitor {
  /** The hooks that have matched no method so far. */
  final List<Hook> unplaced;

  private final String owner;
  private final List<Hook> hooks;
  private boolean hasFrames;

  Placer(ClassVisitor next, String owner, List<Hook> hooks) {
    super(ASM9, next);
    this.owner = owner;
    this.hooks = hooks;
    this.unplaced = new ArrayList<>(hooks);
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    hasFrames = (version & 0xffff) >= V1_6;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
    if ((access & (ACC_ABSTRACT | ACC_NATIVE | ACC_BRIDGE)) != 0) {
      return code;
    }
    for (Hook hook : hooks) {
      if (hook.matches(name, descriptor) && hook.edit.fits(name, descriptor)) {
        unplaced.remove(hook);
        boolean isStatic = (access & ACC_STATIC) != 0;
        code = hook.edit.applyTo(code, new Call.Site(owner, isStatic, descriptor), hasFrames);
      }
    }
    return code;
  }
}
