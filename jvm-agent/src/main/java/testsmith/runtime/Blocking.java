package testsmith.runtime;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Sleeps, waits and parks. If the test has started {@link Threads}, they run meanwhile. Otherwise
 * nothing can wake it: a short wait passes at once on the virtual clock, and any other is refused.
 *
 * <p>A {@code skips} method returns true if the wait is over. It returns false to let the JDK go
 * on, outside tests and wherever the JDK would throw at once.
 */
public final class Blocking {
  static final String FOR_EVER = "blocks for ever";
  static final String TOO_LONG = "waits for more than 20 ms";

  private static final long MILLISECOND = 1_000_000;
  private static final long ALLOWANCE = 20 * MILLISECOND;

  /** The JDK spins through the last microsecond of a wait, so each look must move time on. */
  private static final long SPIN_NANOS = 100;

  private Blocking() {}

  public static void sleep(long millis) throws InterruptedException {
    if (!skipsSleep(millis, 0)) {
      Thread.sleep(millis);
    }
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  public static void waitOn(Object monitor, long millis) throws InterruptedException {
    if (!skipsWait(monitor, millis, 0)) {
      monitor.wait(millis);
    }
  }

  /** Stands in for {@code Unsafe.park}, which a few classes of JDK 8 call directly. */
  public static void park(Object unsafe, boolean absolute, long time) {
    if (absolute) {
      LockSupport.parkUntil(time);
    } else if (time == 0) {
      LockSupport.park();
    } else {
      LockSupport.parkNanos(time);
    }
  }

  /** Stands in for {@code Unsafe.unpark}, likewise. */
  public static void unparkDirectly(Object unsafe, Object thread) {
    LockSupport.unpark((Thread) thread);
  }

  public static boolean skipsSleep(long millis, int nanos) {
    if (!wouldWait(millis, nanos)) {
      return false;
    }
    if (!Threads.areTakingTurns()) {
      return pass(nanos(millis, nanos));
    }
    Threads.sleep(nanos(millis, nanos));
    return !Thread.currentThread().isInterrupted();
  }

  public static boolean skipsSleepFor(Duration time) {
    if (time == null || time.isNegative()) {
      return false;
    }
    return skipsSleep(Math.min(time.getSeconds(), 1) * 1000 + time.getNano() / MILLISECOND, 0);
  }

  public static boolean skipsWait(Object monitor, long millis, int nanos) {
    if (!wouldWait(millis, nanos) || monitor == null || !Thread.holdsLock(monitor)) {
      return false;
    }
    long time = millis == 0 && nanos == 0 ? TestThread.NEVER : nanos(millis, nanos);
    if (!Threads.areTakingTurns()) {
      return pass(time);
    }
    Threads.waitOn(monitor, time);
    return !Thread.currentThread().isInterrupted();
  }

  public static boolean skipsPark() {
    return wouldWait(0, 0) && parkFor(TestThread.NEVER);
  }

  public static boolean skipsParkFor(long nanos) {
    return nanos > 0 && wouldWait(0, 0) && parkFor(Math.min(nanos, nanos(Long.MAX_VALUE, 0)));
  }

  public static boolean skipsParkUntil(long deadlineMillis) {
    if (!wouldWait(0, 0)) {
      return false;
    }
    long now = VirtualClock.currentTimeMillis();
    return parkFor(deadlineMillis <= now ? 0 : nanos(deadlineMillis - now, 0));
  }

  public static void unpark(Thread thread) {
    if (Threads.areStarted && Guard.isTested()) {
      Threads.unpark(thread);
    }
    if (Guard.watching() && thread == Thread.currentThread()) {
      World.timeline.parkPermit = true;
    }
  }

  /** The clock of the JDK's own time-outs. It is the same in every world, so it sets no mark. */
  public static long deadlineNanoTime() {
    if (!Guard.watching()) {
      return System.nanoTime();
    }
    Timeline timeline = World.timeline;
    timeline.deadlineNanos += SPIN_NANOS;
    return timeline.deadlineNanos;
  }

  private static boolean wouldWait(long millis, int nanos) {
    return Guard.watching()
        && millis >= 0
        && nanos >= 0
        && nanos < MILLISECOND
        && !Thread.currentThread().isInterrupted();
  }

  private static long nanos(long millis, int nanos) {
    return Math.min(millis, Integer.MAX_VALUE) * MILLISECOND + nanos;
  }

  private static boolean parkFor(long nanos) {
    if (Threads.areTakingTurns()) {
      Threads.park(nanos);
      return true;
    }
    boolean permit = World.timeline.parkPermit;
    World.timeline.parkPermit = false;
    return permit || pass(nanos);
  }

  static boolean pass(long nanos) {
    boolean isOver = spend(nanos);
    if (!isOver) {
      Guard.refuse(nanos == TestThread.NEVER ? FOR_EVER : TOO_LONG);
    }
    return isOver;
  }

  /** Moves the clock on, if the test may still wait for so long. */
  static boolean spend(long nanos) {
    Timeline timeline = World.timeline;
    if (nanos > ALLOWANCE - timeline.waitedNanos) {
      return false;
    }
    timeline.waitedNanos += nanos;
    timeline.advance(nanos);
    return true;
  }
}
