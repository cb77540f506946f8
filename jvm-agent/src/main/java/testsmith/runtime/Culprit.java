package testsmith.runtime;

/** Where a test was stopped. Stack traces are slow, so one is taken only when it is expected. */
@SuppressWarnings("StaticAssignmentOfThrowable") // It is a record of a stack, and is never thrown.
public final class Culprit {
  private static boolean expected;
  private static Throwable first;

  private Culprit() {}

  public static void expect(boolean wanted) {
    expected = wanted;
    first = null;
  }

  /** Null if nothing stopped the test. Its message is the reason. */
  public static Throwable first() {
    return first;
  }

  static void note(String reason) {
    if (expected && first == null) {
      first = new Throwable(reason);
    }
  }
}
