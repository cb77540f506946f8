package testsmith.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * The threads that a test starts. They are real, but take {@link Turns} in the order of the world's
 * {@link Schedule}. Time passes only when all of them wait, and none outlives the test.
 */
@SuppressWarnings("ReferenceEquality")
public final class Threads {
  public static final String STARTS = "starts a thread";
  static final String LEAVES = "leaves a thread running";

  /** A busy machine can hold a thread up for this long, so a shorter time-out may run out. */
  static final long SHORT_NANOS = 250_000_000;

  private static final int MAX_THREADS = 200;
  private static final int STEPS_PER_THREAD = 100;

  /** Each offer of the turn may cost a look at the thread's monitors. */
  private static final int MAX_OFFERS = 300;

  /** After so many time-outs, a loop that polls gets what it is waiting for. */
  private static final int MAX_SHORT_WAITS = 4;

  private static final int MAX_TURNS_AFTER_TEST = 2000;
  private static final int MAX_TIMES_STOPPED = 100;
  private static final long YIELD_NANOS = 50_000;
  private static final TestThread[] NONE = {};

  /** Whether the running test has started a thread. */
  static boolean areStarted;

  /**
   * How often a thread may yet be overtaken. It is 0 in the search, whose hooks look no further.
   */
  static int offersLeft;

  private static volatile TestThread[] all = NONE;
  private static boolean areAllowed = true;
  private static boolean wereWanted;
  private static boolean isTestOver;

  /** The number of the first thread that was started after the test's latest wait. */
  private static int firstUnawaited;

  /** Why each thread is being made to throw, or null. */
  private static String stopped;

  private Threads() {}

  /** Threads can take turns only in classes whose call sites are hooked. */
  public static void allow(boolean allowed) {
    areAllowed = allowed;
    wereWanted = false;
  }

  /** Whether a test has started a thread or tried to, since {@link #allow}. */
  public static boolean wereWanted() {
    return wereWanted;
  }

  /** Runs on entry to {@code Thread.start}. */
  public static void starting(Thread thread) {
    // The JDK's own kinds of thread, such as a timer's, wait in ways that no hook sees.
    Class<?> type = thread.getClass();
    if (type != Thread.class
        && Callers.isJdk(type)
        && !type.getName().endsWith("BoundVirtualThread")) {
      Guard.refuse(STARTS);
    } else if (mayStart() && !thread.isAlive() && find(thread) == null) {
      add(thread);
    }
  }

  /** Runs however {@code Thread.start} ends. */
  public static void started() {
    TestThread added = areStarted && Guard.watching() ? all[all.length - 1] : null;
    if (added != null && !added.thread.isAlive()) {
      added.hasEnded = true;
    }
  }

  /** Runs on entry to any {@code run()}, since that may be where a thread begins. */
  public static void running() {
    if (areStarted && takeTurn() && stopped != null) {
      throw new Refusal(stopped);
    }
  }

  /** Runs as the last Java code of any thread. */
  public static void exiting() {
    if (areStarted && Guard.isTested()) {
      TestThread own = Turns.holder();
      own.hasEnded = true;
      wakeWaiters(own.thread, Integer.MAX_VALUE);
      Turns.leaveTo(next());
    }
  }

  /** Whether the thread was stopped by us, which is no news for its handler. */
  public static boolean isStopped() {
    return areStarted && Guard.watching() && stopped != null;
  }

  /** Runs where a thread may be overtaken: where it starts or wakes another, or sets a field. */
  public static void offerTurn() {
    if (offersLeft > 0 && areTakingTurns() && stopped == null) {
      TestThread next = Schedule.choose(ready());
      offersLeft -= next == Turns.holder() ? 0 : 1;
      // The next thread might need the monitor, and would then keep the turn without running.
      if (next != Turns.holder() && !Monitors.holdsAny()) {
        Turns.switchTo(next);
      }
    }
  }

  /** Runs after each call that a test of the search makes. */
  public static void endStatement() {
    if (areStarted) {
      offerTurn();
      EventThread.awaitPosted();
      for (; firstUnawaited < all.length; firstUnawaited++) {
        all[firstUnawaited].isDetached = true;
      }
    }
  }

  /** Stands in for {@code Thread.yield} and {@code Thread.onSpinWait}. */
  public static void giveWay() {
    if (areTakingTurns()) {
      waitUntil(World.timeline.deadlineNanos + YIELD_NANOS);
    }
  }

  /** Stands in for {@code monitor.notify()}. */
  public static void notifyOne(Object monitor) {
    monitor.notify();
    if (areTakingTurns()) {
      wakeWaiters(monitor, 1);
    }
  }

