package testsmith.runtime;

/** The test's own thread, or one that it started. See {@link Threads}. */
final class TestThread {
  static final long NEVER = Long.MAX_VALUE;

  final Thread thread;

  /** Its place in the order of starting. The test's own thread has 0. */
  final int number;

  /** The fork-join pool or the event queue whose task it runs, or null. */
  Object pool;

  /** The call that started it returned without waiting for anything. */
  boolean isDetached;

  boolean hasBegun;
  boolean hasEnded;

  /** It is the one that runs. This changes under it only to break a deadlock. */
  volatile boolean hasTurn;

  /** It is waiting for its turn, and the hooks that this passes through must let it. */
  boolean isSwitching;

  /** The time until which it cannot run, unless another thread wakes it. */
  long waitsUntil = Long.MIN_VALUE;

  /** The object in whose {@code wait} it is, or null. */
  Object monitor;

  boolean isParked;
  boolean hasPermit;

  /** An interrupt that it gets with its next turn. */
  boolean isInterrupted;

  int callDepth;
  int shortWaits;
  int timesStopped;

  TestThread(Thread thread, int number) {
    this.thread = thread;
    this.number = number;
  }

  boolean isWaiting() {
    return waitsUntil > World.timeline.deadlineNanos;
  }

  void wake() {
    waitsUntil = Long.MIN_VALUE;
  }
}
