package testsmith.runtime;

/** Thrown in place of a forbidden action. It is an error so that few subjects catch it. */
public final class Refusal extends Error {
  private static final long serialVersionUID = 1L;

  public Refusal(String reason) {
    super(reason, null, false, false);
  }
}
