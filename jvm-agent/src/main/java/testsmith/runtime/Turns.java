package testsmith.runtime;

import java.util.concurrent.locks.LockSupport;

/**
 * Lets one of a test's threads run at a time. The guards move with the turn, so they, the step
 * counter and the traces need no locks.
 */
final class Turns {
  /** How often a thread that waits for its turn looks for a deadlock. */
  private static final long PATIENCE_NANOS = 3_000_000;

  private static volatile TestThread holder;

  /** A thread that has given up its last turn, and that the JVM may still count as alive. */
  private static Thread ending;

  private Turns() {}

  static TestThread holder() {
    return holder;
  }

  static void startWith(TestThread first) {
    first.hasBegun = true;
    first.hasTurn = true;
    holder = first;
  }

  /** Lets another thread run, and returns when it is this one's turn again. */
  static void switchTo(TestThread next) {
    TestThread current = holder;
    if (next != current) {
      give(next);
      await(current);
    }
  }

  /** Gives up the turn for good, as the last thing that a thread does. */
  static void leaveTo(TestThread next) {
    ending = Thread.currentThread();
    give(next);
  }

  @SuppressWarnings(
      "StaticGuardedByInstance") // The monitor only keeps the wake-up from being lost.
  static void give(TestThread next) {
    TestThread current = holder;
    current.isSwitching = true;
    current.hasTurn = false;
    current.callDepth = Steps.swapDepth(0);
    Guard.moveTo(null);
    Object monitor = next.monitor;
    if (monitor == null) {
      holder = next;
      LockSupport.unpark(next.thread);
      return;
    }
    synchronized (monitor) {
      if (holder == current) {
        holder = next;
        monitor.notifyAll();
      }
    }
  }

  static void await(TestThread own) {
    own.isSwitching = true;
    boolean isInterrupted = Thread.interrupted();
    while (holder != own || ending != null) {
      try {
        pause(own);
      } catch (InterruptedException fromOutside) {
        isInterrupted = true;
      }
      isInterrupted |= Thread.interrupted();
    }
    if (isInterrupted || own.isInterrupted) {
      own.isInterrupted = false;
      own.thread.interrupt();
    }
    own.hasBegun = true;
    own.hasTurn = true;
    own.isSwitching = false;
    Steps.swapDepth(own.callDepth);
    Guard.moveTo(own.thread);
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  private static void pause(TestThread own) throws InterruptedException {
    if (holder == own) {
      if (ending != null) {
        ending.join();
        ending = null;
      }
    } else if (own.monitor != null) {
      // Only a real wait releases the monitor.
      own.monitor.wait();
    } else {
      LockSupport.parkNanos(PATIENCE_NANOS);
      breakDeadlock(own);
    }
  }

  /** Takes the turn from a thread that cannot use it, and has the test refused. */
  private static void breakDeadlock(TestThread own) {
    TestThread blocked = holder;
    if (blocked != own && Monitors.keepsOut(blocked.thread) && holder == blocked) {
      blocked.hasTurn = false;
      holder = own;
      Threads.stopAll("waits while it holds a monitor that another thread needs");
      // The other thread runs on once the monitor is free, until a guard or its next step stops it.
      Steps.useUp();
    }
  }
}
