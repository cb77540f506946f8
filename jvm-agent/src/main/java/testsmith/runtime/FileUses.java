package testsmith.runtime;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What the running test's subject did with files. From this the search learns which files a test
 * should make, and which it should look at afterwards.
 */
public final class FileUses {
  /** The controller reads the ordinal. */
  public enum Way {
    /** It looked for something in the temporary folder that was not there. */
    MISSED,
    LISTED,
    /** It made, wrote, moved or deleted something there. */
    CHANGED,
    /** It was refused a path elsewhere. */
    STRAYED
  }

  /** One use. Its name is relative to the temporary folder, unless the subject strayed. */
  public static final class Use {
    public final Way way;
    public final String name;
    public final int statement = Edges.statement;

    private Use(Way way, String name) {
      this.way = way;
      this.name = name;
    }
  }

  private static final int MAX_USES = 24;
  private static final Pattern UNPORTABLE = Pattern.compile("[<>:\"|?*\\\\\\p{Cntrl}]");
  private static final String[] WORKER_FOLDERS = {
    System.getProperty("user.dir"), System.getProperty("java.io.tmpdir")
  };
  private static final List<Use> uses = new ArrayList<>();

  /** By their lower case: the names that the test has used. */
  private static final Map<String, String> spellings = new HashMap<>();

  private FileUses() {}

  public static List<Use> all() {
    return uses;
  }

  static void clear() {
    if (!uses.isEmpty() || !spellings.isEmpty()) {
      uses.clear();
      spellings.clear();
    }
  }

  static void note(Way way, String path) {
    if (!Guard.watching() || Guard.inInitialiser()) {
      return;
    }
    Guard.pause();
    try {
      String name =
          way == Way.STRAYED ? steady(path) : Folders.nameWithin(TempFolder.ROOT.toString(), path);
      if (name != null && way != Way.STRAYED) {
        checkSpelling(name);
        if (UNPORTABLE.matcher(name).find() || ('/' + name).contains(TempFolder.ROOT.toString())) {
          Guard.reject("uses a name that not every system allows a file");
        }
      }
      if (name != null && isNew(way, name) && (way != Way.MISSED || !new File(path).exists())) {
        uses.add(new Use(way, name));
      }
    } finally {
      Guard.resume();
    }
  }

  /** Two names that differ only in case are one file on Windows and macOS, and two on Linux. */
  static void checkSpelling(String name) {
    for (int end = name.length(); end > 0; end = name.lastIndexOf('/', end - 1)) {
      String part = name.substring(0, end);
      String known = spellings.putIfAbsent(part.toLowerCase(Locale.ROOT), part);
      if (known != null && !known.equals(part)) {
        Guard.reject("uses names of files that differ only in case");
      }
    }
  }

  /** A path without the worker's own folders, whose names must not steer the search. */
  private static String steady(String path) {
    for (String folder : WORKER_FOLDERS) {
      String name = Folders.nameWithin(folder, path);
      if (name != null) {
        return name;
      }
    }
    return path;
  }

  private static boolean isNew(Way way, String name) {
    for (Use use : uses) {
      if (use.way == way && use.statement == Edges.statement && use.name.equals(name)) {
        return false;
      }
    }
    return uses.size() < MAX_USES;
  }
}
