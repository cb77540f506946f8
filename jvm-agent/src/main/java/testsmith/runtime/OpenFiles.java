package testsmith.runtime;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.util.ArrayList;
import java.util.List;

/** What a test has open in its own folder. Windows cannot delete a folder while anything is. */
@SuppressWarnings("ReferenceEquality")
public final class OpenFiles {
  private static final List<Closeable> open = new ArrayList<>();

  private static boolean wasAnyLeft;

  private OpenFiles() {}

  public static void opened(Closeable file, Object path) {
    if (Guard.watching()
        && !Guard.inInitialiser()
        && path != null
        && Folders.isOwn(FileAccess.text(path))) {
      open.add(file);
    }
  }

  public static DirectoryStream<?> listing(DirectoryStream<?> entries, Object path) {
    opened(entries, path);
    return entries;
  }

  public static void closed(Closeable file) {
    for (int i = 0; Guard.isTested() && i < open.size(); i++) {
      if (open.get(i) == file) {
        open.remove(i);
        return;
      }
    }
  }

  /** Whether the latest test ended with a file open. */
  public static boolean wasAnyLeft() {
    return wasAnyLeft;
  }

  /** Closes what the test left open, so that its folder can be emptied for the next one. */
  static void finish() {
    wasAnyLeft = !open.isEmpty();
    while (!open.isEmpty()) {
      Closeable file = open.remove(open.size() - 1);
      try {
        // A subclass's method would be one more call of the subject.
        if (file.getClass().getClassLoader() == null) {
          file.close();
        }
      } catch (IOException unwritten) {
        // The file is about to be deleted.
      }
    }
  }
}
