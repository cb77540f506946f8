package testsmith.execute;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;
import testsmith.runtime.Culprit;

/** Writes why and where a test ended: the facts from which the controller tells a bug. */
final class Diagnosis {
  private static final int MAX_TEXT = 300;
  private static final int CONSTRUCTED = 1;
  private static final int DECLARED = 2;

  private final ClassFiles classFiles;
  private final Output out;
  private final Map<String, ClassNode> withCode = new HashMap<>();

  Diagnosis(ClassFiles classFiles, Output out) {
    this.classFiles = classFiles;
    this.out = out;
  }

  void put(Outcome outcome, Throwable thrown) {
    boolean wasStopped = outcome != Outcome.THREW && Culprit.first() != null;
    Throwable cause = wasStopped ? Culprit.first() : thrown;
    // An exception class of theirs could run anything in these getters, and no guard is armed.
    if (cause == null || cause.getClass().getClassLoader() != null) {
      out.putByte(0);
      return;
    }
    List<StackTraceElement> frames = ownFrames(cause);
    String type = Bytecode.internal(cause.getClass().getName());
    out.putByte(1);
    out.putText(wasStopped ? "" : cause.getClass().getName(), MAX_TEXT);
    out.putText(
        hasPlainMessage(cause) && cause.getMessage() != null ? cause.getMessage() : "", MAX_TEXT);
    boolean constructed = !frames.isEmpty() && constructs(frames.get(0), type);
    boolean declared = frames.stream().anyMatch(frame -> declares(frame, cause.getClass()));
    out.putByte((constructed ? CONSTRUCTED : 0) | (declared ? DECLARED : 0));
    out.putShort(frames.size());
    for (StackTraceElement frame : frames) {
      out.putText(frame.getClassName(), MAX_TEXT);
      out.putText(frame.getMethodName(), MAX_TEXT);
      out.putText(frame.getFileName() == null ? "" : frame.getFileName(), MAX_TEXT);
      out.putInt(Math.max(frame.getLineNumber(), 0));
      out.putByte(header(frame) != null ? 1 : 0);
    }
  }

  /** Elsewhere in the JDK, a message may be made on demand from the subject's objects. */
  private static boolean hasPlainMessage(Throwable cause) {
    return cause.getClass().getName().matches("java\\.(lang|util|nio)\\.\\w+");
  }

  /** The frames above the test's call, without the agent's. A stub's frame is kept. */
  private static List<StackTraceElement> ownFrames(Throwable cause) {
    List<StackTraceElement> frames = new ArrayList<>();
    for (StackTraceElement frame : cause.getStackTrace()) {
      String owner = frame.getClassName();
      if (owner.contains(Build.GENERATED) && !owner.endsWith("Stub")) {
        break;
      }
      if (!owner.startsWith("testsmith.")) {
        frames.add(frame);
      }
    }
    return frames;
  }

  /** Whether the line creates such an exception, rather than the JVM raising it there. */
  private boolean constructs(StackTraceElement frame, String type) {
    ClassNode header = header(frame);
    if (header == null) {
      return false;
    }
    ClassNode owner =
        withCode.computeIfAbsent(header.name, name -> ClassFiles.parse(classFiles.bytes(name), 0));
    for (MethodNode method : owner.methods) {
      int line = -1;
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof LineNumberNode) {
          line = ((LineNumberNode) node).line;
        } else if (node instanceof MethodInsnNode
            && method.name.equals(frame.getMethodName())
            && line == Math.max(frame.getLineNumber(), -1)
            && ((MethodInsnNode) node).owner.equals(type)
            && ((MethodInsnNode) node).name.equals("<init>")) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether a method of this name lists the exception, and not merely as any exception. */
  private boolean declares(StackTraceElement frame, Class<?> thrown) {
    ClassNode owner = header(frame);
    boolean isChecked =
        !RuntimeException.class.isAssignableFrom(thrown) && !Error.class.isAssignableFrom(thrown);
    for (Class<?> type = thrown;
        owner != null && !type.isAssignableFrom(RuntimeException.class);
        type = type.getSuperclass()) {
      String name = Bytecode.internal(type.getName());
      if (isChecked
          || owner.methods.stream()
              .anyMatch(
                  it -> it.name.equals(frame.getMethodName()) && it.exceptions.contains(name))) {
        return true;
      }
    }
    return false;
  }

  private ClassNode header(StackTraceElement frame) {
    return classFiles.header(Bytecode.internal(frame.getClassName()));
  }
}
