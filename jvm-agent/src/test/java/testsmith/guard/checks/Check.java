package testsmith.guard.checks;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import testsmith.runtime.Guard;
import testsmith.runtime.Marks;
import testsmith.runtime.Refusal;
import testsmith.runtime.World;

/**
 * Runs actions under the guards, and keeps a verdict on each for the JVM that launched this one.
 */
public final class Check {
  public static final String PASSED = "passed";

  static final int JDK =
      Integer.parseInt(System.getProperty("java.specification.version").replace("1.8", "8"));

  private static final List<String> verdicts = new ArrayList<>();

  interface Action {
    void run() throws Exception;
  }

  private Check() {}

  /** One line for each check: its name, a tab, and {@link #PASSED} or what went wrong. */
  public static List<String> verdicts() {
    return verdicts;
  }

  public static void equal(String name, Object expected, Object actual) {
    String verdict = Objects.equals(expected, actual) ? PASSED : actual + " is not " + expected;
    verdicts.add(name + "\t" + verdict.replace('\n', ' '));
  }

  static void refused(String name, String reason, Action action) {
    Throwable thrown = attempt(action);
    while (thrown != null && thrown.getCause() != null) {
      thrown = thrown.getCause();
    }
    equal(
        name + " is refused",
        reason + ", marked, thrown",
        Guard.refusal()
            + ((Guard.marks & Marks.REFUSED) == 0 ? ", unmarked" : ", marked")
            + (thrown instanceof Refusal ? ", thrown" : ", " + thrown));
  }

  /** For what is refused without a throw reaching the test. */
  static void recorded(String name, String reason, Action action) {
    Throwable thrown = attempt(action);
    equal(name + " is recorded", reason + ", null", Guard.refusal() + ", " + thrown);
  }

  /** The action is allowed, and sets exactly these marks, both the first time and the second. */
  static void marks(String name, int expected, Action action) {
    for (String cache : new String[] {"cold", "warm"}) {
      Throwable thrown = attempt(action);
      equal(
          name + ", " + cache,
          "marks " + expected + ", null, null",
          "marks " + Guard.marks + ", " + Guard.refusal() + ", " + thrown);
    }
  }

  static <T> T inWorld(int world, Callable<T> question) throws Exception {
    World.select(world);
    Guard.begin();
    try {
      return question.call();
    } finally {
      Guard.end();
      World.select(0);
    }
  }

  /** Uses a value, as a subject would. */
  static void use(Object value) {}

  private static Throwable attempt(Action action) {
    Guard.begin();
    try {
      action.run();
      return null;
    } catch (Exception | Error e) {
      return e;
    } finally {
      Guard.end();
    }
  }
}
