package testsmith.guard.checks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.inWorld;
import static testsmith.guard.checks.Check.recorded;
import static testsmith.guard.checks.Check.refused;
import static testsmith.guard.checks.Check.use;

import java.io.File;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.Timer;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.swing.JButton;
import javax.swing.JFrame;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;
import testsmith.runtime.Guard;
import testsmith.runtime.Marks;
import testsmith.runtime.Steps;

/** Threads, pools and Swing's events. */
@SuppressWarnings({"FutureReturnValueIgnored", "ThreadPriorityCheck"})
public final class ThreadChecks {
  private static final String LEAVES = "leaves a thread running";
  private static final int WORLDS = 12;

  private ThreadChecks() {}

  public static void run() throws Exception {
    // A worker that is idle from before must get no task either.
    ForkJoinPool.commonPool().submit(() -> {}).join();
    joined();
    pools();
    schedules();
    leftRunning();
    guarded();
    swing();
  }

  private static void joined() throws Exception {
    gives("a joined thread", "[7]", () -> onThread(() -> 7));
    gives(
        "futures",
        "[3]",
        () ->
            CompletableFuture.supplyAsync(() -> 1)
                .thenCombineAsync(CompletableFuture.supplyAsync(() -> 2), Integer::sum)
                .get(5, SECONDS));
    gives("a parallel stream", "[4950]", () -> IntStream.range(0, 100).parallel().sum());
    gives("recursive tasks", "[144]", () -> new ForkJoinPool(3).invoke(new Fibonacci(12)));
    gives(
        "a barrier",
        "[met]",
        () -> {
          CyclicBarrier barrier = new CyclicBarrier(2);
          Future<Integer> other = started(barrier::await);
          return barrier.await() + other.get() == 1 ? "met" : "missed";
        });
    gives(
        "a hand-over",
        "[parcel]",
        () -> {
          BlockingQueue<String> queue = new SynchronousQueue<>();
          Future<String> taken = started(queue::take);
          queue.put("parcel");
          return taken.get();
        });
    gives(
        "wait and notify",
        "[[ready]]",
        () -> {
          List<String> box = new ArrayList<>();
          started(
              () -> {
                synchronized (box) {
                  box.add("ready");
                  box.notifyAll();
                  return null;
                }
              });
          synchronized (box) {
            while (box.isEmpty()) {
              box.wait();
            }
            return box;
          }
        });
    gives(
        "an interrupt",
        "[false]",
        () -> {
          Thread waiter = new Thread(new FutureTask<>(new SynchronousQueue<>()::take));
          waiter.start();
          waiter.interrupt();
          waiter.join();
          return waiter.isAlive();
        });
    gives(
        "polling",
        "[true]",
        () -> {
          Future<Integer> task = started(() -> 1);
          while (!task.isDone()) {
            Thread.yield();
          }
          return true;
        });
    if (Check.JDK >= 9) {
      gives(
          "a future with a long time-out",
          "[1]",
          () -> {
            CompletableFuture<Integer> future = CompletableFuture.supplyAsync(() -> 1);
            CompletableFuture.class
                .getMethod("orTimeout", long.class, TimeUnit.class)
                .invoke(future, 5, SECONDS);
            return future.join();
          });
    }
  }

