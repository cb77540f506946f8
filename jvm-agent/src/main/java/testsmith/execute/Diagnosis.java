package testsmith.execute;

import java.util.List;
import testsmith.runtime.Culprit;

/** Writes why and where a test ended: the facts from which the controller tells a bug. */
final class Diagnosis {
  private static final int MAX_TEXT = 300;
  private static final int CONSTRUCTED = 1;
  private static final int DECLARED = 2;

  private final Frames code;
  private final Promises promises;
  private final Output out;

  Diagnosis(Build build, Output out) {
    code = build.frames;
    promises = build.promises;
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
    List<StackTraceElement> frames = Frames.of(cause);
    out.putByte(1);
    out.putText(wasStopped ? "" : cause.getClass().getName(), MAX_TEXT);
    out.putText(
        hasPlainMessage(cause) && cause.getMessage() != null ? cause.getMessage() : "", MAX_TEXT);
    boolean constructed = !frames.isEmpty() && code.constructs(frames.get(0), cause.getClass());
    boolean declared = Promises.isChecked(cause.getClass()) || promises.isPromised(cause.getClass(), frames);
    out.putByte((constructed ? CONSTRUCTED : 0) | (declared ? DECLARED : 0));
    out.putShort(frames.size());
    for (StackTraceElement frame : frames) {
      out.putText(frame.getClassName(), MAX_TEXT);
      out.putText(frame.getMethodName(), MAX_TEXT);
      out.putText(frame.getFileName() == null ? "" : frame.getFileName(), MAX_TEXT);
      out.putInt(Math.max(frame.getLineNumber(), 0));
      out.putByte(code.isOnClassPath(frame) ? 1 : 0);
    }
  }

  /** Elsewhere in the JDK, a message may be made on demand from the subject's objects. */
  private static boolean hasPlainMessage(Throwable cause) {
    return cause.getClass().getName().matches("java\\.(lang|util|nio)\\.\\w+");
  }
}
