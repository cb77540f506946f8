package testsmith.runtime;

import java.io.File;

/**
 * The separators of the world's {@link Machine}. Where that runs Windows and the real one does not,
 * paths are shown to class path code with backslashes, and the JDK accepts them back in that form.
 */
public final class Separators {
  private Separators() {}

  public static String line() {
    Guard.mark(Marks.MACHINE);
    return World.machine.lineSeparator();
  }

  // These four stand in for the fields of File.

  public static String separator() {
    return isMadeUp() ? World.machine.fileSeparator() : File.separator;
  }

  public static char separatorChar() {
    return separator().charAt(0);
  }

  public static String pathSeparator() {
    return isMadeUp() ? World.machine.pathSeparator() : File.pathSeparator;
  }

  public static char pathSeparatorChar() {
    return pathSeparator().charAt(0);
  }

  /** Filters the text of a path as the JDK returns it. */
  public static String shown(String path) {
    if (!Guard.watching() || path == null || path.indexOf(File.separatorChar) < 0) {
      return path;
    }
    boolean differs = World.machine.fileSeparator().charAt(0) != File.separatorChar;
    if ((differs || Guard.lacks(Marks.MACHINE)) && Callers.isTextForClassPath()) {
      return path.replace(File.separatorChar, separatorChar());
    }
    return path;
  }

  /** Filters the text of a path as a Unix JDK is given it. */
  public static Object accepted(Object path) {
    if (!Guard.watching() || path == null || ((String) path).indexOf('\\') < 0) {
      return path;
    }
    return ((String) path).replace(separatorChar(), '/');
  }

  private static boolean isMadeUp() {
    Guard.mark(Marks.MACHINE);
    return Guard.watching() && !Variables.isReal();
  }
}
