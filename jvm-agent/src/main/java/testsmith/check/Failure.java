package testsmith.check;

/** Why a test did not pass. */
final class Failure {
  static final Failure NOT_RUN = new Failure(0, "the check cannot run this kind of test", null);

  static final Failure IN_REAL_SITUATION =
      new Failure(0, "it fails with the real variables, properties or files of this machine", null);

  private static final int LONGEST_MESSAGE = 2000;

  /** Causes can form a cycle. */
  private static final int MOST_CAUSES = 20;

  /** The line in the test method, or 0. */
  final int line;

  final String message;

  /** What the guards refused, or null. */
  final String refused;

  private Failure(int line, String message, String refused) {
    this.line = line;
    this.message = message;
    this.refused = refused;
  }

  /** Describes what {@code method} threw. It is null for a failure outside any test. */
  static Failure of(Throwable thrown, String className, String method) {
    try {
      return new Failure(
          method == null ? 0 : lineOf(thrown, className, method), describe(thrown), null);
    } catch (Throwable fromOverride) {
      return new Failure(0, thrown.getClass().getName(), null);
    }
  }

  /** A refusal, with the failure that it led to, or null if the subject swallowed it. */
  static Failure refused(String reason, Failure result) {
    return result == null
        ? new Failure(0, "refused: " + reason, reason)
        : new Failure(result.line, result.message, reason);
  }

  /** The same failure, told by the exception's class alone. */
  Failure withoutValues(Throwable thrown) {
    String cause = ", in code that reads a variable, a property or a file of the machine";
    return new Failure(line, thrown.getClass().getName() + cause, refused);
  }

  Failure inRow(String row) {
    return new Failure(line, message + ", in row " + valid(row), refused);
  }

  /** Whether a class was missing or could not be initialised. */
  static boolean isUnlinked(Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++) {
      if (cause instanceof LinkageError) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }

  private static String describe(Throwable thrown) {
    String text = thrown.toString();
    // The second is how our own assertDoesNotThrow fails.
    if (thrown.getCause() != null
        && (thrown.getMessage() == null || text.endsWith(": unexpected exception"))) {
      text += ": " + thrown.getCause();
    }
    // Mockito's own text is long, and leaves out why it failed.
    Throwable cause = thrown;
    for (int depth = 0;
        text.startsWith("org.mockito.") && cause.getCause() != null && depth < MOST_CAUSES;
        depth++) {
      cause = cause.getCause();
    }
    return valid(cause.equals(thrown) ? text : "Mockito failed on " + cause);
  }

  /** Half a surrogate pair would make the answer invalid JSON for the controller. */
  private static String valid(String text) {
    StringBuilder message = new StringBuilder();
    text.codePoints()
        .limit(LONGEST_MESSAGE)
        .forEach(
            c -> message.appendCodePoint(Character.getType(c) == Character.SURROGATE ? '?' : c));
    return message.toString();
  }

  private static int lineOf(Throwable thrown, String className, String method) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++) {
      for (StackTraceElement frame : cause.getStackTrace()) {
        String name = frame.getMethodName();
        if (frame.getClassName().equals(className)
            && (name.equals(method) || name.startsWith("lambda$" + method + "$"))) {
          return Math.max(frame.getLineNumber(), 0);
        }
      }
      cause = cause.getCause();
    }
    return 0;
  }
}
