package testsmith.instrument;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import testsmith.describe.ClassFiles;
import testsmith.runtime.Statics;

/** Makes one method report its use of the class path's mutable static state. */
final class StaticAccess extends MethodVisitor {
  private final ClassFiles classFiles;
  private final Statics statics;
  private final String className;
  private final String methodName;

  StaticAccess(
      MethodVisitor next,
      ClassFiles classFiles,
      Statics statics,
      String className,
      String methodName) {
    super(Opcodes.ASM9, next);
    this.classFiles = classFiles;
    this.statics = statics;
    this.className = className;
    this.methodName = methodName;
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (opcode == Opcodes.PUTFIELD && !(methodName.equals("<init>") && owner.equals(className))) {
      hook("assign", Statics.hashOf(name));
    }
    boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
    ClassNode declaring = isStatic ? classFiles.declaringField(owner, name) : null;
    boolean isOwn = declaring != null && declaring.name.equals(className);
    if (declaring == null
        || (isOwn && methodName.equals("<clinit>"))
        || !canChange(declaring, ClassFiles.field(declaring, name))) {
      super.visitFieldInsn(opcode, owner, name, descriptor);
      return;
    }
    int number = statics.number(declaring.name.replace('/', '.'), name);
    if (opcode == Opcodes.PUTSTATIC) {
      if (isOwn && isPlain(descriptor)) {
        statics.markSetting(number);
      }
      hook("write", number);
    }
    super.visitFieldInsn(opcode, owner, name, descriptor);
    if (opcode == Opcodes.GETSTATIC) {
      hook("read", number);
    }
  }

  private static boolean canChange(ClassNode declaring, FieldNode field) {
    if ((field.access & Opcodes.ACC_SYNTHETIC) != 0) {
      return false;
    }
    if ((field.access & Opcodes.ACC_ENUM) != 0) {
      int fixed = Opcodes.ACC_STATIC | Opcodes.ACC_FINAL;
      return declaring.fields.stream()
          .anyMatch(
              it ->
                  (it.access & fixed) == 0
                      || ((it.access & Opcodes.ACC_STATIC) == 0
                          && it.desc.startsWith("Ljava/util/")));
    }
    return (field.access & Opcodes.ACC_FINAL) == 0 || !isPlain(field.desc);
  }

  private static boolean isPlain(String descriptor) {
    return descriptor.length() == 1 || descriptor.equals("Ljava/lang/String;");
  }

  private void hook(String name, int number) {
    Hooks.push(number).accept(mv);
    Hooks.call("Statics", name, "(I)V").accept(mv);
  }
}
