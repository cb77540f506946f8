package testsmith.guard;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.H_INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Sends a class path class's calls of unhookable JDK methods to their {@link StandIns}.
 *
 * <p>It adds no branch, local or frame. One call replaces another, except that a rare question
 * about the machine, a record's {@code hashCode}, and what may start or begin a thread grow by a
 * call.
 */
public final class CallSites extends ClassVisitor {
  private static final String THREAD = "java/lang/Thread";

  /** The class being visited, if it extends Thread: a bare {@code sleep(n)} names it as owner. */
  private String threadSubclass;

  private final boolean isProjects;

  /** {@code isProjects} is false for a class of a dependency. */
  public CallSites(ClassVisitor next, boolean isProjects) {
    super(ASM9, next);
    this.isProjects = isProjects;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    threadSubclass = THREAD.equals(parent) ? name : null;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    return next == null ? null : new Calls(next, name.equals("run") && descriptor.equals("()V"));
  }

  private Handle standIn(
      boolean isStatic, boolean isSuper, String owner, String name, String descriptor) {
    String declarer = isStatic && owner.equals(threadSubclass) ? THREAD : owner;
    Handle standIn = StandIns.of(isStatic, isSuper, declarer, name, descriptor);
    return !isProjects && StandIns.HASH.equals(standIn) ? StandIns.HASH_IN_DEPENDENCY : standIn;
  }

  private final class Calls extends MethodVisitor {
    private final boolean mayBeginThread;

    Calls(MethodVisitor next, boolean mayBeginThread) {
      super(ASM9, next);
      this.mayBeginThread = mayBeginThread;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (mayBeginThread) {
        call(StandIns.RUNNING);
      }
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      Handle standIn =
          standIn(opcode == INVOKESTATIC, opcode == INVOKESPECIAL, owner, name, descriptor);
      if (StandIns.asksForProperty(owner, name)) {
        super.visitInsn(isProjects ? ICONST_1 : ICONST_0);
        call(StandIns.ASKING);
      } else if (standIn != null) {
        call(standIn);
        return;
      } else if (StandIns.asksAboutMachine(owner, name, descriptor)) {
        call(StandIns.MARK_ENVIRONMENT);
      } else if (owner.equals("java/io/RandomAccessFile") && name.equals("setLength")) {
        super.visitInsn(DUP2);
        call(StandIns.FILE_LENGTH);
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      // Before JDK 21, a thread holds the new one's monitor until Thread.start has returned.
      if (name.equals("start") && descriptor.equals("()V")) {
        call(StandIns.OFFER_TURN);
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      Handle standIn = StandIns.ofField(owner, name, descriptor);
      if (standIn == null) {
        super.visitFieldInsn(opcode, owner, name, descriptor);
      } else {
        call(standIn);
      }
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      String factory = bootstrap.getOwner();
      // A serialisable reference, made by altMetafactory, is looked up by its target's name.
      if (factory.equals("java/lang/invoke/LambdaMetafactory")
          && bootstrap.getName().equals("metafactory")) {
        visitMethodReference(name, descriptor, bootstrap, arguments);
        return;
      }
      if (factory.equals("java/lang/runtime/ObjectMethods") && name.equals("hashCode")) {
        super.visitInsn(DUP);
        call(StandIns.HASHED_RECORD);
      }
      super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    }

    private void visitMethodReference(
        String name, String descriptor, Handle bootstrap, Object[] arguments) {
      Handle target = (Handle) arguments[1];
      Handle standIn =
          standIn(
              target.getTag() == H_INVOKESTATIC,
              target.getTag() == H_INVOKESPECIAL,
              target.getOwner(),
              target.getName(),
              target.getDesc());
      if (standIn == null) {
        super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
        return;
      }
      // A captured receiver is now an argument, whose type must match exactly.
      Type[] captured = Type.getArgumentTypes(descriptor);
      System.arraycopy(Type.getArgumentTypes(standIn.getDesc()), 0, captured, 0, captured.length);
      String exact = Type.getMethodDescriptor(Type.getReturnType(descriptor), captured);
      super.visitInvokeDynamicInsn(name, exact, bootstrap, arguments[0], standIn, arguments[2]);
    }

    private void call(Handle hook) {
      super.visitMethodInsn(INVOKESTATIC, hook.getOwner(), hook.getName(), hook.getDesc(), false);
    }
  }
}
