package testsmith.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.ToolProvider;

/** Builds small class paths for tests. */
public final class Samples {
  private Samples() {}

  /** Compiles the source of {@code simpleName} into {@code folder}, against what is there. */
  public static void compile(Path folder, String simpleName, String source) throws IOException {
    Path file = Files.write(folder.resolve(simpleName + ".java"), source.getBytes(UTF_8));
    String[] arguments = {"-g", "-cp", folder.toString(), "-d", folder.toString(), file.toString()};
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments));
    Files.delete(file);
  }

  static String jar(Path file, String manifest, Map<String, byte[]> files) throws IOException {
    try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(file))) {
      jar.putNextEntry(new ZipEntry("META-INF/MANIFEST.MF"));
      jar.write(("Manifest-Version: 1.0\n" + manifest).getBytes(UTF_8));
      for (Map.Entry<String, byte[]> entry : files.entrySet()) {
        jar.putNextEntry(new ZipEntry(entry.getKey()));
        jar.write(entry.getValue());
      }
    }
    return file.toString();
  }
}
