package testsmith.runtime;

/** What the methods of a lambda or a stub do, as the test scripted it. */
public final class Answers {
  /** An answer that is not a plain value. */
  public enum Special {
    /** Not overridden or, if abstract, zero or null. */
    DEFAULT,
    /** The first argument. */
    ECHO,
    THROW,
    THIS
  }

  private final Object[] inputs;

  private final int first;

  public Answers(Object[] inputs, int first) {
    this.inputs = inputs;
    this.first = first;
  }

  public boolean isDefault(int slot) {
    return inputs[first + slot] == Special.DEFAULT;
  }

  public boolean isThrow(int slot) {
    return inputs[first + slot] == Special.THROW;
  }

  public Object answer(int slot, Object self, Object firstArgument, Object zero) {
    // JDK code may call a stub in a loop that counts no steps of its own.
    Steps.step();
    Object answer = inputs[first + slot];
    if (answer == Special.ECHO) {
      return firstArgument;
    }
    return answer == Special.THIS ? self : answer == Special.DEFAULT ? zero : answer;
  }
}
