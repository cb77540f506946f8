package testsmith.execute;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import testsmith.runtime.Culprit;

/** Writes why and where a test ended: the facts from which the controller tells a bug. */
final class Diagnosis {
  private static final int MAX_TEXT = 300;
  private static final int CONSTRUCTED = 1;
  private static final int DECLARED = 2;
  private static final Pattern WITH_PLAIN_MESSAGE =
      Pattern.compile("java\\.(lang|util|nio)\\.\\w+");

  private final Build build;
  private final Output out;
  private final Map<String, NullSources.Body> analysed = new HashMap<>();

  Diagnosis(Build build, Output out) {
    this.build = build;
    this.out = out;
  }

  @SuppressWarnings("EnumOrdinal")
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
    String message = hasPlainMessage(cause) && cause.getMessage() != null ? cause.getMessage() : "";
    out.putText(message, MAX_TEXT);
    boolean constructed =
        !frames.isEmpty() && build.frames.constructs(frames.get(0), cause.getClass());
    boolean declared =
        Promises.isChecked(cause.getClass()) || build.promises.isPromised(cause.getClass(), frames);
    out.putByte((constructed ? CONSTRUCTED : 0) | (declared ? DECLARED : 0));
    boolean isOnNull = cause instanceof NullPointerException;
    NullSources sources =
        new NullSources(build, analysed, isOnNull ? frames : Collections.emptyList(), message);
    out.putByte(sources.kind.ordinal());
    out.putText(sources.name, MAX_TEXT);
    out.putShort(frames.size());
    for (StackTraceElement frame : frames) {
      out.putText(frame.getClassName(), MAX_TEXT);
      out.putText(frame.getMethodName(), MAX_TEXT);
      out.putText(frame.getFileName() == null ? "" : frame.getFileName(), MAX_TEXT);
      out.putInt(Math.max(frame.getLineNumber(), 0));
      out.putByte(build.frames.isOnClassPath(frame) ? 1 : 0);
      out.putByte(build.ownership.isProjects(frame.getClassName()) ? 1 : 0);
    }
  }

  /** Elsewhere in the JDK, a message may be made on demand from the subject's objects. */
  private static boolean hasPlainMessage(Throwable cause) {
    return WITH_PLAIN_MESSAGE.matcher(cause.getClass().getName()).matches();
  }
}
