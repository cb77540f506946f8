package testsmith.check;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import testsmith.load.Progress;
import testsmith.runtime.Guard;
import testsmith.runtime.Lifecycle;
import testsmith.runtime.Marks;
import testsmith.runtime.OpenFiles;
import testsmith.runtime.Questions;
import testsmith.runtime.Steps;
import testsmith.runtime.Variables;

/**
 * One launch of the test framework, on some tests of one class.
 *
 * <p>The guards are armed from a test's set-up to its tear-down, so that it sees one world and may
 * restore a setting afterwards, but they are paused except inside the test class's own code.
 */
final class Trial implements Referee {
  private final Suite suite;
  private final List<String> tests;
  private final SuiteLoader loader;
  private final Verdicts verdicts;

  /** The tests that have finished, each with its failure or null. */
  private final Map<String, Failure> outcomes = new HashMap<>();

  /** A failure outside any test, such as in the class's initialiser. All the tests share it. */
  private Failure shared;

  private String running;
  private String row;
  private ClassLoader outerLoader;

  Trial(Suite suite, List<String> tests, SuiteLoader loader, Verdicts verdicts) {
    this.suite = suite;
    this.tests = tests;
    this.loader = loader;
    this.verdicts = verdicts;
  }

  void run(JUnitLoader junit) {
    if (suite.usesTestNg) {
      run(testClass -> new TestNgRun(testClass, this).run());
    } else {
      run(testClass -> junit.launch(testClass, suite.usesJUnit4, this));
    }
  }

  /**
   * Runs one of the suite's plain tests as JUnit would. A launch takes far longer than the test.
   */
  void runPlain() {
    run(
        testClass -> {
          starting(tests.get(0));
          finished(call(testClass, tests.get(0)));
        });
  }

  /** Gives what the test threw, or null. */
  private Throwable call(Class<?> testClass, String test) {
    try {
      Constructor<?> constructor = testClass.getDeclaredConstructor();
      Method method = testClass.getDeclaredMethod(test);
      constructor.setAccessible(true);
      method.setAccessible(true);
      guarded(() -> method.invoke(constructor.newInstance()));
      return null;
    } catch (InvocationTargetException wrapper) {
      return wrapper.getCause();
    } catch (Throwable failure) {
      return failure;
    }
  }

  private void run(Consumer<Class<?>> launch) {
    try {
      Class<?> testClass = initialise();
      if (testClass != null) {
        launch.accept(testClass);
      }
    } catch (LinkageError missingType) {
      failedAsWhole(missingType);
    } finally {
      finished(new AssertionError("JUnit did not finish this test"));
      Progress.at(-1, 0);
    }
    for (String test : tests) {
      Failure failure = outcomes.getOrDefault(test, shared != null ? shared : Failure.NOT_RUN);
      verdicts.add(suite.name, test, failure != null ? failure : shared);
    }
  }

  @Override
  public List<String> tests() {
    return tests;
  }

  @Override
  public void starting(String test) {
    if (running == null) {
      running = test;
      arm(test);
    }
  }

  @Override
  public void inRow(String row) {
    this.row = row;
  }

  @Override
  public <T> T guarded(Action<T> action) throws Throwable {
    boolean outsideTests = running == null;
    if (outsideTests) {
      arm(tests.get(0));
    }
    Guard.resume();
    try {
      return action.run();
    } catch (OutOfMemoryError e) {
      // JUnit would give up on the remaining tests.
      throw new AssertionError(e);
    } finally {
      Guard.pause();
      if (outsideTests) {
        share(disarm(null));
      }
    }
  }

  @Override
  public void finished(Throwable failure) {
    if (running != null) {
      Failure outcome = disarm(failure);
      // A test with several rows keeps its first failure.
      outcomes.putIfAbsent(running, outcome == null || row == null ? outcome : outcome.inRow(row));
      row = null;
      if (OpenFiles.wasAnyLeft()) {
        verdicts.leftFileOpen.add(suite.nameOf(running));
      }
      verdicts.afterTest.accept(suite.nameOf(running));
      running = null;
    }
  }

  @Override
  public void failedAsWhole(Throwable failure) {
    finished(failure);
    arm(tests.get(0));
    share(disarm(failure));
  }

  /** The test class, or null if its initialiser failed. */
  private Class<?> initialise() {
    try {
      return guarded(() -> Class.forName(suite.name, true, loader));
    } catch (Throwable failure) {
      failedAsWhole(failure);
      return null;
    }
  }

  private void share(Failure failure) {
    if (shared == null) {
      shared = failure;
    }
  }

  private void arm(String test) {
    Progress.at(verdicts.positionOf(suite.nameOf(test)), 0);
    outerLoader = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    loader.statics.activate();
    Steps.start(loader.hooking.steps);
    if (loader.hooking.triesFinalisers()) {
      Lifecycle.keepFinalisable();
    }
    Guard.begin();
    Guard.pause();
  }

  /** The failure that what was thrown and what was refused amount to, or null. */
  private Failure disarm(Throwable thrown) {
    // Still guarded, since describing an exception runs the subject's code.
    Guard.resume();
    Failure failure;
    try {
      failure = thrown == null || isMisled(thrown) ? null : describe(thrown);
      Lifecycle.runFinalisers();
    } finally {
      Guard.end();
      Thread.interrupted();
      Thread.currentThread().setContextClassLoader(outerLoader);
      Progress.at(-1, 0);
    }
    if ((loader.statics.finish(true) & Marks.LEAKS) != 0) {
      Guard.reject("leaves a singleton, a static field or a thread-local variable changed");
    }
    return Guard.refusal() == null ? failure : Failure.refused(Guard.refusal(), failure);
  }

  /** Whether the test failed only because a made-up answer about the machine was malformed. */
  private boolean isMisled(Throwable thrown) {
    if (Failure.isUnlinked(thrown)) {
      loader.wasMisled |= Questions.isRejection(thrown);
      return loader.wasMisled;
    }
    return (Guard.marks & Marks.QUESTION) != 0 && Questions.isRejection(thrown);
  }

  /**
   * A message may quote a secret: a real value, or one that an earlier release wrote into a test.
   */
  private Failure describe(Throwable thrown) {
    if (Variables.isReal()) {
      return Failure.IN_REAL_SITUATION;
    }
    Failure failure = Failure.of(thrown, suite.name, running);
    boolean mayQuoteSecret = (Guard.marks & Marks.QUESTION) != 0 && !Failure.isUnlinked(thrown);
    return mayQuoteSecret ? failure.withoutValues(thrown) : failure;
  }
}
