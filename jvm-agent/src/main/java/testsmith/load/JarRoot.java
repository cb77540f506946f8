package testsmith.load;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;

/** A jar, as the running JDK sees it. Signatures are not checked, since classes get rewritten. */
final class JarRoot extends Root {
  private static final int FIRST_VERSIONED_RELEASE = 9;

  private final JarFile jar;
  private final Manifest manifest;
  private final int newestRelease;
  private final Set<String> folders = new HashSet<>();

  JarRoot(File file, int release) throws IOException {
    super(file);
    jar = new JarFile(file, false);
    manifest = manifestOf(jar);
    String multiRelease = manifest.getMainAttributes().getValue("Multi-Release");
    newestRelease = Boolean.parseBoolean(multiRelease) ? release : 0;
  }

  @Override
  boolean has(String resource) {
    return entry(resource) != null;
  }

  @Override
  synchronized boolean hasFolder(String folder) {
    // A jar need not have entries for its folders.
    if (folders.isEmpty()) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        folders.add(entry.getName().substring(0, entry.getName().lastIndexOf('/') + 1));
      }
    }
    return folders.contains(folder);
  }

  @Override
  byte[] read(String resource) throws IOException {
    return drain(jar.getInputStream(entry(resource)));
  }

  @Override
  URL url(String resource) throws IOException {
    try {
      URI path = new URI(null, null, "/" + entry(resource).getName(), null);
      return new URI("jar:" + location + "!" + path.toASCIIString()).toURL();
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  @Override
  Manifest manifest() {
    return manifest;
  }

  private ZipEntry entry(String resource) {
    if (!resource.startsWith("META-INF/")) {
      for (int release = newestRelease; release >= FIRST_VERSIONED_RELEASE; release--) {
        ZipEntry versioned = jar.getEntry("META-INF/versions/" + release + "/" + resource);
        if (versioned != null) {
          return versioned;
        }
      }
    }
    return jar.getEntry(resource);
  }

  private static Manifest manifestOf(JarFile jar) {
    try {
      Manifest manifest = jar.getManifest();
      return manifest == null ? new Manifest() : manifest;
    } catch (IOException malformed) {
      return new Manifest();
    }
  }
}
