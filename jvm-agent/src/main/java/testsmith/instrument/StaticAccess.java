package testsmith.instrument;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import testsmith.describe.ClassFiles;
import testsmith.load.Origins;
import testsmith.runtime.StaticFields;
import testsmith.runtime.Writes;

/** Makes one method report its use of the class path's static state, and how it changes things. */
final class StaticAccess extends MethodVisitor {
  private final ClassFiles classFiles;
  private final Origins origins;
  private final StaticFields fields;
  private final String className;
  private final String methodName;
  private final Idioms idioms;

  private StaticAccess(
      Idioms idioms,
      ClassFiles classFiles,
      Origins origins,
      StaticFields fields,
      String className) {
    super(Opcodes.ASM9, idioms);
    this.classFiles = classFiles;
    this.origins = origins;
    this.fields = fields;
    this.className = className;
    this.methodName = idioms.methodName;
    this.idioms = idioms;
  }

  /** {@code className} is the internal name of the method's class. */
  static MethodVisitor of(
      MethodVisitor next,
      ClassFiles classFiles,
      Origins origins,
      StaticFields fields,
      String className,
      int access,
      String name,
      String descriptor) {
    boolean isProjects = origins.isProjects(className.replace('/', '.'));
    Idioms idioms = new Idioms(next, isProjects, access, name, descriptor);
    return new StaticAccess(idioms, classFiles, origins, fields, className);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == Opcodes.RETURN && methodName.equals("<clinit>")) {
      hook("Statics", "initialised", fields.initialiser(className));
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (opcode == Opcodes.PUTFIELD && !(methodName.equals("<init>") && owner.equals(className))) {
      hook("Writes", "assign", Writes.code(name, idioms.wayOfAssigning(name, false)));
    }
    boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
    ClassNode declaring = isStatic ? classFiles.declaringField(owner, name) : null;
    boolean isOwn = declaring != null && declaring.name.equals(className);
    if (declaring == null || (isOwn && methodName.equals("<clinit>")) || isCompilers(name)) {
      super.visitFieldInsn(opcode, owner, name, descriptor);
      return;
    }
    if (!canChange(declaring, ClassFiles.field(declaring, name))) {
      super.visitFieldInsn(opcode, owner, name, descriptor);
      hook("Statics", "readConstant", fields.initialiser(declaring.name));
      return;
    }
    String binaryName = declaring.name.replace('/', '.');
    int number = fields.number(binaryName, name, origins.isProjects(binaryName));
    if (opcode == Opcodes.PUTSTATIC) {
      int way = idioms.wayOfAssigning(name, true);
      if (isOwn && isPlain(descriptor) && way != Writes.FILLS) {
        fields.markSetting(number);
      }
      hook("Statics", "write", number, way);
    }
    super.visitFieldInsn(opcode, owner, name, descriptor);
    if (opcode == Opcodes.GETSTATIC) {
      hook("Statics", "read", number, fields.initialiser(declaring.name));
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    boolean hasReceiver = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
    if (hasReceiver && (idioms.isStore(owner, name) || isSetterOfDependency(owner, name))) {
      noteReceiver((Type.getArgumentsAndReturnSizes(descriptor) >> 2) - 1);
    }
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
  }

  /** A dependency's own calls of its setters are its housekeeping. The project's are not. */
  private boolean isSetterOfDependency(String owner, String name) {
    return idioms.isProjects
        && name.startsWith("set")
        && origins.isDependencys(owner.replace('/', '.'));
  }

  /** Passes a copy of the receiver, which lies under so many slots of arguments, to the hook. */
  private void noteReceiver(int slots) {
    int[][] copies = {
      {Opcodes.DUP}, {Opcodes.DUP2, Opcodes.POP}, {Opcodes.DUP2_X1, Opcodes.POP2, Opcodes.DUP_X2}
    };
    if (slots < copies.length) {
      for (int opcode : copies[slots]) {
        idioms.next().visitInsn(opcode);
      }
      Hooks.call("Writes", "store", "(Ljava/lang/Object;)V").accept(idioms.next());
    }
  }

  private static boolean isCompilers(String field) {
    return field.equals("$assertionsDisabled") || field.startsWith("$SwitchMap$");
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
                          && (it.desc.startsWith("Ljava/util/")
                              || it.desc.endsWith("ThreadLocal;"))));
    }
    return (field.access & Opcodes.ACC_FINAL) == 0 || !isPlain(field.desc);
  }

  private static boolean isPlain(String descriptor) {
    return descriptor.length() == 1 || descriptor.equals("Ljava/lang/String;");
  }

  /** Goes past the idioms, which are about the method's own instructions. */
  private void hook(String owner, String name, int... arguments) {
    for (int argument : arguments) {
      Hooks.push(argument).accept(idioms.next());
    }
    Hooks.call(owner, name, arguments.length == 1 ? "(I)V" : "(II)V").accept(idioms.next());
  }
}
