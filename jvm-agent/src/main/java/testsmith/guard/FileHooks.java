package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.SECOND;
import static testsmith.guard.Call.Operand.THIS;

import testsmith.guard.Call.Operand;
import testsmith.runtime.FileAccess;
import testsmith.runtime.OpenFiles;
import testsmith.runtime.StandInFiles;

/** Where the JDK touches files. */
final class FileHooks {
  private static final String FILE = "java/io/File";
  private static final String UNIX = "sun/nio/fs/UnixFileSystemProvider";
  private static final String WINDOWS = "sun/nio/fs/WindowsFileSystemProvider";
  private static final String PROVIDERS = UNIX + " " + WINDOWS;
  private static final String BASE = "sun/nio/fs/AbstractFileSystemProvider";
  private static final String VARIANTS =
      "sun/nio/fs/LinuxFileSystemProvider sun/nio/fs/BsdFileSystemProvider"
          + " sun/nio/fs/MacOSXFileSystemProvider";
  private static final String PATH = "(Ljava/nio/file/Path;";

  private static final String PATHS = "sun/nio/fs/UnixPath sun/nio/fs/WindowsPath";
  private static final String PROBES =
      "exists isDirectory isFile isHidden canRead canWrite canExecute length lastModified"
          + " getFreeSpace getTotalSpace getUsableSpace";
  private static final String ALTERATIONS =
      "delete renameTo setLastModified setReadOnly setReadable setWritable setExecutable";
  private static final String OPEN_ZIP = "<init>(Ljava/io/File;ILjava/nio/charset/Charset;";
  private static final String CHANNELS = "newByteChannel newFileChannel newAsynchronousFileChannel";
  private static final String READS =
      "checkAccess"
          + PATH
          + " readAttributes readSymbolicLink isHidden isSameFile copy getFileStore"
          + PATH;
  private static final String NEWER_PROBES =
      "exists? isDirectory? isRegularFile? isReadable? isWritable? isExecutable?"
          + " readAttributesIfExists?";

  /** Native code reads the field, whatever a subclass's getPath says. */
  private static final Operand NATIVE_PATH = THIS.field("path", "Ljava/lang/String;");

  private FileHooks() {}

  static void addTo(HookTable table) {
    addStandIns(table);
    addStreams(table);
    addProviders(table);
    addSizes(table);
    addOpenFiles(table);
  }

  /** These come first, so that the other hooks judge the path that will really be used. */
  private static void addStandIns(HookTable table) {
    table
        .at(FILE, PROBES + " list() normalizedList? createNewFile mkdir " + ALTERATIONS)
        .swap(THIS, StandInFiles.class, "swapFile", NATIVE_PATH);
    swap(table.at(FILE, "renameTo"), FIRST);
    swap(
        table.at(
            "java/io/FileInputStream java/io/FileOutputStream java/io/RandomAccessFile", "open"),
        FIRST);
    swap(table.at("java/util/zip/ZipFile", OPEN_ZIP), FIRST);
    swap(
        table.at(PROVIDERS, CHANNELS + " " + READS + " newDirectoryStream createDirectory move"),
        FIRST);
    swap(table.at(PROVIDERS, "isSameFile copy move"), SECOND);
    swap(table.at(PROVIDERS + " " + BASE + " " + VARIANTS, NEWER_PROBES), FIRST);
    swap(table.at(BASE + " " + VARIANTS, "readAttributes?"), FIRST);
    swap(table.at(BASE, "delete deleteIfExists setAttribute"), FIRST);
    swap(table.at(PATHS, "toRealPath"), THIS);
  }

  private static void swap(HookTable.Row row, Operand path) {
    row.swap(path, StandInFiles.class, "swap");
  }

  private static void addSizes(HookTable table) {
    String streams = "java/io/FileOutputStream java/io/RandomAccessFile";
    table.at(streams, "write([B)").call(FileAccess.class, "growByArray", FIRST);
    table.at(streams, "write([BII)").call(FileAccess.class, "growByInt", Operand.THIRD);
    table.at("java/io/RandomAccessFile", "seek").call(FileAccess.class, "reach", FIRST);
    String channel = "sun/nio/ch/FileChannelImpl";
    table.at(channel, "write(Ljava/nio/ByteBuffer;").call(FileAccess.class, "growByBuffer", FIRST);
    table.at(channel, "position(J").call(FileAccess.class, "reach", FIRST);
    table.at(channel, "write(Ljava/nio/ByteBuffer;J map(").call(FileAccess.class, "reach", SECOND);
    table.at(channel, "map(").call(FileAccess.class, "grow", Operand.THIRD);
  }

