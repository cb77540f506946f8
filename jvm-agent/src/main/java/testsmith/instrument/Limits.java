package testsmith.instrument;

import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes one method count its calls, loops and allocations in {@link testsmith.runtime.Steps}. */
final class Limits extends MethodVisitor {
  private static final String STEPS = Hooks.RUNTIME + "Steps";

  /** JDK calls whose last argument sets their cost, and the hook that charges for it. */
  private static final Map<String, String> SIZED = new HashMap<>();

  static {
    sized("allocate", "lang/StringBuilder", "<init>(I", "setLength(I", "ensureCapacity(I");
    sized("allocate", "lang/StringBuffer", "<init>(I", "setLength(I", "ensureCapacity(I");
    sized("allocate", "lang/String", "repeat(I", "indent(I");
    sized("allocate", "lang/reflect/Array", "newInstance(Ljava/lang/Class;I");
    sized("allocate", "util/BitSet", "<init>(I", "set(I", "flip(I", "set(II", "flip(II");
    sized("allocate", "util/ArrayList", "<init>(I", "ensureCapacity(I");
    sized("allocate", "util/Arrays", "copyOf", "copyOfRange");
    sized("allocate", "nio/ByteBuffer", "allocate(I", "allocateDirect(I");
    sized("allocate", "nio/CharBuffer", "allocate(I");
    sized("allocate", "math/BigInteger", "shiftLeft(I", "setBit(I", "flipBit(I");
    sized("digits", "math/BigInteger", "pow(I");
    sized("digits", "math/BigDecimal", "pow(I", "setScale(I", "scaleByPowerOfTen(I");
    sized("digits", "math/BigDecimal", "movePointLeft(I", "movePointRight(I");
    sized("digits", "math/MathContext", "<init>(I");
    String containers =
        "util/HashMap util/HashSet util/LinkedHashMap util/LinkedHashSet util/IdentityHashMap"
            + " util/WeakHashMap util/Hashtable util/Vector util/ArrayDeque util/PriorityQueue"
            + " util/concurrent/ConcurrentHashMap util/concurrent/ArrayBlockingQueue"
            + " util/concurrent/atomic/AtomicReferenceArray util/concurrent/atomic/AtomicLongArray"
            + " io/ByteArrayOutputStream io/StringWriter io/CharArrayWriter"
            + " io/BufferedInputStream io/BufferedOutputStream io/BufferedReader io/BufferedWriter"
            + " io/PushbackInputStream io/PushbackReader";
    for (String owner : containers.split(" ", -1)) {
      sized("allocate", owner, "<init>");
    }
  }

  private final Label start;
  private final boolean needsFrames;

  Limits(MethodVisitor next, boolean isInitialiser, boolean needsFrames) {
    super(Opcodes.ASM9, new Loops(next, "step"));
    this.start = isInitialiser ? new Label() : null;
    this.needsFrames = needsFrames;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    hook(start == null ? "enter" : "enterInitialiser", "()V");
    if (start != null) {
      super.visitLabel(start);
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      hook(start == null ? "leave" : "completeInitialiser", "()V");
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    if (opcode == Opcodes.NEWARRAY) {
      charge("allocate");
    }
    super.visitIntInsn(opcode, operand);
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    if (opcode == Opcodes.ANEWARRAY) {
      charge("allocate");
    }
    super.visitTypeInsn(opcode, type);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    if (dimensions > 1) {
      super.visitInsn(Opcodes.DUP2);
      hook("allocate", "(II)V");
    } else {
      charge("allocate");
    }
    super.visitMultiANewArrayInsn(descriptor, dimensions);
  }

  @Override
  public void visitMethodInsn(int opcode, String owner, String name, String desc, boolean itf) {
    if (isSlow(owner, name)) {
      hook("slowCall", "()V");
    }
    if (owner.equals("java/nio/charset/Charset") && name.equals("forName")) {
      owner = Hooks.RUNTIME + "Charsets";
    }
    int end = desc.indexOf(')');
    if (desc.charAt(end - 1) == 'I' && desc.charAt(end - 2) != '[') {
      String exact = SIZED.get(owner + '.' + name + desc.substring(0, end));
      String charge = exact != null ? exact : SIZED.get(owner + '.' + name);
      if (charge != null) {
        charge(charge);
      }
    }
    super.visitMethodInsn(opcode, owner, name, desc, itf);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    if (start != null) {
      Label handler = new Label();
      super.visitTryCatchBlock(start, handler, handler, null);
      super.visitLabel(handler);
      if (needsFrames) {
        super.visitFrame(Opcodes.F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
      }
      hook("exitInitialiser", "()V");
      super.visitInsn(Opcodes.ATHROW);
    }
    super.visitMaxs(maxStack, maxLocals);
  }

  /** These search the class path or the service providers each time. */
  private static boolean isSlow(String owner, String name) {
    return (owner.startsWith("javax/xml/") && name.startsWith("new"))
        || (owner.equals("java/util/ServiceLoader") && name.startsWith("load"))
        || (owner.startsWith("java/") && name.startsWith("getAvailable"));
  }

  private void charge(String hook) {
    super.visitInsn(Opcodes.DUP);
    hook(hook, "(I)V");
  }

  private void hook(String name, String descriptor) {
    super.visitMethodInsn(Opcodes.INVOKESTATIC, STEPS, name, descriptor, false);
  }

  private static void sized(String hook, String owner, String... calls) {
    for (String call : calls) {
      SIZED.put("java/" + owner + '.' + call, hook);
    }
  }
}
