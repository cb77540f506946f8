package testsmith.runtime;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Sleeps, waits and parks. A test has one thread, so nothing can wake it: a short wait passes at
 * once on the virtual clock, and any other is refused.
 *
 * <p>A {@code skips} method returns true if the wait is over. It returns false to let the JDK go
 * on, outside tests and wherever the JDK would throw at once.
 */
public final class Blocking {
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

  public static boolean skipsSleep(long millis, int nanos) {
    return wouldWait(millis, nanos) && pass(nanos(millis, nanos));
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
    return (millis == 0 && nanos == 0) ? refuseForEver() : pass(nanos(millis, nanos));
  }

  public static boolean skipsPark() {
    return wouldWait(0, 0) && (takePermit() || refuseForEver());
  }

  public static boolean skipsParkFor(long nanos) {
    return nanos > 0 && wouldWait(0, 0) && (takePermit() || pass(nanos));
  }

  public static boolean skipsParkUntil(long deadlineMillis) {
    if (!wouldWait(0, 0)) {
      return false;
    }
    long now = VirtualClock.currentTimeMillis();
    return takePermit() || deadlineMillis <= now || pass(nanos(deadlineMillis - now, 0));
  }

  public static void unpark(Thread thread) {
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

  private static boolean takePermit() {
    boolean permit = World.timeline.parkPermit;
    World.timeline.parkPermit = false;
    return permit;
  }

  private static boolean refuseForEver() {
    Guard.refuse("blocks for ever");
    return false;
  }

  private static boolean pass(long nanos) {
    Timeline timeline = World.timeline;
    if (nanos > ALLOWANCE - timeline.waitedNanos) {
      Guard.refuse("waits for more than 20 ms");
      return false;
    }
    timeline.waitedNanos += nanos;
    timeline.elapsedNanos += nanos;
    timeline.deadlineNanos += nanos;
    return true;
  }
}
