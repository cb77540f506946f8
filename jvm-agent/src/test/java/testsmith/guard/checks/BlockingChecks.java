package testsmith.guard.checks;

import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.inWorld;
import static testsmith.guard.checks.Check.marks;
import static testsmith.guard.checks.Check.recorded;
import static testsmith.guard.checks.Check.refused;
import static testsmith.guard.checks.Check.use;

import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;

/** Sleeps, waits and parks. */
@SuppressWarnings("WaitNotInLoop")
public final class BlockingChecks {
  private static final String FOR_EVER = "blocks for ever";
  private static final String TOO_LONG = "waits for more than 20 ms";
  private static final TimeUnit MS = TimeUnit.MILLISECONDS;
  private static final Object MONITOR = new Object();

  private BlockingChecks() {}

  public static void run() throws Exception {
    refused("wait", FOR_EVER, () -> holding(MONITOR::wait));
    refused("wait(0)", FOR_EVER, () -> holding(() -> MONITOR.wait(0)));
    refused("park", FOR_EVER, LockSupport::park);
    refused("join", FOR_EVER, () -> Thread.currentThread().join());
    refused("a semaphore", FOR_EVER, () -> new Semaphore(0).acquireUninterruptibly());
    // The queue then releases a lock that it has not got back, which hides the refusal.
    recorded(
        "a queue",
        FOR_EVER,
        () -> expect(IllegalMonitorStateException.class, new LinkedBlockingQueue<>()::take));
    refused("a future", FOR_EVER, () -> new CompletableFuture<>().join());
    refused("a task", FOR_EVER, () -> ForkJoinTask.adapt(() -> {}).get());
    refused("an exchanger", FOR_EVER, () -> new Exchanger<>().exchange(1));
    refused(
        "a stamped lock",
        FOR_EVER,
        () -> {
          StampedLock lock = new StampedLock();
          use(lock.writeLock() + lock.writeLock());
        });
    refused("a long sleep", TOO_LONG, () -> Thread.sleep(Long.MAX_VALUE));
    refused("a long TimeUnit", TOO_LONG, () -> TimeUnit.DAYS.sleep(1));
    refused("a long latch", TOO_LONG, () -> use(new CountDownLatch(1).await(1, TimeUnit.DAYS)));
    refused(
        "an empty pipe", TOO_LONG, () -> use(new PipedInputStream(new PipedOutputStream()).read()));
    refused(
        "sleeps that add up",
        TOO_LONG,
        () -> {
          Thread.sleep(15);
          Thread.sleep(15);
        });

    marks("a short sleep", 0, () -> Thread.sleep(20));
    marks("a short wait", 0, () -> holding(() -> MONITOR.wait(20)));
    marks("a short latch", 0, () -> use(new CountDownLatch(1).await(20, MS)));
    marks("a short poll", 0, () -> use(new LinkedBlockingQueue<>().poll(15, MS)));
    marks("a short hand-over", 0, () -> use(new SynchronousQueue<>().poll(15, MS)));
    recorded(
        "a short transfer: nothing", null, () -> use(new LinkedTransferQueue<>().poll(15, MS)));
    marks(
        "a short future",
        0,
        () -> expect(TimeoutException.class, () -> new CompletableFuture<>().get(15, MS)));
    marks(
        "a short task",
        0,
        () -> expect(TimeoutException.class, () -> new FutureTask<>(() -> 1).get(15, MS)));
    marks(
        "a park with a permit",
        0,
        () -> {
          LockSupport.unpark(Thread.currentThread());
          LockSupport.park();
        });
    marks(
        "a wait without the lock",
        0,
        () -> expect(IllegalMonitorStateException.class, MONITOR::wait));
    marks(
        "a negative sleep",
        0,
        () -> expect(IllegalArgumentException.class, () -> Thread.sleep(-1)));
    marks(
        "an interrupted sleep",
        0,
        () -> {
          Thread.currentThread().interrupt();
          expect(InterruptedException.class, () -> Thread.sleep(Long.MAX_VALUE));
        });
    equal(
        "a sleep moves the clock",
        11L,
        inWorld(
            0,
            () -> {
              long start = System.currentTimeMillis();
              Thread.sleep(10);
              return System.currentTimeMillis() - start;
            }));
  }

  private static void holding(Check.Action action) throws Exception {
    synchronized (MONITOR) {
      action.run();
    }
  }

  private static void expect(Class<?> type, Check.Action action) throws Exception {
    try {
      action.run();
    } catch (Exception e) {
      if (type.isInstance(e)) {
        return;
      }
      throw e;
    }
    throw new AssertionError("no " + type);
  }
}
