package testsmith.runtime;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Says where a path lies, from its text alone: in the temporary folder, or somewhere readable. */
final class Folders {
  private static final boolean WINDOWS = File.separatorChar == '\\';
  private static final Set<String> temporary = new HashSet<>();
  private static final Set<String> owned = new HashSet<>();
  private static final Set<String> readable = new HashSet<>();

  static {
    add(temporary, System.getProperty("java.io.tmpdir"));
    File home = new File(System.getProperty("java.home"));
    add(readable, home.getName().equals("jre") ? home.getParent() : home.getPath());
    allowReading(
        Arrays.asList(System.getProperty("java.class.path", "").split(File.pathSeparator)));
  }

  private Folders() {}

  static void allowReading(List<String> entries) {
    for (String entry : entries) {
      if (!entry.isEmpty()) {
        add(readable, entry);
      }
    }
  }

  private static boolean isTemporary(String path) {
    return isUnder(temporary, path);
  }

  /**
   * Whether a path is the test's own. Where a written test runs, the temporary folder is shared, so
   * the test owns only JUnit's folder in it and what the JDK names and makes for it there. Nothing
   * else is ever in a worker's temporary folder, so whatever exists there is one of those.
   */
  static boolean isOwn(String path) {
    String top = normalise(path);
    while (top.lastIndexOf('/') > 0
        && !temporary.contains(top.substring(0, top.lastIndexOf('/')))) {
      top = top.substring(0, top.lastIndexOf('/'));
    }
    if (!isTemporary(top) || temporary.contains(top)) {
      return false;
    }
    // Remembered, since a test may delete its file and then use the name again.
    if (!owned.contains(top)
        && (exists(top) || (top.equals(normalise(path)) && isMakingTemporaryFile()))) {
      owned.add(top);
    }
    return owned.contains(top);
  }

  private static boolean exists(String path) {
    Guard.pause();
    try {
      return new File(path).exists();
    } finally {
      Guard.resume();
    }
  }

  private static boolean isMakingTemporaryFile() {
    return Callers.isWithinJdkMethod("createTempFile")
        || Callers.isWithinJdkMethod("createTempDirectory");
  }

  static boolean isTemporaryRoot(String path) {
    return temporary.contains(normalise(path));
  }

  /** The rest of a path below a folder, with slashes. Null if it lies elsewhere. */
  static String nameWithin(String folder, String path) {
    String outer = normalise(folder) + '/';
    String inner = normalise(path) + '/';
    if (!inner.startsWith(outer)) {
      return null;
    }
    // On Windows the normal form is in lower case, so the name is taken from the path if it can be.
    String name = inner.substring(outer.length(), Math.max(inner.length() - 1, outer.length()));
    String spelled = path.substring(Math.max(path.length() - name.length(), 0)).replace('\\', '/');
    return spelled.equalsIgnoreCase(name) ? spelled : name;
  }

  static boolean isReadable(String path) {
    return isUnder(readable, path);
  }

  static boolean isAbsolute(String path) {
    return WINDOWS ? new File(path).isAbsolute() : path.startsWith("/");
  }

  // Both spellings are in use where a folder is reached by a link, as macOS's temporary one is.
  private static void add(Set<String> roots, String path) {
    File file = new File(path);
    roots.add(normalise(file.getAbsolutePath()));
    try {
      roots.add(normalise(file.getCanonicalPath()));
    } catch (IOException unresolvable) {
      // Then nothing can reach it by another name either.
    }
  }

  private static boolean isUnder(Set<String> roots, String path) {
    String normal = normalise(path);
    for (int end = normal.length(); end > 0; end = normal.lastIndexOf('/', end - 1)) {
      if (roots.contains(normal.substring(0, end))) {
        return true;
      }
    }
    return false;
  }

  /** The path without dots or repeated separators, or the empty string if it is relative. */
  private static String normalise(String path) {
    if (!isAbsolute(path)) {
      return "";
    }
    String text = WINDOWS ? path.replace('\\', '/').toLowerCase(Locale.ROOT) : path;
    List<String> names = new ArrayList<>();
    for (String name : text.split("/", -1)) {
      if (name.equals("..")) {
        if (!names.isEmpty()) {
          names.remove(names.size() - 1);
        }
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }
}
