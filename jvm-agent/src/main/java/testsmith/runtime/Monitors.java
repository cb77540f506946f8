package testsmith.runtime;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;

/** Asks the JVM who holds a monitor, since entering one passes no hook. */
@SuppressWarnings("deprecation") // Java 8 has no other way to a thread's number.
final class Monitors {
  private Monitors() {}

  /** The JVM does not tell for a virtual thread, which is then taken to hold one. */
  static boolean holdsAny() {
    Guard.pause();
    try {
      long[] own = {Thread.currentThread().getId()};
      ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(own, true, false)[0];
      return info == null || info.getLockedMonitors().length > 0;
    } finally {
      Guard.resume();
    }
  }

  /** Whether another thread waits to enter a monitor that the current one holds. */
  static boolean keepsOut(Thread other) {
    if (other.getState() != Thread.State.BLOCKED) {
      return false;
    }
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(other.getId());
    return info != null && info.getLockOwnerId() == Thread.currentThread().getId();
  }
}
