package testsmith.load;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import testsmith.guard.LoggingHooks;
import testsmith.guard.WebHooks;
import testsmith.runtime.Questions;
import testsmith.runtime.Variables;

/** The subject's jars and folders, opened once and shared by all the loaders of a build. */
public final class ClassPath {
  /** The feature release of the running JDK: 8, 17, 25. */
  public static final int RUNNING_RELEASE =
      Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));

  private final List<String> entries;
  private final List<Root> roots = new ArrayList<>();
  private final Map<String, ClassFile> classes = new ConcurrentHashMap<>();

  /** Null unless the build runs its tests on the module path. */
  private ModulePath modules;

  /** Their files are shown in place of the resources of the same names, which hold secrets. */
  private final List<Root> standIns = new ArrayList<>();

  private BuildLoader loggingLoader;
  private BuildLoader webLoader;

  /** Opens exactly these entries: the controller has expanded wildcards and manifests. */
  public ClassPath(List<String> entries) {
    this(entries, RUNNING_RELEASE);
  }

  ClassPath(List<String> entries, int release) {
    this.entries = Collections.unmodifiableList(new ArrayList<>(entries));
    for (String entry : entries) {
      File file = new File(entry);
      try {
        if (file.exists()) {
          roots.add(file.isDirectory() ? new FolderRoot(file) : new JarRoot(file, release));
        }
      } catch (IOException e) {
        throw new UncheckedIOException("cannot read the class path entry " + entry, e);
      }
    }
  }

  /**
   * The same entries, with the first module that they declare and all it needs as named modules.
   */
  public static ClassPath modular(List<String> entries) {
    ClassPath classPath = new ClassPath(entries);
    classPath.modules = new ModulePath(entries);
    return classPath;
  }

  ModulePath modules() {
    return modules;
  }

  /** Turns these entries into stand-ins, which only the run in the build's situation sees past. */
  public void useStandIns(List<?> folders) {
    for (Root root : roots) {
      if (folders.contains(root.file.getPath())) {
        standIns.add(root);
      }
    }
    roots.removeAll(standIns);
  }

  /** The root that is read in place of one that has a resource. */
  private Root shown(Root real, String resource) {
    for (Root standIn : standIns) {
      if (standIn.has(resource)
          && new File(standIn.file, resource).isFile()
          && !Variables.isReal()) {
        Questions.note();
        return standIn;
      }
    }
    return real;
  }

  /** The first resource of this name in a named module, or null. */
  URL resourceOf(String module, String name) throws IOException {
    for (Root root : roots) {
      if (modules.holds(module, root.file) && root.has(name)) {
        return shown(root, name).url(name);
      }
    }
    return null;
  }

  public List<String> entries() {
    return entries;
  }

  /** The class file of {@code a.b.C$D}, or null. The array is shared and must not be changed. */
  public byte[] read(String binaryName) {
    ClassFile file = find(binaryName);
    return file == null ? null : file.bytes;
  }

  /** The content of the first resource of this name, or null if it is absent or unreadable. */
  public byte[] readResource(String name) {
    Root root = rootOf(name);
    return root == null ? null : readOrNull(shown(root, name), name);
  }

  /** Every resource of this name, in the order of the class path. */
  public List<URL> resources(String name) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Root root : roots) {
      if (root.has(name)) {
        // Other files of this name, such as those of libraries, have nothing to hide.
        urls.add(
            (urls.isEmpty() || root instanceof FolderRoot ? shown(root, name) : root).url(name));
      }
    }
    return urls;
  }

  /** Absent names are not remembered, since a subject can ask for any number of them. */
  ClassFile find(String binaryName) {
    ClassFile file = classes.get(binaryName);
    if (file == null && binaryName.indexOf('/') < 0) {
      String resource = binaryName.replace('.', '/') + ".class";
      Root root = rootOf(resource);
      byte[] bytes = root == null ? null : readOrNull(root, resource);
      if (bytes != null) {
        file = new ClassFile(root, bytes);
        classes.put(binaryName, file);
      }
    }
    return file;
  }

  /** Whether a class lies in the subject's jar or in a folder, as a build's other modules do. */
  public boolean isOfSameProject(String binaryName, String subject) {
    ClassFile file = find(binaryName);
    ClassFile own = find(subject);
    return file != null
        && (file.root instanceof FolderRoot || (own != null && own.root.equals(file.root)));
  }

  /** Holds the logging frameworks for all builds, and its own copy of whatever they use. */
  BuildLoader loggingLoader() {
    if (loggingLoader == null) {
      loggingLoader = new BuildLoader(this, BuildLoader.platform(), LoggingHooks::rewrite);
    }
    return loggingLoader;
  }

  /**
   * Holds the {@link WebStack} for all builds that share it, and its own copy of what that uses.
   */
  BuildLoader webLoader() {
    if (webLoader == null) {
      Origins origins = new Origins(this, Collections.emptySet());
      webLoader =
          new BuildLoader(this, BuildLoader.platform(), origins, WebHooks::rewrite) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
              // A mock of one of the stack's types would use this copy of Mockito, and not the
              // test's.
              if (name.startsWith("org.mockito.")) {
                throw new ClassNotFoundException(name);
              }
              return super.findClass(name);
            }
          };
    }
    return webLoader;
  }

  public boolean isModular() {
    return modules != null;
  }

  /**
   * The internal names of the classes whose files hold this text, in the folders that are not named
   * for tests.
   */
  public List<String> mainClassesMentioning(String text) {
    List<String> found = new ArrayList<>();
    for (Root root : roots) {
      if (root instanceof FolderRoot && !root.file.getName().matches("test.*|.*Test")) {
        for (String name : ((FolderRoot) root).classNames()) {
          byte[] bytes = readOrNull(root, name + ".class");
          if (bytes != null && new String(bytes, StandardCharsets.ISO_8859_1).contains(text)) {
            found.add(name);
          }
        }
      }
    }
    return found;
  }

  /** The first root that has this package, or null. */
  Root rootOfPackage(String name) {
    String folder = name.replace('.', '/') + "/";
    for (Root root : roots) {
      if (root.hasFolder(folder)) {
        return root;
      }
    }
    return null;
  }

  private Root rootOf(String resource) {
    for (Root root : roots) {
      if (root.has(resource)) {
        return root;
      }
    }
    return null;
  }

  private static byte[] readOrNull(Root root, String resource) {
    try {
      return root.read(resource);
    } catch (IOException damaged) {
      return null;
    }
  }

  /** A class and where it was found. */
  static final class ClassFile {
    final Root root;
    final byte[] bytes;

    ClassFile(Root root, byte[] bytes) {
      this.root = root;
      this.bytes = bytes;
    }
  }
}
