package testsmith.guard.checks;

import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.marks;
import static testsmith.guard.checks.Check.recorded;
import static testsmith.guard.checks.Check.refused;
import static testsmith.guard.checks.Check.use;
import static testsmith.runtime.Marks.ENVIRONMENT;
import static testsmith.runtime.Marks.FILES;
import static testsmith.runtime.Marks.RANDOM;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.Formatter;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import testsmith.runtime.Guard;

/** Files. The working folder stands for the user's own, and must be the same at the end. */
public final class FileChecks {
  private static final String WRITES = "writes a file outside its temporary folder";
  private static final String READS = "reads a file outside its temporary folder";
  private static final String LISTS = "lists the shared temporary folder";
  private static final Path TEMPORARY = Paths.get(System.getProperty("java.io.tmpdir"));
  private static final Path OUTSIDE = Paths.get("").toAbsolutePath();
  private static final Path KEPT = OUTSIDE.resolve("kept");
  private static final Path ABSENT = OUTSIDE.resolve("absent");
  private static final Path OWN = TEMPORARY.resolve("own");

  private FileChecks() {}

  public static void run() throws Exception {
    Files.write(KEPT, new byte[] {7});
    Files.write(OWN, new byte[] {8});
    FileTime written = Files.getLastModifiedTime(KEPT);
    ownFiles();
    writing();
    reading();
    Guard.allowReading(Collections.singletonList(OUTSIDE.toString()));
    classPath();
    equal("nothing appeared", "[kept]", Arrays.toString(OUTSIDE.toFile().list()));
    equal("the content is kept", "[7]", Arrays.toString(Files.readAllBytes(KEPT)));
    equal("the time is kept", written, Files.getLastModifiedTime(KEPT));
    equal("nothing moved in or out", "[own]", Arrays.toString(TEMPORARY.toFile().list()));
  }

  private static void ownFiles() {
    marks(
        "streams in the temporary folder",
        FILES,
        () -> {
          new FileOutputStream(OWN.toFile()).close();
          new FileInputStream(OWN.toFile()).close();
          new RandomAccessFile(OWN.toFile(), "rw").close();
        });
    marks(
        "NIO in a temporary folder",
        FILES | RANDOM,
        () -> {
          Path folder = Files.createDirectories(Files.createTempDirectory("a").resolve("b"));
          Files.move(Files.copy(OWN, folder.resolve("c")), folder.resolve("d"));
          Files.write(folder.resolve("d"), Files.readAllBytes(OWN));
          Files.setLastModifiedTime(folder, FileTime.fromMillis(0));
          try (Stream<Path> all = Files.walk(folder.getParent())) {
            all.sorted(Collections.reverseOrder()).forEach(path -> use(path.toFile().delete()));
          }
        });
    marks("a temporary file", FILES | RANDOM, () -> use(File.createTempFile("abc", "").delete()));
    marks("a temporary path", FILES | RANDOM, () -> Files.delete(Files.createTempFile("a", "")));
    marks("a relative path made absolute", ENVIRONMENT, () -> use(new File("a").getAbsoluteFile()));
  }