  /** Stands in for {@code monitor.notifyAll()}. */
  public static void notifyEach(Object monitor) {
    monitor.notifyAll();
    if (areTakingTurns()) {
      wakeWaiters(monitor, Integer.MAX_VALUE);
    }
  }

  /** Keeps an interrupt for the next turn of the thread that it is for. */
  public static boolean defersInterrupt(Thread thread) {
    TestThread target = areStarted && Guard.isTested() ? find(thread) : null;
    if (target == null || target.hasTurn || target.hasEnded) {
      return false;
    }
    target.isInterrupted = true;
    target.wake();
    return true;
  }

  /** Makes each virtual thread of a test one that has a platform thread to itself. */
  public static boolean hasContinuations(boolean real) {
    return real && !Guard.watching();
  }

  /** Whether the JDK is to go on with starting a thread under our schedule. */
  static boolean mayStart() {
    if (!Guard.watching()) {
      Guard.refuse(STARTS);
      return false;
    }
    wereWanted = true;
    if (stopped != null) {
      throw new Refusal(stopped);
    }
    // Another thread cannot use a class until its initialiser has returned.
    if (!areAllowed || Guard.isInitialising()) {
      Guard.refuse(STARTS);
      return false;
    }
    Guard.mark(Marks.SCHEDULE);
    return true;
  }