  private static void pools() throws Exception {
    gives("a fixed pool", "[6]", () -> sum(Executors.newFixedThreadPool(2)));
    gives("a cached pool", "[6]", () -> sum(Executors.newCachedThreadPool()));
    gives("a single thread", "[6]", () -> sum(Executors.newSingleThreadExecutor()));
    gives("a work-stealing pool", "[6]", () -> sum(Executors.newWorkStealingPool()));
    gives(
        "a short delay",
        "[1]",
        () -> {
          ScheduledExecutorService pool = Executors.newScheduledThreadPool(1);
          try {
            return pool.schedule(() -> 1, 5, MILLISECONDS).get();
          } finally {
            pool.shutdown();
          }
        });
    if (Check.JDK >= 21) {
      gives(
          "virtual threads",
          "[6]",
          () ->
              sum(
                  (ExecutorService)
                      Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)));
    }
  }

  private static void schedules() throws Exception {
    gives(
        "the order of two tasks varies",
        "[[a, b], [b, a]]",
        () -> {
          List<String> order = Collections.synchronizedList(new ArrayList<>());
          Future<Boolean> first = started(() -> order.add("a"));
          Future<Boolean> second = started(() -> order.add("b"));
          use(first.get() && second.get());
          return order;
        });
    gives(
        "a sleep does not wait for a task",
        "[false, true]",
        () -> {
          Future<Integer> task = started(() -> 1);
          Thread.sleep(10);
          boolean wasDone = task.isDone();
          task.get();
          return wasDone;
        });
    gives(
        "a short time-out may run out",
        "[false, true]",
        () -> {
          CountDownLatch latch = new CountDownLatch(1);
          new Thread(latch::countDown).start();
          boolean wasInTime = latch.await(10, MILLISECONDS);
          latch.await();
          return wasInTime;
        });
    Callable<Object> race =
        () -> {
          List<Integer> order = Collections.synchronizedList(new ArrayList<>());
          IntStream.range(0, 20).parallel().forEach(order::add);
          return order;
        };
    equal("a schedule replays", inWorld(9, race), inWorld(9, race));
  }

  @SuppressWarnings("JdkObsolete") // The buffer is wanted for its monitor.
  private static void leftRunning() {
    AtomicBoolean ran = new AtomicBoolean();
    Thread thread = new Thread(() -> ran.set(true));
    recorded("a thread that is not joined", LEAVES, thread::start);
    equal("it has ended", false, thread.isAlive());
    recorded("a future", LEAVES, () -> CompletableFuture.runAsync(() -> ran.set(true)));
    equal("neither ran", false, ran.get());
    recorded("an idle pool", LEAVES, () -> Executors.newFixedThreadPool(1).submit(() -> 1).get());
    recorded(
        "a thread that catches every error",
        LEAVES,
        () -> {
          CountDownLatch begun = new CountDownLatch(1);
          started(
              () -> {
                begun.countDown();
                while (true) {
                  try {
                    Thread.sleep(1000);
                  } catch (Throwable ignored) {
                    // It goes on regardless.
                  }
                }
              });
          begun.await();
        });
    refused("a timer", "starts a thread", () -> new Timer().cancel());
    ExecutorService shared = Executors.newFixedThreadPool(1);
    refused("a shared pool", "uses a thread pool that outlives the test", shared::shutdown);
    refused("a deadlock", "blocks for ever", () -> onThread(new SynchronousQueue<>()::take));
    refused(
        "a wait inside a monitor",
        "waits while it holds a monitor that another thread needs",
        () -> {
          StringBuffer text = new StringBuffer();
          synchronized (text) {
            started(() -> text.append("x")).get();
          }
        });
    // Breaking the deadlock used up the steps.
    Steps.start(Integer.MAX_VALUE);
  }

  private static void guarded() {
    File file = new File("written");
    Callable<Object> write = () -> new FileOutputStream(file);
    refused(
        "a write on a thread", "writes a file outside its temporary folder", () -> onThread(write));
    refused(
        "a write in a pool",
        "writes a file outside its temporary folder",
        () -> ForkJoinPool.commonPool().submit(write).get());
    equal("nothing was written", false, file.exists());
  }

  private static void swing() throws Exception {
    gives(
        "events run in order",
        "[[true, typed]]",
        () -> {
          List<Object> seen = new ArrayList<>();
          JTextField field = new JTextField();
          JButton button = new JButton();
          button.addActionListener(event -> field.setText("typed"));
          SwingUtilities.invokeLater(() -> seen.add(SwingUtilities.isEventDispatchThread()));
          SwingUtilities.invokeLater(button::doClick);
          SwingUtilities.invokeAndWait(() -> seen.add(field.getText()));
          return seen;
        });
    recorded("an event that is not awaited", LEAVES, () -> SwingUtilities.invokeLater(() -> {}));
    refused("a window", "uses the desktop", JFrame::new);
  }

  /** Checks the set of the results in all worlds, in none of which anything may be refused. */
  private static void gives(String name, String expected, Callable<Object> work) throws Exception {
    Set<String> results = new TreeSet<>();
    for (int world = 0; world < WORLDS; world++) {
      Object result = inWorld(world, work);
      boolean isMarked = (Guard.marks & Marks.SCHEDULE) != 0;
      results.add(Guard.refusal() != null ? Guard.refusal() : isMarked ? "" + result : "unmarked");
    }
    equal(name, expected, results.toString());
  }

  private static <T> Future<T> started(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }

  private static Object onThread(Callable<Object> work) throws Exception {
    FutureTask<Object> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.start();
    thread.join();
    return task.get();
  }

  private static int sum(ExecutorService pool) throws Exception {
    AtomicInteger sum = new AtomicInteger();
    Callable<Integer> one = sum::incrementAndGet;
    pool.submit(one).get();
    pool.invokeAll(Arrays.asList(one, one, one));
    pool.invokeAny(Collections.singleton(one));
    pool.execute(sum::incrementAndGet);
    pool.shutdown();
    return pool.awaitTermination(1, SECONDS) ? sum.get() : -1;
  }

  private static final class Fibonacci extends RecursiveTask<Integer> {
    private static final long serialVersionUID = 1L;
    private final int place;

    Fibonacci(int place) {
      this.place = place;
    }

    @Override
    protected Integer compute() {
      if (place < 2) {
        return place;
      }
      Fibonacci other = new Fibonacci(place - 1);
      other.fork();
      return new Fibonacci(place - 2).compute() + other.join();
    }
  }
}
