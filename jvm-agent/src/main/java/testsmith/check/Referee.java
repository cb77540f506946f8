package testsmith.check;

import java.util.List;

/** What the code on JUnit's side of the class loader may ask of the agent. */
public interface Referee {
  /** The names of the test methods to run, in order. */
  List<String> tests();

  /** Says that a test is about to be set up. Saying so again for the same test does nothing. */
  void starting(String test);

  /** Names the row of a parameterised test that has just started. */
  void inRow(String row);

  /** Runs code of the test class, as opposed to JUnit's own, under the guards. */
  <T> T guarded(Action<T> action) throws Throwable;

  /** Says that the test that last started has been torn down, and why it failed, or null. */
  void finished(Throwable failure);

  /** Says that the class as a whole failed. */
  void failedAsWhole(Throwable failure);

  /** A constructor or method of the test class. */
  interface Action<T> {
    T run() throws Throwable;
  }
}
