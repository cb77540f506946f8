package testsmith.check;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import testsmith.load.ModuleApi;
import testsmith.load.Progress;

/**
 * Lets javac read the class path from disk, and keeps each class that it writes with its source.
 */
final class MemoryFiles extends ForwardingJavaFileManager<StandardJavaFileManager> {
  /** The module that the sources are patched into, or null. */
  private final String module;

  MemoryFiles(StandardJavaFileManager disk, String module) {
    super(disk);
    this.module = module;
  }

  /** From Java 9 on, this overrides the method that tells javac which module a source patches. */
  public Location getLocationForModule(Location location, JavaFileObject file) {
    Object wanted = file instanceof Source ? module : file;
    return (Location)
        ModuleApi.callAs(
            JavaFileManager.class, fileManager, "getLocationForModule", location, wanted);
  }

  /** From Java 9 on, this overrides the method that tells javac that a source is in its module. */
  public boolean contains(Location location, FileObject file) {
    return file instanceof Source
        || (Boolean)
            ModuleApi.callAs(JavaFileManager.class, fileManager, "contains", location, file);
  }

  @Override
  public Iterable<JavaFileObject> list(
      Location location, String packageName, Set<JavaFileObject.Kind> kinds, boolean recurse)
      throws IOException {
    Progress.beat();
    return super.list(location, packageName, kinds, recurse);
  }

  @Override
  public JavaFileObject getJavaFileForOutput(
      Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
    Progress.beat();
    Map<String, byte[]> classes = ((Source) sibling).classes;
    return new MemoryFile(className, kind) {
      @Override
      public OutputStream openOutputStream() {
        return new ByteArrayOutputStream() {
          @Override
          public void close() {
            classes.put(className, toByteArray());
          }
        };
      }
    };
  }

  private static class MemoryFile extends SimpleJavaFileObject {
    MemoryFile(String className, Kind kind) {
      super(new File("/" + className.replace('.', '/') + kind.extension).toURI(), kind);
    }
  }

  /** One source file, and the classes compiled from it by binary name. */
  static final class Source extends MemoryFile {
    final String className;
    final Map<String, byte[]> classes = new HashMap<>();
    private final String text;

    Source(String className, String text) {
      super(className, Kind.SOURCE);
      this.className = className;
      this.text = text;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }
  }
}
