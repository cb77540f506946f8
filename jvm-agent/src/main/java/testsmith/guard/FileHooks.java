package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.SECOND;
import static testsmith.guard.Call.Operand.THIS;

import testsmith.guard.Call.Operand;
import testsmith.runtime.FileAccess;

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

  private FileHooks() {}

  static void addTo(HookTable table) {
    addStreams(table);
    addProviders(table);
  }

  static boolean isProvider(Class<?> type) {
    String name = type.getName().replace('.', '/');
    return name.equals(UNIX) || name.equals(WINDOWS);
  }

  private static void addStreams(HookTable table) {
    // Native code reads the field, whatever a subclass's getPath says.
    Operand path = THIS.field("path", "Ljava/lang/String;");
    table
        .at(
            FILE,
            "exists isDirectory isFile isHidden canRead canWrite canExecute length lastModified"
                + " getFreeSpace getTotalSpace getUsableSpace")
        .call(FileAccess.class, "read", path);
    table.at(FILE, "list() normalizedList?").call(FileAccess.class, "list", path);
    table.at(FILE, "createNewFile mkdir").call(FileAccess.class, "write", path);
    table
        .at(
            FILE,
            "delete renameTo setLastModified setReadOnly setReadable setWritable setExecutable")
        .call(FileAccess.class, "alter", path);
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
    table
        .at("java/util/zip/ZipFile", "<init>(Ljava/io/File;ILjava/nio/charset/Charset;")
        .call(FileAccess.class, "openZip", FIRST, SECOND);
  }

  // Files, channels and the zip file system all end in the default provider, whose method names
  // are those of the public FileSystemProvider on every platform.
  private static void addProviders(HookTable table) {
    table
        .at(PROVIDERS, "newByteChannel newFileChannel newAsynchronousFileChannel")
        .call(FileAccess.class, "openChannel", FIRST, SECOND);
    table
        .at(
            PROVIDERS,
            "checkAccess"
                + PATH
                + " readAttributes readSymbolicLink isHidden isSameFile copy"
                + " getFileStore"
                + PATH)
        .call(FileAccess.class, "read", FIRST);
    table.at(PROVIDERS, "newDirectoryStream").call(FileAccess.class, "list", FIRST);
    table.at(PROVIDERS, "isSameFile").call(FileAccess.class, "read", SECOND);
    table
        .at(
            PROVIDERS + " " + BASE + " " + VARIANTS,
            "exists? isDirectory? isRegularFile? isReadable? isWritable? isExecutable?"
                + " readAttributesIfExists?")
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

    String paths = "sun/nio/fs/UnixPath sun/nio/fs/WindowsPath";
    table.at(paths, "toRealPath").call(FileAccess.class, "read", THIS);
    table.at(paths, "toAbsolutePath").call(FileAccess.class, "resolve", THIS);

    // Its paths are relative to an open folder, so their text says nothing.
    table
        .at(
            "sun/nio/fs/UnixSecureDirectoryStream",
            "deleteFile deleteDirectory move newByteChannel newDirectoryStream"
                + " getFileAttributeView")
        .refuseDamage("works through a secure directory stream");
  }
}
