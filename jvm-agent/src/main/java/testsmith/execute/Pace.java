package testsmith.execute;

/** Says when a batch must end early, because its time is up or one of its statements was slow. */
final class Pace {
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final int NONE = 255;

  private static long deadline;
  private static long slowNanos;
  private static long lastRead;
  private static int slowStatement;

  private Pace() {}

  static void start(Input batch) {
    lastRead = System.nanoTime();
    deadline = lastRead + NANOS_PER_MILLI * batch.getInt();
    slowNanos = NANOS_PER_MILLI * batch.getInt();
    slowStatement = NONE;
  }

  /** A mutant is allowed far more steps than the original, so its time says nothing of the test. */
  static void endStatement(int statement, boolean isOnMutant) {
    long now = System.nanoTime();
    if (now - lastRead > slowNanos && !isOnMutant) {
      slowStatement = statement;
    }
    lastRead = now;
  }

  static boolean isLate() {
    return lastRead - deadline > 0;
  }

  static boolean mayGoOn() {
    return slowStatement == NONE && !isLate();
  }

  static void finish(Output out) {
    out.putByte(slowStatement);
  }
}
