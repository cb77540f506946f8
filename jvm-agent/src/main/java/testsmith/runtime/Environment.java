package testsmith.runtime;

import java.awt.GraphicsEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Enumeration;
import java.util.Objects;

/**
 * Facts about the process, as class path code asks for them. They are answered at the call site,
 * because the JDK reads the same facts whenever one of its caches is cold.
 */
public final class Environment {
  private Environment() {}

  /** For a fact that is the same in every world, and may yet differ where a written test runs. */
  public static void mark() {
    Guard.mark(Marks.ENVIRONMENT);
  }

  public static int availableProcessors(Runtime runtime) {
    return isMadeUp(runtime) ? World.machine.processors() : runtime.availableProcessors();
  }

  public static long maxMemory(Runtime runtime) {
    return isMadeUp(runtime) ? World.machine.memory() : runtime.maxMemory();
  }

  // The real figures of these two change while a test runs, which no world imitates.

  public static long totalMemory(Runtime runtime) {
    mark();
    return isMadeUp(runtime) ? World.machine.memory() / 4 : runtime.totalMemory();
  }

  public static long freeMemory(Runtime runtime) {
    mark();
    return isMadeUp(runtime) ? World.machine.memory() / 8 : runtime.freeMemory();
  }

  /**
   * Where a written test runs, this loader usually has the class path, which the worker's own
   * lacks. Some runners keep it empty too, so nothing may rely on it.
   */
  public static ClassLoader getSystemClassLoader() {
    mark();
    ClassLoader subjects = Thread.currentThread().getContextClassLoader();
    return subjects != null ? subjects : ClassLoader.getSystemClassLoader();
  }

  public static URL getSystemResource(String name) {
    return getSystemClassLoader().getResource(name);
  }

  public static Enumeration<URL> getSystemResources(String name) throws IOException {
    return getSystemClassLoader().getResources(name);
  }

  public static InputStream getSystemResourceAsStream(String name) {
    return getSystemClassLoader().getResourceAsStream(name);
  }

  /** The worker has no display, but every other made-up machine claims to have one. */
  public static boolean isHeadless() {
    return isMadeUp(World.machine)
        ? World.machine.number % 2 == 0
        : GraphicsEnvironment.isHeadless();
  }

  public static String getName(Thread thread) {
    String name = thread.getName();
    if (thread == Thread.currentThread() && Settings.isNameUnchanged(name) && isMadeUp(thread)) {
      return World.machine.threadName();
    }
    // A name that nobody chose counts the threads that came before.
    if (name.startsWith("Thread-") || name.startsWith("pool-") || name.equals(Pools.WORKER_NAME)) {
      mark();
    }
    return name;
  }

  public static long getId(Thread thread) {
    if (thread == Thread.currentThread() && !Threads.isOnOther() && isMadeUp(thread)) {
      return 1 + 17L * World.machine.number;
    }
    mark();
    return thread.getId();
  }

  public static long threadId(Thread thread) {
    return getId(thread);
  }

  private static boolean isMadeUp(Object receiver) {
    Objects.requireNonNull(receiver);
    Guard.mark(Marks.MACHINE);
    return Guard.watching();
  }
}
