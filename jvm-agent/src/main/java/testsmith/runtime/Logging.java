package testsmith.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Keeps logging from costing a test anything, and a test from changing how the project logs.
 *
 * <p>A call into a logging framework is a chore: what it reads of the clock or the machine goes
 * only into a log. Its threads and shutdown hooks are never started, its files go to {@link
 * StandInFiles}, and no event reaches an appender.
 */
public final class Logging {
  private static final String[] PACKAGES = {
    "java.util.logging.",
    "sun.util.logging.",
    "org.slf4j.",
    "ch.qos.logback.",
    "net.logstash.logback.",
    "org.apache.logging.",
    "org.apache.log4j.",
    "org.apache.commons.logging.",
    "org.jboss.logging.",
    "org.jboss.logmanager.",
    "org.tinylog.",
    "com.google.common.flogger."
  };

  /**
   * The classes of diagnostic contexts, such as SLF4J's MDC, that the test has put something in.
   */
  private static final List<String> contexts = new ArrayList<>();

  private Logging() {}

  /** Whether a class belongs to a logging framework. */
  public static boolean holds(String className) {
    for (String prefix : PACKAGES) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the framework's own code is running, and not code of the subject's that it called. */
  public static boolean isAtWork() {
    return Guard.inLoggingChore() && Callers.isLogging();
  }

  /** Whether to skip the appenders, one of which may wait for a thread that was never started. */
  public static boolean dropsEvent() {
    return Guard.armed();
  }

  /** What a class initialiser sets up is part of loading the class, and no test could undo it. */
  public static void changeSetting() {
    if (Guard.watching() && !Guard.isInitialising()) {
      Guard.refuse("changes a logging setting");
    }
  }

  public static void fillContext(String className) {
    if (Guard.watching() && !contexts.contains(className)) {
      contexts.add(className);
    }
  }

  /** Empties the contexts that the test used, and tells whether it had left anything in them. */
  static boolean clearContexts() {
    boolean wasLeft = false;
    for (int i = 0; i < contexts.size(); i++) {
      wasLeft |= clear(contexts.get(i));
    }
    contexts.clear();
    return wasLeft;
  }

  private static boolean clear(String className) {
    boolean isSlf4j = className.startsWith("org.slf4j.");
    boolean hasStack = className.endsWith("ThreadContext");
    try {
      Class<?> context =
          Class.forName(className, true, Thread.currentThread().getContextClassLoader());
      Map<?, ?> values =
          (Map<?, ?>)
              context.getMethod(isSlf4j ? "getCopyOfContextMap" : "getContext").invoke(null);
      boolean wasLeft =
          (values != null && !values.isEmpty())
              || (hasStack && !context.getMethod("getDepth").invoke(null).equals(0));
      context.getMethod(hasStack ? "clearAll" : "clear").invoke(null);
      return wasLeft;
    } catch (ReflectiveOperationException unknownVersion) {
      return true;
    }
  }
}
