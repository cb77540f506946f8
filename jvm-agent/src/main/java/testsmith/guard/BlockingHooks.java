package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.SECOND;
import static testsmith.guard.Call.Operand.THIS;

import java.util.HashMap;
import java.util.Map;
import testsmith.runtime.Blocking;
import testsmith.runtime.Threads;
import testsmith.runtime.VirtualClock;

/** Where the JDK makes a thread wait. */
final class BlockingHooks {
  private static final String OBJECT = "java/lang/Object";
  private static final String THREAD = "java/lang/Thread";
  private static final String LOCK_SUPPORT = "java/util/concurrent/locks/LockSupport";

  /** The classes of java.util.concurrent that loop until a deadline, or wait natively. */
  private static final String[] WAITERS = {
    "AbstractExecutorService",
    "CompletableFuture",
    "CompletableFuture$Signaller",
    "Exchanger",
    "ForkJoinPool",
    "ForkJoinTask",
    "FutureTask",
    "LinkedTransferQueue",
    "LinkedTransferQueue$DualNode",
    "Phaser$QNode",
    "ScheduledThreadPoolExecutor",
    "ScheduledThreadPoolExecutor$ScheduledFutureTask",
    "SynchronousQueue$TransferQueue",
    "SynchronousQueue$TransferStack",
    "ThreadPerTaskExecutor",
    "locks/AbstractQueuedLongSynchronizer",
    "locks/AbstractQueuedLongSynchronizer$ConditionObject",
    "locks/AbstractQueuedSynchronizer",
    "locks/AbstractQueuedSynchronizer$ConditionObject",
    "locks/StampedLock"
  };

  private BlockingHooks() {}

  static void addTo(HookTable table) {
    table.at(OBJECT, "wait()").skipIf(Blocking.class, "skipsWait", THIS, 0L, 0);
    table.at(OBJECT, "wait(J)?").skipIf(Blocking.class, "skipsWait", THIS, FIRST, 0);
    table.at(OBJECT, "wait(JI)").skipIf(Blocking.class, "skipsWait", THIS, FIRST, SECOND);
    table.at(THREAD, "sleep(J)?").skipIf(Blocking.class, "skipsSleep", FIRST, 0);
    table.at(THREAD, "sleep(JI)").skipIf(Blocking.class, "skipsSleep", FIRST, SECOND);
    table.at(THREAD, "sleep(Ljava/time/Duration;)?").skipIf(Blocking.class, "skipsSleepFor", FIRST);

    table.at(LOCK_SUPPORT, "park").skipIf(Blocking.class, "skipsPark");
    table.at(LOCK_SUPPORT, "parkNanos(J").skipIf(Blocking.class, "skipsParkFor", FIRST);
    table.at(LOCK_SUPPORT, "parkNanos(L").skipIf(Blocking.class, "skipsParkFor", SECOND);
    table.at(LOCK_SUPPORT, "parkUntil(J").skipIf(Blocking.class, "skipsParkUntil", FIRST);
    table.at(LOCK_SUPPORT, "parkUntil(L").skipIf(Blocking.class, "skipsParkUntil", SECOND);
    table.at(LOCK_SUPPORT, "unpark").call(Blocking.class, "unpark", FIRST);

    // A wait that ends at once must also move the clock by which its caller judges the time-out.
    Map<String, Call> calls = new HashMap<>();
    calls.put("java/lang/System.nanoTime()J", Call.to(Blocking.class, "deadlineNanoTime"));
    calls.put(
        "java/lang/System.currentTimeMillis()J", Call.to(VirtualClock.class, "currentTimeMillis"));
    calls.put("wait(J)V", Call.to(Blocking.class, "waitOn"));
    calls.put("sun/misc/Unsafe.park(ZJ)V", Call.to(Blocking.class, "park"));
    calls.put(
        "sun/misc/Unsafe.unpark(Ljava/lang/Object;)V", Call.to(Blocking.class, "unparkDirectly"));
    calls.put("notifyAll()V", Call.to(Threads.class, "notifyEach"));
    Edit virtualTime = Edit.redirect(calls);
    table.at(THREAD, "join").apply(virtualTime);
    table.at("java/lang/ref/ReferenceQueue", "remove remove0?").apply(virtualTime);
    table
        .at(
            "java/io/PipedInputStream java/io/PipedOutputStream java/io/PipedReader"
                + " java/io/PipedWriter",
            "*")
        .apply(virtualTime);
    for (String waiter : WAITERS) {
      table.at("java/util/concurrent/" + waiter, "*").apply(virtualTime);
    }
  }
}
