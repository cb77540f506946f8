package testsmith.runtime;

import java.util.Set;
import java.util.function.Predicate;

/** The state of the request that a test is sending, which the hooks in Spring consult. */
public final class Requests {
  /** The status of the test's latest response if that blames the client, and otherwise zero. */
  public static int rejection;

  /** Spring's binders validate nothing, as for a parameter without {@code Valid}. */
  public static boolean isUnvalidated;

  /** Tells which violations are those of a constraint that a mutant has removed. */
  public static Predicate<Object> isExcused;

  private Requests() {}

  public static boolean skipsValidation() {
    return isUnvalidated;
  }

  /** Runs before Spring turns a validator's violations into binding errors. */
  public static void excuse(Set<?> violations) {
    if (isExcused != null) {
      violations.removeIf(isExcused);
    }
  }
}
