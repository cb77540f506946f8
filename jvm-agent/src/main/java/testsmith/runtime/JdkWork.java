package testsmith.runtime;

/**
 * Turns the JDK's heavy work, such as hashing a password, into {@link Steps}. The hooks estimate it
 * in nanoseconds from the sizes of their operands, so that it is the same on every machine.
 */
public final class JdkWork {
  private static final int NANOS_PER_STEP = 100;

  /**
   * Work is charged in whole units of this size. Most tests do less, so it makes no difference to
   * them whether the JDK had a result in a cache.
   */
  private static final int UNIT = 200_000;

  /** Smaller copies are frequent, and many are of buffers that outlive a test. */
  private static final int LARGE_ARRAY = 1 << 16;

  private static final int HASHED_BYTE = 8;
  private static final int MULTIPLIED_WORD = 2;
  private static final int TURN = 20;

  /** The nanoseconds that have not been charged yet. */
  static long owed;

  /** The steps that have been charged since the worker started. */
  static long charged;

  private JdkWork() {}

  public static void hash(int bytes) {
    charge((long) HASHED_BYTE * bytes);
  }

  public static void multiply(int[] left, int[] right) {
    multiplyWords(left.length, right.length);
  }

  public static void multiplyWords(int left, int right) {
    charge((long) MULTIPLIED_WORD * left * right);
  }

  public static void scan(int[] words) {
    multiplyWords(words.length, 1);
  }

  public static void shift(int bits) {
    copy(bits / Integer.SIZE);
  }

  public static void copy(int elements) {
    if (elements >= LARGE_ARRAY) {
      charge(elements * 4L);
    }
  }

  public static void copyBytes(long bytes) {
    // A string's coder is in the upper half.
    copy((int) bytes);
  }

  /** One turn of a loop whose length no input's size bounds. */
  public static void turn() {
    charge(TURN);
  }

  private static void charge(long nanos) {
    if (Guard.watching() && !Steps.isInWebStack() && (owed += nanos) >= UNIT) {
      long steps = (owed - owed % UNIT) / NANOS_PER_STEP;
      owed %= UNIT;
      charged += steps;
      Steps.spendInJdk(steps);
    }
  }
}
