package testsmith.runtime;

import java.lang.reflect.InvocationTargetException;

/**
 * Swing's event dispatch thread. The real one would outlive the test, so each event gets one of the
 * test's {@link Threads}, which waits for that of the event before.
 */
public final class EventThread {
  private static final Object QUEUE = new Object();

  private EventThread() {}

  @SuppressWarnings("ReferenceEquality")
  public static boolean isCurrent() {
    return Threads.currentPool() == QUEUE;
  }

  /** Whether the event has been taken care of. Swing's own only repaint, and are dropped. */
  public static boolean posts(Runnable event) {
    if (Guard.watching() && !isSwings(event) && Threads.mayStart()) {
      Guard.mark(Marks.POSTS_EVENTS);
      post(event);
    }
    return Guard.armed();
  }

  public static void invokeAndWait(Runnable event)
      throws InterruptedException, InvocationTargetException {
    if (isCurrent()) {
      throw new Error("Cannot call invokeAndWait from the event dispatcher thread");
    }
    Throwable[] thrown = {null};
    if (Threads.mayStart()) {
      post(() -> thrown[0] = attempt(event)).join();
    }
    if (thrown[0] != null) {
      throw new InvocationTargetException(thrown[0]);
    }
  }

  /** Waits for the events that a statement posted, as the written test will. */
  static void awaitPosted() {
    Thread last = (Guard.marks & Marks.POSTS_EVENTS) == 0 ? null : Threads.latestOf(QUEUE);
    if (last != null) {
      attempt(() -> awaitEnd(last));
    }
  }

  private static Thread post(Runnable event) {
    Thread previous = Threads.latestOf(QUEUE);
    Runnable inOrder =
        () -> {
          awaitEnd(previous);
          event.run();
        };
    Thread thread = Threads.launch(inOrder, "AWT-EventQueue-0", QUEUE);
    Threads.offerTurn();
    return thread;
  }

  private static void awaitEnd(Thread thread) {
    try {
      if (thread != null) {
        thread.join();
      }
    } catch (InterruptedException interrupted) {
      Guard.refuse("interrupts a wait for Swing's events");
    }
  }

  private static Throwable attempt(Runnable action) {
    try {
      action.run();
      return null;
    } catch (Throwable thrown) {
      return thrown;
    }
  }

  private static boolean isSwings(Runnable event) {
    return event == null
        || (Callers.isJdk(event.getClass())
            && !event.getClass().getName().startsWith("java.util.concurrent."));
  }
}
