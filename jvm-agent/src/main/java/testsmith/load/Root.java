package testsmith.load;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.jar.Manifest;

/** One entry of the class path. Resources are named as for {@link ClassLoader#getResource}. */
abstract class Root {
  final File file;
  final URL location;
  final CodeSource codeSource;

  Root(File file) throws MalformedURLException {
    this.file = file;
    location = file.toURI().toURL();
    codeSource = new CodeSource(location, (Certificate[]) null);
  }

  abstract boolean has(String resource);

  /** Whether there is anything in a folder such as {@code a/b/}. */
  abstract boolean hasFolder(String folder);

  /** The content of a resource that this root has. */
  abstract byte[] read(String resource) throws IOException;

  /** The address of a resource that this root has. */
  abstract URL url(String resource) throws IOException;

  abstract Manifest manifest();

  static byte[] drain(InputStream stream) throws IOException {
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
