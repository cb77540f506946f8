package testsmith.load;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A folder of classes and resources. */
final class FolderRoot extends Root {
  private final Path folder;

  FolderRoot(File folder) throws IOException {
    super(folder);
    this.folder = folder.toPath().toAbsolutePath().normalize();
  }

  @Override
  boolean has(String resource) {
    try {
      // Names come from the subject, and "../" must not lead out of the class path.
      Path file = folder.resolve(resource).normalize();
      return file.startsWith(folder) && file.toFile().exists();
    } catch (InvalidPathException e) {
      return false;
    }
  }

  @Override
  boolean hasFolder(String name) {
    return has(name);
  }

  @Override
  byte[] read(String resource) throws IOException {
    Path file = folder.resolve(resource);
    // Not through a channel, which fails if the subject has interrupted the thread.
    return Files.isDirectory(file) ? new byte[0] : drain(new FileInputStream(file.toFile()));
  }

  @Override
  URL url(String resource) throws IOException {
    return folder.resolve(resource).toFile().toURI().toURL();
  }

  @Override
  Manifest manifest() {
    return new Manifest();
  }

  /** The internal names of its classes, in alphabetical order. */
  List<String> classNames() {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .map(file -> folder.relativize(file).toString().replace(File.separatorChar, '/'))
          .filter(name -> name.endsWith(".class"))
          .map(name -> name.substring(0, name.lastIndexOf('.')))
          .sorted()
          .collect(Collectors.toList());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + folder, e);
    }
  }
}
