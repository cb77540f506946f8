package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.SECOND;
import static testsmith.guard.Call.Operand.THIRD;
import static testsmith.guard.Call.Operand.THIS;

import testsmith.runtime.Pools;
import testsmith.runtime.Threads;

/** Where the JDK starts, interrupts or ends a thread, or hands a task to a pool. */
final class ThreadHooks {
  private static final String THREAD = "java/lang/Thread";
  private static final String POOL = "java/util/concurrent/ThreadPoolExecutor";
  private static final String FORK_JOIN = "java/util/concurrent/ForkJoinPool";
  private static final String FUTURE = "java/util/concurrent/CompletableFuture";

  private ThreadHooks() {}

  static void addTo(HookTable table) {
    table
        .at(THREAD, "start")
        .apply(
            Edit.bracket(
                Call.to(Threads.class, "starting", THIS), Call.to(Threads.class, "started")));
    table
        .at(THREAD + " java/lang/ThreadBuilders$BoundVirtualThread", "run()")
        .call(Threads.class, "running");
    table.at(THREAD, "exit()").filter(Threads.class, "exiting");
    table.at(THREAD, "interrupt()").skipIf(Threads.class, "defersInterrupt", THIS);
    table.at(THREAD, "dispatchUncaughtException").skipIf(Threads.class, "isStopped");
    table.at(THREAD, "stop? suspend?").refuse("stops a thread");
    table
        .at("jdk/internal/vm/ContinuationSupport", "isSupported")
        .filter(Threads.class, "hasContinuations");
    table.at("java/lang/VirtualThread", "start").refuse(Threads.STARTS);
    addPools(table);
    addForkJoin(table);
  }

  private static void addPools(HookTable table) {
    table.at(POOL, "<init>").filter(Pools.class, "made", THIS);
    table.at(POOL, "execute shutdown shutdownNow").call(Pools.class, "using", THIS);
    table
        .at("java/util/concurrent/ScheduledThreadPoolExecutor", "delayedExecute")
        .call(Pools.class, "using", THIS);
    String perTask = " java/util/concurrent/ThreadPerTaskExecutor";
    table
        .at(POOL + " " + FUTURE + "$ThreadPerTaskExecutor" + perTask, "execute submit?")
        .filter(Threads.class, "offerTurn");
    Call same = Call.to(Pools.class, "sameFuture", THIS);
    table
        .at(FUTURE, "orTimeout?")
        .apply(Edit.shortCut(Call.to(Pools.class, "outlastsTest", FIRST, SECOND), same));
    table
        .at(FUTURE, "completeOnTimeout?")
        .apply(Edit.shortCut(Call.to(Pools.class, "outlastsTest", SECOND, THIRD), same));
  }

  private static void addForkJoin(HookTable table) {
    table
        .at("java/util/concurrent/ForkJoinTask", "fork")
        .apply(
            Edit.shortCut(
                Call.to(Pools.class, "forks", THIS), Call.to(Pools.class, "sameTask", THIS)));
    table.at(FORK_JOIN, "externalPush?").skipIf(Pools.class, "submits", THIS, FIRST);
    table
        .at(FORK_JOIN, "poolSubmit?")
        .apply(
            Edit.shortCut(
                Call.to(Pools.class, "submits", THIS, SECOND),
                Call.to(Pools.class, "sameTask", SECOND)));
    table
        .at(FORK_JOIN, "awaitTermination awaitQuiescence(J")
        .call(Pools.class, "awaitTasks", THIS, FIRST, SECOND);
    table.at(FORK_JOIN, "close?").call(Pools.class, "closing", THIS);
    table
        .at("java/util/stream/AbstractTask", "suggestTargetSize")
        .replace(Pools.class, "leafSize", FIRST);
    // A task that comes by any other route would reach a worker that no guard watches.
    table.at(FORK_JOIN + "$WorkQueue", "push lockedPush?").refuse(Threads.STARTS);
    table.at(FORK_JOIN, "scheduleDelayedTask?").refuse(Threads.STARTS);
  }
}
