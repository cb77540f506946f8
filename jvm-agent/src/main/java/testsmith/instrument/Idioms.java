package testsmith.instrument;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import testsmith.runtime.Writes;

/**
 * Follows a method's instructions, to tell what its next write is for: counting, filling something
 * in on first use, or setting it. Only the last leaves state that another test could be upset by.
 */
final class Idioms extends MethodVisitor {
  private static final Pattern MAP = Pattern.compile("java/util/.*(Map|Hashtable|Properties)");
  private static final Pattern MAP_STORE =
      Pattern.compile("put|putAll|putIfAbsent|computeIfAbsent|compute|replace|setProperty");
  private static final Pattern HOLDER_STORE =
      Pattern.compile("set|lazySet|getAndSet|addAndGet|getAndAdd");

  final boolean isProjects;
  final String methodName;

  private final int access;
  private final int firstParameter;
  private final int endOfParameters;

  /** The method gives a value, as one that consults a cache does. A flag of success is no value. */
  private final boolean givesValue;

  private final Set<String> fieldsRead = new HashSet<>();
  private boolean hasLookedUp;
  private Top top = Top.OTHER;

  /** What the value on top of the stack is. */
  private enum Top {
    PARAMETER,
    ONE,
    INCREMENTED,

    /** Arithmetic or a null, with which nothing is initialised lazily. */
    CALCULATED,
    OTHER
  }

  Idioms(MethodVisitor next, boolean isProjects, int access, String name, String descriptor) {
    super(Opcodes.ASM9, next);
    this.isProjects = isProjects;
    this.access = access;
    methodName = name;
    firstParameter = (access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
    endOfParameters = firstParameter + (Type.getArgumentsAndReturnSizes(descriptor) >> 2) - 1;
    givesValue = !descriptor.endsWith(")V") && !descriptor.endsWith(")Z");
  }

  MethodVisitor next() {
    return mv;
  }

  /** One of the ways in {@link Writes}, for an assignment of the value on top of the stack. */
  int wayOfAssigning(String field, boolean isStatic) {
    if (!isProjects) {
      return isStatic && isPublicSetter() ? Writes.SETS : Writes.COUNTS;
    }
    if (top == Top.INCREMENTED && fieldsRead.contains(field)) {
      return Writes.COUNTS;
    }
    boolean isSetUpHelper =
        (access & Opcodes.ACC_PRIVATE) != 0 && endOfParameters == firstParameter;
    boolean isLazy = top != Top.PARAMETER && top != Top.CALCULATED && fieldsRead.contains(field);
    return isLazy || isSetUpHelper ? Writes.FILLS : Writes.SETS;
  }

  /** Whether a call sets something in a map, an atomic or a thread-local variable outright. */
  boolean isStore(String owner, String name) {
    if (owner.endsWith("ThreadLocal") || owner.startsWith("java/util/concurrent/atomic/")) {
      boolean isLazy = givesValue && hasLookedUp && top != Top.PARAMETER;
      return HOLDER_STORE.matcher(name).matches() && (isProjects ? !isLazy : isPublicSetter());
    }
    return isProjects
        && owner.startsWith("java/util/")
        && MAP_STORE.matcher(name).matches()
        && MAP.matcher(owner).matches()
        && !(givesValue && (hasLookedUp || name.endsWith("IfAbsent")));
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == Opcodes.ICONST_1 || opcode == Opcodes.LCONST_1) {
      top = Top.ONE;
    } else if ((opcode == Opcodes.IADD || opcode == Opcodes.LADD) && top == Top.ONE) {
      top = Top.INCREMENTED;
    } else if (opcode == Opcodes.ACONST_NULL
        || (opcode >= Opcodes.IADD && opcode <= Opcodes.LXOR)) {
      top = Top.CALCULATED;
    } else if (opcode < Opcodes.DUP || opcode > Opcodes.DUP2_X2) {
      top = Top.OTHER;
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitVarInsn(int opcode, int slot) {
    boolean isParameter =
        opcode <= Opcodes.ALOAD && slot >= firstParameter && slot < endOfParameters;
    top = isParameter ? Top.PARAMETER : Top.OTHER;
    super.visitVarInsn(opcode, slot);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.GETFIELD) {
      fieldsRead.add(name);
    }
    top = Top.OTHER;
    super.visitFieldInsn(opcode, owner, name, descriptor);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    hasLookedUp |= name.equals("get") || name.equals("containsKey");
    // Boxing a value or checking it for null leaves it what it was.
    if (!name.equals("valueOf") && !name.equals("requireNonNull")) {
      top = Top.OTHER;
    }
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
  }

  private boolean isPublicSetter() {
    return top == Top.PARAMETER && (access & Opcodes.ACC_PUBLIC) != 0;
  }
}