  private static void writing() {
    refused("a stream", WRITES, () -> new FileOutputStream(KEPT.toFile()).close());
    refused("a relative name", WRITES, () -> new Formatter("absent").close());
    refused(
        "a way out by dots",
        WRITES,
        () -> new FileOutputStream(TEMPORARY + "/../outside/kept").close());
    refused("a sibling with the same prefix", WRITES, () -> use(new File(TEMPORARY + "2").mkdir()));
    refused(
        "a fixed name in the shared folder",
        WRITES,
        () -> use(TEMPORARY.resolve("cache").toFile().mkdir()));
    refused(
        "probing the shared folder", READS, () -> use(Files.exists(TEMPORARY.resolve("cache"))));
    refused("File.list of the shared folder", LISTS, () -> use(TEMPORARY.toFile().list()));
    refused(
        "Files.list of the shared folder",
        LISTS,
        () -> {
          try (Stream<Path> entries = Files.list(OWN.resolve(".."))) {
            use(entries);
          }
        });
    refused("random access", WRITES, () -> new RandomAccessFile(ABSENT.toFile(), "rw").close());
    refused("File.delete", WRITES, () -> use(KEPT.toFile().delete()));
    refused("reflection", WRITES, () -> File.class.getMethod("delete").invoke(KEPT.toFile()));
    refused("File.createNewFile", WRITES, () -> use(ABSENT.toFile().createNewFile()));
    refused("File.createTempFile", WRITES, () -> File.createTempFile("abc", "", OUTSIDE.toFile()));
    refused("renaming in", WRITES, () -> use(KEPT.toFile().renameTo(OWN.toFile())));
    refused("renaming out", WRITES, () -> use(OWN.toFile().renameTo(ABSENT.toFile())));
    refused("File.setReadOnly", WRITES, () -> use(KEPT.toFile().setReadOnly()));
    refused("Files.write", WRITES, () -> Files.write(ABSENT, new byte[1]));
    refused("Files.delete", WRITES, () -> Files.delete(KEPT));
    refused("Files.copy", WRITES, () -> Files.copy(OWN, ABSENT));
    refused("Files.move", WRITES, () -> Files.move(KEPT, TEMPORARY.resolve("moved")));
    refused("Files.createDirectory", WRITES, () -> Files.createDirectory(ABSENT));
    refused("a channel", WRITES, () -> FileChannel.open(KEPT, StandardOpenOption.APPEND).close());
    refused("a link out", WRITES, () -> Files.createSymbolicLink(TEMPORARY.resolve("l"), KEPT));
    refused("a hard link", WRITES, () -> Files.createLink(TEMPORARY.resolve("l"), KEPT));
    refused(
        "deleting the root", "changes the temporary folder itself", () -> Files.delete(TEMPORARY));
    refused("deleteOnExit", "deletes a file when the JVM exits", OWN.toFile()::deleteOnExit);
    recorded(
        "a swallowed refusal",
        WRITES,
        () -> {
          try {
            Files.delete(KEPT);
          } catch (Error swallowed) {
            use(swallowed);
          }
        });
    refused(
        "an initialiser's write",
        WRITES,
        () -> {
          Guard.enterInitialiser();
          Files.delete(KEPT);
        });
    refused(
        "a class loader's write",
        WRITES,
        () ->
            new ClassLoader() {
              @Override
              protected Class<?> findClass(String name) {
                use(KEPT.toFile().delete());
                return Object.class;
              }
            }.loadClass("Absent"));
  }

  @SuppressWarnings("StreamResourceLeak")
  private static void reading() {
    refused("an input stream", READS, () -> new FileInputStream(KEPT.toFile()).close());
    refused("File.exists", READS, () -> use(KEPT.toFile().exists()));
    refused("File.listFiles", READS, () -> use(OUTSIDE.toFile().listFiles()));
    refused("Files.exists", READS, () -> use(Files.exists(KEPT)));
    refused("Files.isDirectory", READS, () -> use(Files.isDirectory(KEPT)));
    refused("Files.isReadable", READS, () -> use(Files.isReadable(KEPT)));
    refused("Files.size", READS, () -> use(Files.size(KEPT)));
    refused("Files.list", READS, () -> Files.list(OUTSIDE).close());
    refused("Files.readAllBytes", READS, () -> use(Files.readAllBytes(KEPT)));
    refused("a zip file", READS, () -> new ZipFile(KEPT.toFile()).close());

    marks(
        "a read in a pause",
        0,
        () -> {
          Guard.pause();
          Guard.pause();
          Guard.resume();
          use(Files.readAllBytes(KEPT));
          Guard.resume();
        });
  }

  private static void classPath() {
    marks("reading the class path", 0, () -> use(Files.readAllBytes(KEPT)));
    marks("its attributes", 0, () -> use(Files.size(KEPT)));
    refused(
        "setting its time", WRITES, () -> Files.setLastModifiedTime(KEPT, FileTime.fromMillis(0)));
    refused(
        "deleting it on close",
        WRITES,
        () -> FileChannel.open(KEPT, StandardOpenOption.DELETE_ON_CLOSE).close());
    refused(
        "deleting it as a zip",
        WRITES,
        () -> new ZipFile(KEPT.toFile(), ZipFile.OPEN_READ | ZipFile.OPEN_DELETE).close());
  }
}
