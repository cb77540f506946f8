package testsmith.runtime;

import java.util.HashMap;
import java.util.Map;

/** Answers questions about the stack. That takes microseconds, so hooks ask last. */
final class Callers {
  private static final String INITIALISER = "<clinit>";
  private static final ClassLoader PLATFORM = ClassLoader.getSystemClassLoader().getParent();
  private static final Map<String, Boolean> jdkClasses = new HashMap<>();

  private Callers() {}

  /** Whether a JDK class's own initialiser is at work. An error there would break it for good. */
  static boolean isJdkInitialising() {
    for (StackTraceElement frame : stack()) {
      if (!isJdk(frame.getClassName())) {
        return false;
      }
      if (frame.getMethodName().equals(INITIALISER)) {
        return true;
      }
    }
    return false;
  }

  /** The innermost class being initialised, or null. */
  static String initialisingClass() {
    for (StackTraceElement frame : stack()) {
      if (frame.getMethodName().equals(INITIALISER)) {
        return frame.getClassName();
      }
    }
    return null;
  }

  /** Whether the JDK called the hook from within a method whose name starts like this. */
  static boolean isWithinJdkMethod(String prefix) {
    for (StackTraceElement frame : stack()) {
      if (!isJdk(frame.getClassName())) {
        return false;
      }
      if (frame.getMethodName().startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Whether only collections, streams and string building stand between the hook and the test. */
  static boolean reachesTestDirectly() {
    for (StackTraceElement frame : stack()) {
      String name = frame.getClassName();
      if (!isJdk(name)) {
        return true;
      }
      if (!handsResultsOn(name)) {
        return false;
      }
    }
    return true;
  }

  /** Whether the nearest code outside the JDK's core is a logging framework's. */
  static boolean isLogging() {
    for (StackTraceElement frame : stack()) {
      if (Logging.holds(frame.getClassName())) {
        return true;
      }
      if (!isJdk(frame.getClassName())) {
        return false;
      }
    }
    return false;
  }

  /**
   * Whether the hooked method's text goes to class path code, at most by way of building a string.
   * Text that the JDK asks for may be on its way to the operating system.
   */
  static boolean isTextForClassPath() {
    StackTraceElement[] stack = stack();
    int at = 0;
    while (stack[at].getClassName().startsWith("testsmith.runtime.")) {
      at++;
    }
    for (at++; at < stack.length; at++) {
      String name = stack[at].getClassName();
      boolean buildsText =
          name.startsWith("java.lang.String")
              || name.startsWith("java.lang.AbstractStringBuilder")
              || name.startsWith("java.util.Formatter")
              || name.startsWith("java.util.stream.")
              || stack[at].getMethodName().equals("toString");
      if (!isJdk(name) || !buildsText) {
        return !isJdk(name);
      }
    }
    return false;
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == PLATFORM;
  }

  private static boolean handsResultsOn(String name) {
    String home = name.substring(0, name.lastIndexOf('.') + 1);
    switch (home) {
      case "java.util.":
        return !name.startsWith("java.util.ResourceBundle")
            && !name.startsWith("java.util.ServiceLoader");
      case "java.lang.":
        return !name.startsWith("java.lang.Class") && !name.startsWith("java.lang.Module");
      case "java.util.concurrent.":
      case "java.util.function.":
      case "java.util.stream.":
      case "java.io.":
      case "java.text.":
      case "testsmith.runtime.":
        return true;
      default:
        return isReflection(name) || name.equals("java.lang.reflect.Method");
    }
  }

  private static boolean isReflection(String name) {
    return name.startsWith("sun.reflect.") || name.startsWith("jdk.internal.reflect.");
  }

  // A prefix would not do: many libraries live in javax and com.sun.
  private static boolean isJdk(String name) {
    if (name.startsWith("java.") || isReflection(name)) {
      return true;
    }
    Boolean known = jdkClasses.get(name);
    if (known == null) {
      known = platformHas(name);
      jdkClasses.put(name, known);
    }
    return known;
  }

  private static boolean platformHas(String name) {
    Guard.pause();
    try {
      return isJdk(Class.forName(name, false, PLATFORM));
    } catch (ClassNotFoundException | LinkageError absent) {
      return false;
    } finally {
      Guard.resume();
    }
  }

  private static StackTraceElement[] stack() {
    Guard.pause();
    try {
      return new Throwable().getStackTrace();
    } finally {
      Guard.resume();
    }
  }
}
