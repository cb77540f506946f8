package testsmith.runtime;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * Thread pools. One that the test made works as it is, on {@link Threads}. A fork-join pool's
 * workers would outlive the test and steal at random, so each of its tasks gets a thread instead.
 */
@SuppressWarnings("ReferenceEquality")
public final class Pools {
  public static final String WORKER_NAME = "ForkJoinPool.commonPool-worker-1";

  /** Recursive tasks fork thousands of times. The later ones run where they are forked. */
  private static final int MAX_FORKED_THREADS = 24;

  private static final List<Object> own = new ArrayList<>();

  private static final List<Runnable> closers = new ArrayList<>();

  private static Method doExec;

  private Pools() {}

  public static void made(Object pool) {
    if (Guard.watching() && !Guard.inInitialiser()) {
      own.add(pool);
    }
  }

  /** Any other pool belongs to later tests too, and would keep its threads or stay shut down. */
  public static void using(Object pool) {
    for (int i = 0; Guard.watching() && i < own.size(); i++) {
      if (own.get(i) == pool) {
        return;
      }
    }
    if (!Guard.inInitialiser()) {
      Guard.refuse("uses a thread pool that outlives the test");
    }
  }

  /** Whether the task has been taken care of. In the search, it runs at once on this thread. */
  public static boolean forks(ForkJoinTask<?> task) {
    if (!Threads.mayStart()) {
      return false;
    }
    if (Schedule.isDefault() || Threads.count() > MAX_FORKED_THREADS) {
      execute(task);
    } else {
      Object pool = Threads.currentPool();
      launch(task, pool instanceof ForkJoinPool ? pool : ForkJoinPool.commonPool());
    }
    return true;
  }

  /** Whether the task has been taken care of. */
  public static boolean submits(ForkJoinPool pool, ForkJoinTask<?> task) {
    if (task == null || !Threads.mayStart()) {
      return false;
    }
    if (pool.isShutdown()) {
      throw new RejectedExecutionException();
    }
    launch(task, pool);
    return true;
  }

  public static ForkJoinTask<?> sameTask(ForkJoinTask<?> task) {
    return task;
  }

  /** Runs before a pool waits for its own workers, of which it has none. */
  public static void awaitTasks(ForkJoinPool pool, long timeout, TimeUnit unit)
      throws InterruptedException {
    while (Threads.areTakingTurns() && Threads.latestOf(pool) != null) {
      if (!outlastsTest(timeout, unit)) {
        Guard.refuse("gives a pool too little time to be sure that its tasks end");
      }
      Threads.latestOf(pool).join();
    }
  }

  public static void closing(ForkJoinPool pool) throws InterruptedException {
    if (pool != ForkJoinPool.commonPool()) {
      awaitTasks(pool, 1, TimeUnit.DAYS);
    }
  }

  /** Whether a future's time-out can be left out, since no test that waits so long is written. */
  public static boolean outlastsTest(long timeout, TimeUnit unit) {
    return Guard.watching() && unit != null && unit.toNanos(timeout) >= Threads.SHORT_NANOS;
  }

  public static CompletableFuture<?> sameFuture(CompletableFuture<?> future) {
    return future;
  }

  /** How many elements of a parallel stream one task takes. The JDK goes by the processors. */
  public static long leafSize(long size) {
    return Math.max(size >> (2 + World.number() % 4), 1);
  }

  public static void closeAfterTest(Runnable closer) {
    closers.add(closer);
  }

  /** Runs the closers, the last first, and then ends the test's threads. */
  static void finish() {
    while (!closers.isEmpty()) {
      closers.remove(closers.size() - 1).run();
    }
    if (Threads.areStarted) {
      Threads.finish();
    }
    own.clear();
  }

  private static void launch(ForkJoinTask<?> task, Object pool) {
    Threads.launch(() -> execute(task), WORKER_NAME, pool);
    Threads.offerTurn();
  }

  /** Every public way to run a task also waits for the tasks that complete it. */
  private static void execute(ForkJoinTask<?> task) {
    try {
      if (doExec == null) {
        doExec = ForkJoinTask.class.getDeclaredMethod("doExec");
        doExec.setAccessible(true);
      }
      doExec.invoke(task);
    } catch (ReflectiveOperationException | RuntimeException unknownJdk) {
      Guard.refuse(Threads.STARTS);
    }
  }
}
