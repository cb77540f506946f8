package testsmith.runtime;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The files that a test has opened in its own folder through {@code java.io}. Windows cannot delete
 * such a file until it is closed, whereas it can delete one that {@code java.nio} has opened.
 */
public final class OpenFiles {
  private static final List<Closeable> files = new ArrayList<>();
  private static final List<FileDescriptor> descriptors = new ArrayList<>();

  private static boolean wasAnyLeft;

  private OpenFiles() {}

  public static void add(Closeable file, FileDescriptor descriptor, String path) {
    if (Guard.watching() && !Guard.inInitialiser() && Folders.isOwn(path)) {
      files.add(file);
      descriptors.add(descriptor);
    }
  }

  /** Whether the latest test ended with a file open. */
  public static boolean wasAnyLeft() {
    return wasAnyLeft;
  }

  /** Closes what the test left open, so that its folder can be emptied for the next one. */
  static void finish() {
    wasAnyLeft = false;
    while (!files.isEmpty()) {
      Closeable file = files.remove(files.size() - 1);
      wasAnyLeft |= descriptors.remove(files.size()).valid();
      // A subclass's method would be one more call of the subject.
      if (file.getClass().getClassLoader() == null) {
        close(file);
      }
    }
  }

  private static void close(Closeable file) {
    try {
      file.close();
    } catch (IOException unwritten) {
      // The file is about to be deleted.
    }
  }
}
