package testsmith.describe;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import testsmith.load.BuildLoader;
import testsmith.load.ClassPath;

/** The JDK's classes as {@code javac --release} sees them, so that no test calls a later API. */
public final class PlatformApi {
  private final Map<String, ZipEntry> signatures = new HashMap<>();
  private ZipFile symbols;

  public PlatformApi(int release) throws IOException {
    File file = new File(System.getProperty("java.home"), "lib/ct.sym");
    String running = System.getProperty("java.specification.version");
    if (running.startsWith("1.") || Integer.parseInt(running) == release || !file.isFile()) {
      return;
    }
    // An entry is RELEASES/[module/]a/b/C.sig, where each release is one base-36 digit.
    String digit = Integer.toString(release, Character.MAX_RADIX).toUpperCase(Locale.ROOT);
    symbols = new ZipFile(file);
    for (Enumeration<? extends ZipEntry> all = symbols.entries(); all.hasMoreElements(); ) {
      ZipEntry entry = all.nextElement();
      String path = entry.getName();
      int start = path.indexOf('/') + 1;
      if (path.endsWith(".sig") && path.lastIndexOf(digit, start - 1) >= 0) {
        int next = path.indexOf('/', start) + 1;
        if (path.lastIndexOf('.', next) > start) {
          start = next;
        }
        signatures.put(path.substring(start, path.length() - ".sig".length()), entry);
      }
    }
  }

  /** The class file for an internal name, or null. The agent's recipes count as platform. */
  public byte[] read(String name) throws IOException {
    if (isCompilers(name) && !signatures.containsKey(name)) {
      return drain(ClassLoader.getSystemResourceAsStream(name + ".class"));
    }
    if (signatures.isEmpty() || name.startsWith("testsmith/runtime/")) {
      return drain(BuildLoader.platform().getResourceAsStream(name + ".class"));
    }
    ZipEntry entry = signatures.get(name);
    return entry == null ? null : drain(symbols.getInputStream(entry));
  }

  /** Since Java 9, javac is a module of the system loader, and hides any copy on the class path. */
  static boolean isCompilers(String name) {
    return ClassPath.RUNNING_RELEASE > 8
        && (name.startsWith("com/sun/source/") || name.startsWith("com/sun/tools/javac/"));
  }

  private static byte[] drain(InputStream stream) throws IOException {
    if (stream == null) {
      return null;
    }
    try (InputStream in = stream) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] chunk = new byte[8192];
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        bytes.write(chunk, 0, count);
      }
      return bytes.toByteArray();
    }
  }
}
