package testsmith.guard;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.F_FULL;
import static org.objectweb.asm.Opcodes.F_SAME;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.NOP;
import static org.objectweb.asm.Opcodes.RETURN;

import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * One change to the code of a JDK method. Frames are written by hand, because computing them would
 * load classes in the middle of loading one.
 */
final class Edit {
  /** Enough for the arguments of any hook. */
  private static final int EXTRA_STACK = 6;

  private Call onEntry;
  private Call onReturn;
  private Call onThrow;
  private Call onTurn;
  private Call condition;
  private Call answer;
  private Map<String, Call> calls = Collections.emptyMap();
  private Map<String, Call> constants = Collections.emptyMap();
  private Call.Operand swapped;
  private Call swapper;

  private Edit() {}

  /** Makes calls on entry and before each return. Either may be null. */
  static Edit around(Call onEntry, Call onReturn) {
    Edit edit = new Edit();
    edit.onEntry = onEntry;
    edit.onReturn = onReturn;
    return edit;
  }

  /** Makes the second call however the method ends. Not for constructors. */
  static Edit bracket(Call enter, Call exit) {
    Edit edit = around(enter, exit);
    edit.onThrow = exit;
    return edit;
  }

  /** Makes a call at each turn of the method's loops. */
  static Edit inLoops(Call onTurn) {
    Edit edit = new Edit();
    edit.onTurn = onTurn;
    return edit;
  }

  /** Returns the answer, which is null for nothing, if the condition holds on entry. */
  static Edit shortCut(Call condition, Call answer) {
    Edit edit = new Edit();
    edit.condition = condition;
    edit.answer = answer;
    return edit;
  }

  /** Replaces calls, each given as {@code owner.name(descriptor)}, or without the owner for any. */
  static Edit redirect(Map<String, Call> calls) {
    Edit edit = new Edit();
    edit.calls = calls;
    return edit;
  }

  /** Passes an operand to a hook, and goes on with the hook's result in its place. */
  static Edit swap(Call.Operand operand, Call hook) {
    Edit edit = new Edit();
    edit.swapped = operand;
    edit.swapper = hook;
    return edit;
  }

  /** Replaces reads of the static fields with these names by calls. */
  static Edit replaceFields(Map<String, Call> constants) {
    Edit edit = new Edit();
    edit.constants = constants;
    return edit;
  }

  /** A constructor cannot be bracketed, and only a void method can return with no answer. */
  boolean fits(String name, String descriptor) {
    return !(onThrow != null && name.equals("<init>"))
        && !(condition != null && answer == null && !descriptor.endsWith(")V"));
  }

  /** {@code hasFrames} is false for class files older than Java 6. */
  MethodVisitor applyTo(MethodVisitor next, Call.Site site, boolean hasFrames) {
    return new Editor(next, site, hasFrames);
  }

  private final class Editor extends MethodVisitor {
    private final Call.Site site;
    private final Label start = new Label();

    private final Set<Label> passed = new HashSet<>();
    private final boolean hasFrames;

    Editor(MethodVisitor next, Call.Site site, boolean hasFrames) {
      super(ASM9, next);
      this.hasFrames = hasFrames;
      this.site = site;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (swapped != null) {
        Type type = swapped.load(mv, site);
        emit(swapper);
        super.visitTypeInsn(CHECKCAST, type.getInternalName());
        super.visitVarInsn(ASTORE, swapped.slot(site));
      }
      emit(onEntry);
      if (condition != null) {
        Label original = new Label();
        emit(condition);
        super.visitJumpInsn(IFEQ, original);
        emit(answer);
        super.visitInsn(Type.getReturnType(site.descriptor).getOpcode(IRETURN));
        super.visitLabel(original);
        if (hasFrames) {
          super.visitFrame(F_SAME, 0, null, 0, null);
        }
        // The method may begin with a frame of its own, and two cannot share an offset.
        super.visitInsn(NOP);
      }
      super.visitLabel(start);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= IRETURN && opcode <= RETURN) {
        emit(onReturn);
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitLabel(Label label) {
      if (onTurn != null) {
        passed.add(label);
      }
      super.visitLabel(label);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
      if (passed.contains(target)) {
        emit(onTurn);
      }
      super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      Call standIn = null;
      if (!calls.isEmpty()) {
        String method = name + descriptor;
        standIn = calls.getOrDefault(owner + '.' + method, calls.get(method));
      }
      if (standIn == null) {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      } else {
        emit(standIn);
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      if (opcode == GETSTATIC && constants.containsKey(name)) {
        emit(constants.get(name));
      } else {
        super.visitFieldInsn(opcode, owner, name, descriptor);
      }
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      if (onThrow != null) {
        Label handler = new Label();
        // Declared last, so that the method's own handlers come first.
        super.visitTryCatchBlock(start, handler, handler, null);
        super.visitLabel(handler);
        if (hasFrames) {
          super.visitFrame(F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
        }
        emit(onThrow);
        super.visitInsn(ATHROW);
      }
      super.visitMaxs(maxStack + EXTRA_STACK, maxLocals);
    }

    private void emit(Call call) {
      if (call != null) {
        call.emit(mv, site);
      }
    }
  }
}