  private static void addOpenFiles(HookTable table) {
    String streams = "java/io/FileInputStream java/io/FileOutputStream java/io/RandomAccessFile";
    table.at(streams, "open").filter(OpenFiles.class, "opened", THIS, FIRST);
    table.at(streams, "close").call(OpenFiles.class, "closed", THIS);
    String channel = "sun/nio/ch/FileChannelImpl";
    table.at(channel, "<init>").filter(OpenFiles.class, "opened", THIS, NATIVE_PATH);
    table.at(channel, "implCloseChannel").call(OpenFiles.class, "closed", THIS);
    table.at(PROVIDERS, "newDirectoryStream").filter(OpenFiles.class, "listing", FIRST);
    String listings =
        "sun/nio/fs/UnixDirectoryStream sun/nio/fs/UnixSecureDirectoryStream"
            + " sun/nio/fs/WindowsDirectoryStream";
    table.at(listings, "close").call(OpenFiles.class, "closed", THIS);
  }

  static boolean isProvider(Class<?> type) {
    String name = type.getName().replace('.', '/');
    return name.equals(UNIX) || name.equals(WINDOWS);
  }

  private static void addStreams(HookTable table) {
    Operand path = NATIVE_PATH;
    table.at(FILE, PROBES).call(FileAccess.class, "read", path);
    table.at(FILE, "list() normalizedList?").call(FileAccess.class, "list", path);
    table.at(FILE, "createNewFile mkdir").call(FileAccess.class, "write", path);
    table.at(FILE, ALTERATIONS).call(FileAccess.class, "alter", path);
    table.at(FILE, "renameTo").call(FileAccess.class, "alter", FIRST);
    table
        .at(FILE, "createTempFile(Ljava/lang/String;Ljava/lang/String;Ljava/io/File;")
        .call(FileAccess.class, "createIn", Operand.THIRD);
    table.at(FILE, "deleteOnExit").refuse("deletes a file when the JVM exits");
    table.at(FILE, "getAbsolutePath getCanonicalPath").call(FileAccess.class, "resolve", path);

    table.at("java/io/FileInputStream", "open").call(FileAccess.class, "read", FIRST);
    table.at("java/io/FileOutputStream", "open").call(FileAccess.class, "write", FIRST);
    table
        .at("java/io/RandomAccessFile", "open")
        .call(FileAccess.class, "openRandomAccess", FIRST, SECOND);
    table.at("java/util/zip/ZipFile", OPEN_ZIP).call(FileAccess.class, "openZip", FIRST, SECOND);
  }

  // Files, channels and the zip file system all end in the default provider, whose method names
  // are those of the public FileSystemProvider on every platform.
  private static void addProviders(HookTable table) {
    table.at(PROVIDERS, CHANNELS).call(FileAccess.class, "openChannel", FIRST, SECOND);
    table.at(PROVIDERS, READS).call(FileAccess.class, "read", FIRST);
    table.at(PROVIDERS, "newDirectoryStream").call(FileAccess.class, "list", FIRST);
    table.at(PROVIDERS, "isSameFile").call(FileAccess.class, "read", SECOND);
    table
        .at(PROVIDERS + " " + BASE + " " + VARIANTS, NEWER_PROBES)
        .call(FileAccess.class, "read", FIRST);
    table.at(BASE + " " + VARIANTS, "readAttributes?").call(FileAccess.class, "read", FIRST);

    table
        .at(PROVIDERS, "createDirectory createLink createSymbolicLink")
        .call(FileAccess.class, "write", FIRST);
    table.at(PROVIDERS, "move").call(FileAccess.class, "alter", FIRST);
    table.at(PROVIDERS, "copy move createLink").call(FileAccess.class, "alter", SECOND);
    table.at(PROVIDERS, "createSymbolicLink").call(FileAccess.class, "linkTo", SECOND);
    table.at(BASE, "delete deleteIfExists setAttribute").call(FileAccess.class, "alter", FIRST);
    table
        .at(PROVIDERS + " " + VARIANTS, "getFileAttributeView" + PATH + "?")
        .call(FileAccess.class, "viewAttributes", FIRST);

    table.at(PATHS, "toRealPath").call(FileAccess.class, "read", THIS);
    table.at(PATHS, "toAbsolutePath").call(FileAccess.class, "resolve", THIS);

    // Its paths are relative to an open folder, so their text says nothing.
    table
        .at(
            "sun/nio/fs/UnixSecureDirectoryStream",
            "deleteFile deleteDirectory move newByteChannel newDirectoryStream"
                + " getFileAttributeView")
        .refuseDamage("works through a secure directory stream");
  }
}
