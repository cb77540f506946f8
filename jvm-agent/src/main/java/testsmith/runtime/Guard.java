package testsmith.runtime;

import java.util.List;

/**
 * Says when a test is running, and records what it depended on and what it was refused.
 *
 * <p>The thread that called {@link #begin} is guarded, and so are the {@link Threads} that it
 * starts. Only one of them runs at a time, so the state here needs no locks: any other thread finds
 * that it is not the guarded one, and goes no further.
 */
public final class Guard {
  /** The {@link Marks} set since the caller last cleared them. */
  public static int marks;

  private static Thread tested;

  // Each is the tested thread or null, so that a hook on a hot path makes one comparison.
  private static Thread armed;
  private static Thread watched;

  private static int pauses;
  private static int chores;

  /** How many of the chores are a logging framework's. */
  private static int loggingChores;

  private static Initialiser initialiser;
  private static String refusal;
  private static volatile String fault;

  private Guard() {}

  /** Lets tests read these jars and folders, besides the JDK and the temporary folder. */
  public static void allowReading(List<String> classPathEntries) {
    pause();
    try {
      Folders.allowReading(classPathEntries);
    } finally {
      resume();
    }
  }

  /** Arms the guards for the current thread, and restarts the world. */
  public static void begin() {
    if (fault != null) {
      throw new IllegalStateException(fault);
    }
    marks = 0;
    refusal = null;
    pauses = 0;
    chores = 0;
    loggingChores = 0;
    initialiser = null;
    World.restart();
    Variables.restart();
    Thread thread = Thread.currentThread();
    Settings.remember(thread);
    tested = thread;
    update();
  }

  /** Disarms the guards. Whatever the test left changed is undone, and counts as a refusal. */
  public static void end() {
    if (!isTested()) {
      return;
    }
    Pools.finish();
    OpenFiles.finish();
    tested = null;
    update();
    String leftBehind = Settings.restore(Thread.currentThread());
    if (leftBehind != null) {
      reject(leftBehind);
    }
    if (Logging.clearContexts()) {
      reject("leaves a value in the logging context");
    }
  }

  /** The first thing that the latest test was refused, or null. */
  public static String refusal() {
    return refusal;
  }

  /** Lifts the guards for the agent's own work, until the matching {@link #resume}. */
  public static void pause() {
    if (isTested()) {
      pauses++;
      update();
    }
  }

  public static void resume() {
    if (isTested() && pauses > 0) {
      pauses--;
      update();
    }
  }

  /**
   * Starts a static initialiser of the class path. Which test triggers it depends on the worker, so
   * it has marks, a world and a timeline of its own. It is guarded even if a pause led to it.
   */
  public static void enterInitialiser() {
    if (isTested()) {
      initialiser = new Initialiser();
      World.enterInitialiser();
      marks = 0;
      pauses = 0;
      chores = 0;
      loggingChores = 0;
      update();
    }
  }

  public static void exitInitialiser() {
    if (isTested() && initialiser != null) {
      pauses = initialiser.outerPauses;
      chores = initialiser.outerChores;
      loggingChores = initialiser.outerLoggingChores;
      marks = initialiser.outerMarks | (marks & Marks.REFUSED);
      World.resume(initialiser.outerWorld, initialiser.outerTimeline);
      initialiser = initialiser.outer;
      update();
    }
  }

  /**
   * Starts a chore: work that the JDK does once for itself, such as initialising a class or filling
   * a cache. It sets no marks, sees the real world, and is refused only what would do damage.
   */
  public static void enterChore() {
    if (isTested()) {
      chores++;
      update();
    }
  }

  public static void exitChore() {
    if (isTested() && chores > 0) {
      chores--;
      update();
    }
  }

  /** Starts a chore of a logging framework's. See {@link Logging}. */
  public static void enterLogging() {
    if (isTested()) {
      loggingChores++;
      enterChore();
    }
  }

  public static void exitLogging() {
    if (isTested() && loggingChores > 0) {
      loggingChores--;
      exitChore();
    }
  }

  /** Makes every later {@link #begin} fail, because a guard could not be put in place. */
  public static void fail(String why) {
    fault = why;
    if (isTested()) {
      reject(why);
    }
  }

  /** Whether a test is running on this thread, outside any pause or chore. */
  public static boolean watching() {
    return watched == Thread.currentThread() || (gotTurn() && watched != null);
  }

  public static void mark(int mark) {
    if (watching()) {
      marks |= relevant(mark);
    }
  }

  /** Refuses an action that the JDK may need in a chore, such as starting a thread. */
  public static void refuse(String reason) {
    if (watching() || isCalledBackByLogging()) {
      refuseDamage(reason);
    }
  }

  /**
   * Refuses an action even in a chore, since a chore may call a class loader or provider of theirs.
   */
  public static void refuseDamage(String reason) {
    if (Logging.isAtWork()) {
      // A framework reports an appender that cannot start, and carries on.
      throw new SecurityException("testsmith does not let a logger do this: it " + reason);
    }
    if (armed() && !Callers.isJdkInitialising()) {
      reject(reason);
      throw new Refusal(reason);
    }
  }

  /** Whether a test is running on this thread, outside any pause. */
  public static boolean armed() {
    return armed == Thread.currentThread() || (gotTurn() && armed != null);
  }

  /** Whether the innermost chore is a logging framework's. */
  static boolean inLoggingChore() {
    return armed() && chores > 0 && chores == loggingChores;
  }

  /** Whether a logging framework has called the subject's code, such as a {@code toString}. */
  static boolean isCalledBackByLogging() {
    return inLoggingChore() && !Callers.isLogging();
  }

  /**
   * Also true in the initialiser of a class that is not instrumented, which takes longer to tell.
   */
  static boolean isInitialising() {
    return initialiser != null || Callers.initialisingClass() != null;
  }

  static boolean inInitialiser() {
    return initialiser != null;
  }

  /** Whether setting this mark would change anything, for marks that are costly to decide. */
  static boolean lacks(int mark) {
    return watching() && (marks & mark) == 0 && relevant(mark) != 0;
  }

  /**
   * Spring asks about the machine while it fills its caches, in whichever test comes first, and no
   * response shows that. But its validators do compare dates with the clock.
   */
  private static int relevant(int mark) {
    return Steps.isInWebStack() ? mark & (Marks.CLOCK | Marks.FILES) : mark;
  }

  /** Records why the test must not be written, without stopping it. */
  public static void reject(String reason) {
    marks |= Marks.REFUSED;
    if (refusal == null) {
      refusal = reason;
      Culprit.note(reason);
    }
  }

  static boolean isTested() {
    return tested == Thread.currentThread() || gotTurn();
  }

  /** Guards another of the test's threads from now on, or none. */
  static void moveTo(Thread thread) {
    tested = thread;
    pauses = 0;
    chores = 0;
    loggingChores = 0;
    update();
  }

  private static boolean gotTurn() {
    return Threads.areStarted && Threads.takeTurn();
  }

  private static void update() {
    armed = pauses == 0 ? tested : null;
    watched = chores == 0 ? armed : null;
  }

  /** What a running initialiser interrupted. */
  private static final class Initialiser {
    final Initialiser outer = initialiser;
    final int outerMarks = marks;
    final int outerPauses = pauses;
    final int outerChores = chores;
    final int outerLoggingChores = loggingChores;
    final int outerWorld = World.selected();
    final Timeline outerTimeline = World.timeline;
  }
}
