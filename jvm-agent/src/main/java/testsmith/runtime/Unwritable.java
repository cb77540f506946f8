package testsmith.runtime;

/** Thrown where a statement was given something that no written test should contain. */
public final class Unwritable extends Error {
  private static final long serialVersionUID = 1L;

  public Unwritable(String why) {
    super(why, null, false, false);
  }
}
