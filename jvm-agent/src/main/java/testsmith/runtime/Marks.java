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

  /** It read a fact about the machine, the user or the process. */
  public static final int ENVIRONMENT = 64;

  /** It touched the temporary folder. */
  public static final int FILES = 128;

  private Marks() {}
}
