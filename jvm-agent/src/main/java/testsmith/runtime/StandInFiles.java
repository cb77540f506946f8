package testsmith.runtime;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * Swaps a path of the user's for one in the worker's scratch folder, where refusing it would cost a
 * class all its tests.
 *
 * <p>A static initialiser that looks for a file finds nothing on one machine, a file on the next
 * and a folder on the third. A logging framework gets a private copy of the file system, which
 * starts empty. {@link FileAccess} then judges the path that was swapped in.
 */
public final class StandInFiles {
  private static final File SCRATCH = new File(System.getProperty("testsmith.scratch"));
  private static final File ABSENT = new File(SCRATCH, "made-up/absent/absent");
  private static final File FOLDER = new File(SCRATCH, "made-up/folder");
  private static final File FILE = new File(FOLDER, "made-up.txt");
  private static final File LOGS = new File(SCRATCH, "logs");

  private StandInFiles() {}

  /** Takes a string, a {@code File} or a {@code Path}, and gives the same kind of object. */
  public static Object swap(Object path) {
    if (!Guard.armed() || path == null) {
      return path;
    }
    File standIn = standInFor(FileAccess.text(path));
    if (standIn == null) {
      return path;
    }
    Guard.pause();
    try {
      return path instanceof Path
          ? standIn.toPath()
          : path instanceof File ? standIn : standIn.getPath();
    } finally {
      Guard.resume();
    }
  }

  /** The same for a {@code File} with the path that native code would read from it. */
  public static Object swapFile(Object file, String path) {
    File standIn = Guard.armed() ? standInFor(path) : null;
    return standIn == null ? file : standIn;
  }

  static boolean isLog(String path) {
    return path.startsWith(LOGS.getPath()) && !path.contains("..");
  }

  private static File standInFor(String path) {
    boolean isLogging = Guard.inLoggingChore();
    if (!(isLogging || Guard.watching())
        || Folders.isReadable(path)
        || Folders.isTemporaryRoot(path)
        || Folders.isOwn(path)) {
      return null;
    }
    boolean isSwapped = isLogging ? Logging.isAtWork() : Guard.isInitialising();
    if (!isSwapped) {
      return null;
    }
    if (!isLogging) {
      Questions.note();
    }
    Guard.pause();
    try {
      return isLogging ? amongLogs(path) : forInitialiser(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Guard.resume();
    }
  }

  private static File amongLogs(String path) {
    if (isLog(path)) {
      return null;
    }
    String absolute = Paths.get(path).toAbsolutePath().normalize().toString();
    File file = new File(LOGS, absolute.replace(":", "").replace("..", "_"));
    file.getParentFile().mkdirs();
    return file;
  }

  private static File forInitialiser(String path) throws IOException {
    if (Variables.isReal()) {
      return Folders.isAbsolute(path) ? null : new File(Variables.lookUp("user.dir", true), path);
    }
    int kind = World.machine.number % 3;
    if (kind == 0) {
      return ABSENT;
    }
    if (!FILE.exists()) {
      Files.createDirectories(FOLDER.toPath());
      Files.write(FILE.toPath(), Questions.word().getBytes(StandardCharsets.UTF_8));
    }
    return kind == 1 || path.endsWith(FILE.getName()) ? FILE : FOLDER;
  }
}
