package testsmith.runtime;

/** The bits of {@link Guard#marks}: what a statement depended on, besides its arguments. */
public final class Marks {
  /** It tried something forbidden, whether or not the subject caught the {@link Refusal}. */
  public static final int REFUSED = 1;

  /** It looked at the clock. */
  public static final int CLOCK = 2;

  /** It drew from an unseeded source of randomness. */
  public static final int RANDOM = 4;

  /** It saw an identity hash, or an order that nothing specifies. */
  public static final int IDENTITY = 8;

  /** It used the default locale or charset. */
  public static final int LOCALE = 16;

  /** It used the default time zone. */
  public static final int ZONE = 32;

  /** It read a fact about the process that no world varies, such as the stack or a file's time. */
  public static final int ENVIRONMENT = 64;

  /** It touched the temporary folder. */
  public static final int FILES = 128;

  /** It read a static setting or counter that the test had not set. */
  public static final int READ_SETTING = 256;

  /** It changed static state in a way that a test on another thread would notice. */
  public static final int WROTE_STATIC = 512;

  /** The test left static state otherwise than it found it, if only by filling a cache. */
  public static final int LEFT_CHANGED = 1024;

  /** It read something of the world's {@link Machine}, such as a variable or a separator. */
  public static final int MACHINE = 2048;

  /** It read a field of a class whose initialiser depended on the world. */
  public static final int INHERITED = 4096;

  /** That initialiser depended on the clock, on randomness or on identity. */
  public static final int INHERITED_CHANCE = 8192;

  /** It read a field of a class whose initialiser read what no world varies. */
  public static final int INHERITED_ENVIRONMENT = 16384;

  /** The test left a setting, a singleton or a thread-local variable changed. */
  public static final int LEAKS = 32768;

  /** It asked for something that may be a secret on a real machine. Only the agent reads this. */
  public static final int QUESTION = 65536;

  /** It gave work to another thread, so its result may depend on the {@link Schedule}. */
  public static final int SCHEDULE = 131072;

  /** It left events in Swing's queue, which the written test must wait for. */
  public static final int POSTS_EVENTS = 262144;

  private Marks() {}

  /** What a statement gets by reading a field of a class whose initialiser had these marks. */
  static int passedOnByInitialiser(int marks) {
    int passed = marks & (INHERITED | INHERITED_CHANCE | INHERITED_ENVIRONMENT | QUESTION);
    passed |= (marks & (LOCALE | ZONE | MACHINE)) == 0 ? 0 : INHERITED;
    passed |= (marks & (CLOCK | RANDOM | IDENTITY)) == 0 ? 0 : INHERITED | INHERITED_CHANCE;
    return passed | ((marks & ENVIRONMENT) == 0 ? 0 : INHERITED_ENVIRONMENT);
  }
}
