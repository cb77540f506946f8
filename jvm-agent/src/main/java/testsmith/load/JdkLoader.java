package testsmith.load;

import java.io.IOException;
import java.net.URL;
import java.util.Enumeration;

/**
 * The JDK without the agent's libraries.
 *
 * <p>Since Java 9, the system loader defines some of the JDK's modules, and {@code ServiceLoader}
 * finds their providers only by walking up from a loader to its parents. So this loader has the
 * system loader as its parent, but never asks it for anything.
 */
final class JdkLoader extends ClassLoader {
  private static final ClassLoader PLATFORM = getSystemClassLoader().getParent();

  static final ClassLoader INSTANCE = ClassPath.RUNNING_RELEASE == 8 ? PLATFORM : new JdkLoader();

  private JdkLoader() {
    super(getSystemClassLoader());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return PLATFORM.loadClass(name);
  }

  @Override
  public URL getResource(String name) {
    return PLATFORM.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return PLATFORM.getResources(name);
  }
}
