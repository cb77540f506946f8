package testsmith.load;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.jar.Attributes;
import java.util.jar.Manifest;
import testsmith.runtime.FileAccess;
import testsmith.runtime.Guard;

/**
 * Loads one build of the subject, with static state of its own.
 *
 * <p>Loading is the agent's work and not the test's, so it runs with the guards paused.
 */
public class BuildLoader extends ClassLoader {
  private final ClassPath classPath;
  private final Origins origins;
  private final BiFunction<String, byte[], byte[]> transform;
  private final Map<Root, ProtectionDomain> domains = new HashMap<>();
  private final Set<String> packages = new HashSet<>();

  /** Null unless the build runs its tests on the module path. */
  private final Layer layer;

  /**
   * Creates a loader that passes each class of the class path, with its binary name, through {@code
   * transform}, which must not change the array that it is given.
   */
  public BuildLoader(
      ClassPath classPath, ClassLoader parent, BiFunction<String, byte[], byte[]> transform) {
    this(classPath, parent, null, transform);
  }

  /**
   * The same, but unless {@code origins} is null, logging comes from the class path's shared
   * loader.
   */
  public BuildLoader(
      ClassPath classPath,
      ClassLoader parent,
      Origins origins,
      BiFunction<String, byte[], byte[]> transform) {
    super(parent);
    this.origins = origins;
    this.classPath = classPath;
    this.transform = transform;
    setDefaultAssertionStatus(true);
    Guard.pause();
    try {
      layer = classPath.modules() == null ? null : new Layer(classPath.modules(), this);
    } finally {
      Guard.resume();
    }
  }

  /**
   * The parent that shows the JDK and {@code testsmith.runtime}, and hides the rest of the agent.
   */
  public static ClassLoader platform() {
    return JdkLoader.INSTANCE;
  }

  /** Defines a generated class, untransformed, in the same runtime package as its neighbours. */
  public synchronized Class<?> define(String binaryName, byte[] bytes) {
    Guard.pause();
    try {
      // The first class of a package gives it its manifest, so borrow that of the real classes.
      String packageName = packageOf(binaryName);
      Root root = packages.contains(packageName) ? null : classPath.rootOfPackage(packageName);
      if (root != null) {
        definePackageOnce(packageName, root.manifest());
      }
      if (layer != null) {
        layer.addTestPackage(packageName);
      }
      return defineClass(binaryName, bytes, 0, bytes.length);
    } finally {
      Guard.resume();
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Guard.pause();
    try {
      Class<?> loaded = super.loadClass(name, resolve);
      if (layer != null) {
        layer.admit(loaded);
      }
      return loaded;
    } finally {
      Guard.resume();
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Guard.pause();
    try {
      ClassPath.ClassFile file = classPath.find(name);
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      if (origins != null && origins.isSharedLogging(name)) {
        return classPath.loggingLoader().loadClass(name);
      }
      if (origins != null && origins.isSharedWeb(name)) {
        return classPath.webLoader().loadClass(name);
      }
      // Only for a class that exists, or a loop that looks for a missing one would never be killed.
      Progress.beat();
      byte[] bytes = transform.apply(name, file.bytes);
      definePackageOnce(packageOf(name), file.root.manifest());
      return defineClass(name, bytes, 0, bytes.length, domainOf(file.root));
    } finally {
      Guard.resume();
    }
  }

  /** From Java 9 on, this overrides the method through which the JDK loads a service's provider. */
  protected Class<?> findClass(String module, String name) {
    try {
      return findClass(name);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  /** From Java 9 on, this overrides the method through which a named module finds its resources. */
  protected URL findResource(String module, String name) throws IOException {
    Guard.pause();
    try {
      return module == null ? findResource(name) : classPath.resourceOf(module, name);
    } finally {
      Guard.resume();
    }
  }

  @Override
  public URL getResource(String name) {
    checkNotFolder(name);

    Guard.pause();
    try {
      return super.getResource(name);
    } finally {
      Guard.resume();
    }
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    checkNotFolder(name);
    Guard.pause();
    try {
      // The JDK's enumerations are lazy, and would open files after the pause.
      return Collections.enumeration(Collections.list(super.getResources(name)));
    } finally {
      Guard.resume();
    }
  }

  @Override
  public InputStream getResourceAsStream(String name) {
    checkNotFolder(name);

    Guard.pause();
    try {
      InputStream inherited = getParent() == null ? null : getParent().getResourceAsStream(name);
      if (inherited != null) {
        return inherited;
      }
      byte[] bytes = classPath.readResource(name);
      return bytes == null ? null : new ByteArrayInputStream(bytes);
    } finally {
      Guard.resume();
    }
  }

  @Override
  protected URL findResource(String name) {
    try {
      List<URL> urls = classPath.resources(name);
      return urls.isEmpty() ? null : urls.get(0);
    } catch (IOException unnameable) {
      return null;
    }
  }

  @Override
  protected Enumeration<URL> findResources(String name) throws IOException {
    return Collections.enumeration(classPath.resources(name));
  }

  /** What a folder holds depends on the tests and on whether the classes come in a jar. */
  private void checkNotFolder(String name) {
    if (Guard.watching()
        && (name.isEmpty() || name.endsWith("/") || name.endsWith(".") || isFolder(name))) {
      FileAccess.readClassPathFolder();
    }
  }

  private boolean isFolder(String name) {
    Guard.pause();
    try {
      URL url = findResource(name + "/");
      return url != null && url.getPath().endsWith("/");
    } finally {
      Guard.resume();
    }
  }

  private ProtectionDomain domainOf(Root root) {
    ProtectionDomain domain = domains.get(root);
    if (domain == null) {
      domain = new ProtectionDomain(root.codeSource, null, this, null);
      domains.put(root, domain);
    }
    return domain;
  }

  private void definePackageOnce(String name, Manifest manifest) {
    if (name.isEmpty() || !packages.add(name)) {
      return;
    }
    try {
      definePackage(
          name,
          attribute(manifest, name, Attributes.Name.SPECIFICATION_TITLE),
          attribute(manifest, name, Attributes.Name.SPECIFICATION_VERSION),
          attribute(manifest, name, Attributes.Name.SPECIFICATION_VENDOR),
          attribute(manifest, name, Attributes.Name.IMPLEMENTATION_TITLE),
          attribute(manifest, name, Attributes.Name.IMPLEMENTATION_VERSION),
          attribute(manifest, name, Attributes.Name.IMPLEMENTATION_VENDOR),
          null);
    } catch (IllegalArgumentException alreadyDefined) {
      // On Java 8 a parent may have the package, and its classes load all the same.
    }
  }

  private static String attribute(Manifest manifest, String packageName, Attributes.Name key) {
    Attributes own = manifest.getAttributes(packageName.replace('.', '/') + "/");
    String value = own == null ? null : own.getValue(key);
    return value != null ? value : manifest.getMainAttributes().getValue(key);
  }

  static String packageOf(String binaryName) {
    return binaryName.substring(0, Math.max(binaryName.lastIndexOf('.'), 0));
  }
}
