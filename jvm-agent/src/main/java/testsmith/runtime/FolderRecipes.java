package testsmith.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * How a person would fill the temporary folder, hand it to the subject as a text, and look at what
 * the subject wrote there. The search uses these only where it has seen the subject use files.
 */
public final class FolderRecipes {
  private FolderRecipes() {}

  @Source("{java.nio.file.Files}.createDirectories($dir.resolve($0))")
  public static void makeFolder(String name) throws IOException {
    make(name, null);
  }

  @Source("{java.nio.file.Files}.write($dir.resolve($0), $1)")
  public static void makeFile(String name, byte[] content) throws IOException {
    if (content == null) {
      throw new Unwritable("no content");
    }
    make(name, content);
  }

  @Source(value = "$dir.toString()", inline = true)
  public static String folderText() throws IOException {
    return TempFolder.root().toString();
  }

  @Source(value = "$dir.resolve($0).toString()", inline = true)
  public static String pathText(String name) throws IOException {
    return TempFolder.resolve(name).toString();
  }

  @Source(value = "$0 + $dir", inline = true)
  public static String option(String prefix) throws IOException {
    return prefix + TempFolder.root();
  }

  /** Lines are the same whichever separator the subject wrote. */
  @Source("{java.nio.file.Files}.readAllLines($dir.resolve($0))")
  public static List<String> lines(String name) throws IOException {
    return Files.readAllLines(TempFolder.resolve(name));
  }

  @Source("{java.nio.file.Files}.exists($dir.resolve($0))")
  public static boolean exists(String name) throws IOException {
    return Files.exists(TempFolder.resolve(name));
  }

  /** It runs unguarded, so that it does not count among the subject's uses of files. */
  private static void make(String name, byte[] content) {
    Guard.mark(Marks.FILES);
    Guard.pause();
    try {
      Path path = TempFolder.resolve(name);
      if (content == null) {
        Files.createDirectories(path);
      } else {
        Files.write(path, content);
      }
    } catch (IOException inTheWay) {
      throw new Unwritable("a file that cannot be made");
    } finally {
      Guard.resume();
    }
  }
}
