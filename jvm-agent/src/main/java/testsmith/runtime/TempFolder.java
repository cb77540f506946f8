package testsmith.runtime;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Locale;
import java.util.regex.Pattern;

/** The folder that stands in for JUnit's temporary one, empty at the start of every test. */
public final class TempFolder {
  /** Names that mean the same on every file system, whatever its rules for letter case. */
  private static final Pattern PORTABLE =
      Pattern.compile("(?!(con|prn|aux|nul|com\\d|lpt\\d)\\b)[a-z0-9_][a-z0-9_.-]{0,60}(?<!\\.)");

  static final Path ROOT = Paths.get(System.getProperty("java.io.tmpdir"), "junit");
  private static boolean used;

  private TempFolder() {}

  static Path root() throws IOException {
    used = true;
    // JUnit makes its folder before the test starts, so that is no action of the test's.
    Guard.pause();
    try {
      if (!ROOT.toFile().isDirectory()) {
        Files.createDirectories(ROOT);
      }
    } finally {
      Guard.resume();
    }
    return ROOT;
  }

  static String name(String name) {
    if (name == null || !PORTABLE.matcher(name).matches()) {
      throw new Unwritable("not a portable file name");
    }
    return name;
  }

  /** A path in the folder. Its name may have capitals and several parts, as the subject's do. */
  static Path resolve(String name) throws IOException {
    for (String part : String.valueOf(name).split("/", -1)) {
      name(name == null ? null : part.replaceFirst("^\\.", "").toLowerCase(Locale.ROOT));
    }
    FileUses.checkSpelling(name);
    return root().resolve(name);
  }

  /** Empties the JVM's temporary folder, if the test touched it. */
  public static void clear(boolean touched) {
    FileUses.clear();
    if (used || touched) {
      used = false;
      empty(ROOT.toFile().getParentFile());
    }
  }

  private static void empty(File folder) {
    File[] children = folder.listFiles();
    for (int i = 0; children != null && i < children.length; i++) {
      // Making and removing a folder is slow, so the root stays.
      if (children[i].equals(ROOT.toFile()) && children[i].isDirectory()) {
        empty(children[i]);
      } else if (!children[i].delete() && !Files.isSymbolicLink(children[i].toPath())) {
        empty(children[i]);
        children[i].delete();
      }
    }
  }
}