  /** Starts a thread for one task of a pool. */
  static Thread launch(Runnable task, String name, Object pool) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
    find(thread).pool = pool;
    return thread;
  }

  static int count() {
    return all.length;
  }

  /** The pool whose task the current thread runs, or null. */
  static Object currentPool() {
    return areStarted ? Turns.holder().pool : null;
  }

  /** The thread that was started last for a pool, of those that have not ended, or null. */
  static Thread latestOf(Object pool) {
    Thread latest = null;
    for (TestThread each : all) {
      latest = each.pool == pool && !each.hasEnded ? each.thread : latest;
    }
    return latest;
  }

  /** Whether the current thread is one that the test started. */
  static boolean isOnOther() {
    return areStarted && Guard.watching() && Turns.holder().number > 0;
  }

  /** An initialiser keeps the turn, since the other threads may need its class. */
  static boolean areTakingTurns() {
    return areStarted && Guard.watching() && !Guard.inInitialiser();
  }

  /**
   * Holds up a thread of the test that runs out of turn, and tells whether it did. Every guard
   * asks, so a thread is guarded even if it began in code that has no hooks.
   */
  static boolean takeTurn() {
    TestThread own = find(Thread.currentThread());
    if (own == null || own.hasTurn || own.isSwitching) {
      return false;
    }
    Turns.await(own);
    return true;
  }

  static void sleep(long nanos) {
    TestThread own = Turns.holder();
    boolean keepsTurn =
        !isTestOver && ((own.shortWaits++ == 0 && Schedule.isAhead(own)) || Monitors.holdsAny());
    if (keepsTurn) {
      Blocking.pass(nanos);
    } else {
      waitUntil(World.timeline.deadlineNanos + nanos);
    }
  }

  /** {@code nanos} may be {@link TestThread#NEVER}. */
  static void waitOn(Object monitor, long nanos) {
    TestThread own = Turns.holder();
    own.monitor = monitor;
    try {
      waitFor(nanos);
    } finally {
      own.monitor = null;
    }
  }

  /** {@code nanos} may be {@link TestThread#NEVER}. */
  static void park(long nanos) {
    TestThread own = Turns.holder();
    own.isParked = true;
    try {
      if (!own.hasPermit) {
        waitFor(nanos);
      }
    } finally {
      own.isParked = false;
      own.hasPermit = false;
    }
  }

  static void unpark(Thread thread) {
    TestThread target = find(thread);
    if (target != null) {
      target.hasPermit = true;
      if (target.isParked) {
        target.wake();
        offerTurn();
      }
    }
  }

  /**
   * Ends the threads of a test that is over. They may finish by themselves, as those of a pool that
   * was shut down do, if they need no time for it and touch nothing that the next test could see.
   */
  static void finish() {
    isTestOver = true;
    offersLeft = 0;
    int marks = Guard.marks;
    int steps = Steps.used();
    Guard.marks = 0;
    for (TestThread each : all) {
      // Of tasks that were waited for together, the first to fail or to win may end the wait.
      boolean isOwed = Schedule.isDefault() || (Schedule.isLate() && each.isDetached);
      if (Guard.refusal() != null || (isOwed && !each.hasBegun && !each.hasEnded)) {
        stopAll(LEAVES);
      }
    }
    for (int turns = 0; isAnyOtherAlive(); turns++) {
      List<TestThread> others = ready();
      others.remove(0);
      if (others.isEmpty() || turns == MAX_TURNS_AFTER_TEST) {
        stopAll(LEAVES);
      } else {
        Turns.switchTo(others.get(turns % others.size()));
      }
    }
    // In the search's world, the test's first wait has let every task run that it could wait for.
    if ((Guard.marks & (Marks.FILES | Marks.WROTE_STATIC)) != 0
        || (Schedule.isDefault() && Steps.used() > steps)) {
      stopAll(LEAVES);
    }
    Guard.marks |= marks;
    areStarted = false;
    all = NONE;
    isTestOver = false;
    stopped = null;
  }

  /** Makes every wait throw from now on. */
  static void stopAll(String reason) {
    // A thread that ran out of steps leaves the others waiting, which is no fault of the test's.
    if (!Steps.exhausted()) {
      Guard.reject(reason);
    }
    stopped = reason;
  }

  private static void add(Thread thread) {
    if (all.length > MAX_THREADS) {
      Guard.refuse("starts more than " + MAX_THREADS + " threads");
    }
    Steps.spend(STEPS_PER_THREAD);
    if (!areStarted) {
      TestThread first = new TestThread(Thread.currentThread(), 0);
      first.hasPermit = World.timeline.parkPermit;
      Turns.startWith(first);
      Schedule.restart();
      all = new TestThread[] {first};
      firstUnawaited = 1;
      offersLeft = Schedule.isDefault() ? 0 : MAX_OFFERS;
      areStarted = true;
    }
    TestThread[] more = Arrays.copyOf(all, all.length + 1);
    more[all.length] = new TestThread(thread, all.length);
    all = more;
  }

  private static TestThread find(Thread thread) {
    for (TestThread each : all) {
      if (each.thread == thread) {
        return each;
      }
    }
    return null;
  }

  private static boolean isAnyOtherAlive() {
    for (TestThread each : all) {
      if (each.number > 0 && !each.hasEnded) {
        return true;
      }
    }
    return false;
  }

  private static void wakeWaiters(Object monitor, int count) {
    int left = count;
    for (TestThread each : all) {
      if (each.monitor == monitor && each.isWaiting() && left-- > 0) {
        each.wake();
      }
    }
  }

  private static void waitFor(long nanos) {
    TestThread own = Turns.holder();
    if (nanos < SHORT_NANOS
        && !isTestOver
        && stopped == null
        && ready().size() > 1
        && own.shortWaits++ < MAX_SHORT_WAITS
        && Schedule.isAhead(own)) {
      World.timeline.advance(nanos);
    } else {
      waitUntil(nanos == TestThread.NEVER ? nanos : World.timeline.deadlineNanos + nanos);
    }
  }

  private static void waitUntil(long time) {
    TestThread own = Turns.holder();
    if (stopped == null) {
      own.waitsUntil = time;
      firstUnawaited = own.number == 0 ? all.length : firstUnawaited;
      TestThread next = next();
      Turns.switchTo(stopped == null ? next : own);
      own.wake();
    }
    if (stopped != null) {
      if (own.number > 0 && ++own.timesStopped > MAX_TIMES_STOPPED) {
        abandon(own);
      }
      throw new Refusal(stopped);
    }
  }

  /** A thread that catches every error cannot be ended, so it never runs again. */
  private static void abandon(TestThread own) {
    own.hasEnded = true;
    Turns.give(next());
    while (true) {
      Thread.interrupted();
      LockSupport.park();
    }
  }

  /** The thread to run now that the current one cannot. Time passes if none is ready. */
  private static TestThread next() {
    while (true) {
      List<TestThread> ready = ready();
      if (!ready.isEmpty()) {
        return Schedule.choose(ready);
      }
      long earliest = TestThread.NEVER;
      for (TestThread each : all) {
        if (!each.hasEnded && each.isWaiting()) {
          earliest = Math.min(earliest, each.waitsUntil);
        }
      }
      if (earliest == TestThread.NEVER) {
        stopAll(Blocking.FOR_EVER);
      } else if (!Blocking.spend(earliest - World.timeline.deadlineNanos)) {
        stopAll(Blocking.TOO_LONG);
      }
    }
  }

  private static List<TestThread> ready() {
    Object released = Turns.holder().monitor;
    List<TestThread> ready = new ArrayList<>();
    for (TestThread each : all) {
      boolean isKeptOut =
          each.monitor != null && each.monitor != released && Thread.holdsLock(each.monitor);
      if (!each.hasEnded && (stopped != null || !(each.isWaiting() || isKeptOut))) {
        ready.add(each);
      }
    }
    return ready;
  }
}
