package testsmith.runtime;

import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.zip.ZipFile;

/**
 * Decides each use of a file. A path is a string, a {@code File} or a {@code Path}. A null passes,
 * so that the JDK throws what it would have thrown. An initialiser may read any path, because
 * {@link StandInFiles} has already swapped those of the user.
 */
public final class FileAccess {
  private static final String WRITES = "writes a file outside its temporary folder";

  private static final long MAX_BYTES = 8 << 20;

  /** {@code RandomAccessFile.O_RDONLY}. */
  private static final int READ_ONLY = 1;

  private FileAccess() {}

  public static void read(Object path) {
    if (path == null || !(Guard.watching() || Guard.isCalledBackByLogging())) {
      return;
    }
    String text = text(path);
    if (Folders.isOwn(text) || Folders.isTemporaryRoot(text)) {
      Guard.mark(Marks.FILES);
      FileUses.note(FileUses.Way.MISSED, text);
    } else if (!Folders.isReadable(text) && !Guard.isInitialising()) {
      FileUses.note(FileUses.Way.STRAYED, text);
      Guard.refuse("reads a file outside its temporary folder");
    }
  }

  /** Where a written test runs, the temporary folder holds other people's files. */
  public static void list(Object path) {
    if (Guard.armed() && path != null && Folders.isTemporaryRoot(text(path))) {
      Guard.refuseDamage("lists the shared temporary folder");
    }
    read(path);
    if (path != null && Guard.watching()) {
      FileUses.note(FileUses.Way.LISTED, text(path));
    }
  }

  public static void readClassPathFolder() {
    if (!Guard.isInitialising()) {
      Guard.refuse("reads a folder of the class path");
    }
  }

  public static void write(Object path) {
    if (!Guard.armed() || path == null) {
      return;
    }
    if (Folders.isOwn(text(path)) || Folders.isTemporaryRoot(text(path))) {
      Guard.mark(Marks.FILES);
      FileUses.note(FileUses.Way.CHANGED, text(path));
    } else if (!(Guard.inLoggingChore() && StandInFiles.isLog(text(path)))) {
      FileUses.note(FileUses.Way.STRAYED, text(path));
      Guard.refuseDamage(WRITES);
    }
  }

  /** Counts bytes that are about to be written to a file. */
  public static void grow(long bytes) {
    if (Guard.watching() && bytes > 0) {
      reach(World.timeline.writtenBytes += Math.min(bytes, MAX_BYTES + 1));
    }
  }

  public static void growByInt(int bytes) {
    grow(bytes);
  }

  public static void growByArray(byte[] bytes) {
    grow(bytes == null ? 0 : bytes.length);
  }

  public static void growByBuffer(ByteBuffer bytes) {
    grow(bytes == null ? 0 : bytes.remaining());
  }

  /** Judges a length that a file is given, or a position from which it may be written. */
  public static void reach(long position) {
    if (position > MAX_BYTES) {
      Guard.refuse("makes more than 8 MB of files");
    }
  }

  /** Deleting, moving or changing attributes. Later tests need the temporary folder as it is. */
  public static void alter(Object path) {
    if (Guard.armed() && path != null && Folders.isTemporaryRoot(text(path))) {
      Guard.refuseDamage("changes the temporary folder itself");
    }
    write(path);
  }

  /** Paths are judged by their text, so no link may lead out, even after it has been moved. */
  public static void linkTo(Object target) {
    if (!Guard.armed() || target == null) {
      return;
    }
    String text = text(target);
    if (text.contains("..") || Folders.isAbsolute(text)) {
      alter(text);
    }
  }

  public static void createIn(File folder) {
    if (folder == null) {
      Guard.mark(Marks.FILES);
    } else {
      write(folder);
    }
  }

  public static void openChannel(Object path, Set<? extends OpenOption> options) {
    if (!Guard.armed() || options == null) {
      return;
    }
    if (options.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
      alter(path);
    } else if (options.contains(StandardOpenOption.WRITE)
        || options.contains(StandardOpenOption.APPEND)) {
      write(path);
    } else {
      read(path);
    }
  }

  public static void openRandomAccess(Object path, int mode) {
    if (mode == READ_ONLY) {
      read(path);
    } else {
      write(path);
    }
  }

  public static void openZip(Object path, int mode) {
    if ((mode & ZipFile.OPEN_DELETE) == 0) {
      read(path);
    } else {
      alter(path);
    }
  }

  /** A view can set attributes, but the JDK also makes one in order to read them. */
  public static void viewAttributes(Object path) {
    if (!Guard.armed() || path == null) {
      return;
    }
    String text = text(path);
    if (Folders.isOwn(text) || Callers.isWithinJdkMethod("readAttributes")) {
      read(text);
    } else {
      alter(text);
    }
  }

  /** A relative path is resolved against the working folder. */
  public static void resolve(Object path) {
    if (Guard.lacks(Marks.ENVIRONMENT) && path != null && !Folders.isAbsolute(text(path))) {
      Guard.mark(Marks.ENVIRONMENT);
    }
  }

  /** As a chore, so that the text has the real separators. */
  static String text(Object path) {
    Guard.enterChore();
    try {
      return path instanceof File ? ((File) path).getPath() : path.toString();
    } finally {
      Guard.exitChore();
    }
  }
}
