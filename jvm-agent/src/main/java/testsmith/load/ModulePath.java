package testsmith.load;

import static testsmith.load.ModuleApi.call;
import static testsmith.load.ModuleApi.callAs;
import static testsmith.load.ModuleApi.callStatic;
import static testsmith.load.ModuleApi.list;

import java.io.File;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The entries of a class path that a modular build puts on the module path: the project's own
 * module, what it requires, and the providers of the services that those use. All other entries
 * stay on the class path, as they do under Maven.
 */
public final class ModulePath {
  private static final String FINDER = "java.lang.module.ModuleFinder";

  /** The name of the project's own module. */
  public final String name;

  /** The folders that are patched into that module, such as the tests' resources. */
  public final List<File> patches = new ArrayList<>();

  private final Map<String, Entry> named = new LinkedHashMap<>();

  /** A {@code java.lang.module.Configuration} of the named modules. */
  final Object configuration;

  /** The first entry that declares a module is the project's own, and those before it patch it. */
  public ModulePath(List<String> classPath) {
    Map<String, Entry> available = new LinkedHashMap<>();
    for (String path : classPath) {
      File file = new File(path);
      Entry entry = Entry.read(file);
      if (entry != null) {
        Entry first = available.putIfAbsent(entry.name, entry);
        // Tests may declare the module anew, and then its main classes are the patch.
        if (first != null && available.size() == 1) {
          patches.add(file);
        }
      } else if (available.isEmpty()) {
        patches.add(file);
      }
    }
    if (available.isEmpty()) {
      throw new IllegalStateException("the build uses the module path, but declares no module");
    }
    name = available.keySet().iterator().next();
    addReachable(available);
    Object boot = call(callStatic("java.lang.ModuleLayer", "boot"), "configuration");
    configuration =
        call(boot, "resolve", finder(entries()), finder(new ArrayList<>()), named.keySet());
  }

  /** The jars and folders of the named modules. */
  public List<File> entries() {
    List<File> files = new ArrayList<>();
    named.values().forEach(entry -> files.add(entry.file));
    return files;
  }

  /** Whether a jar or folder is part of a named module. */
  boolean holds(String module, File file) {
    Entry entry = named.get(module);
    return entry != null
        && (entry.file.equals(file) || (module.equals(name) && patches.contains(file)));
  }

  private void addReachable(Map<String, Entry> available) {
    Deque<Entry> waiting = new ArrayDeque<>();
    waiting.add(available.get(name));
    while (!waiting.isEmpty()) {
      Entry entry = waiting.remove();
      if (named.putIfAbsent(entry.name, entry) == null) {
        available.values().stream().filter(entry::needs).forEach(waiting::add);
      }
    }
  }

  private static Object finder(List<File> files) {
    Object paths = Array.newInstance(Path.class, files.size());
    for (int i = 0; i < files.size(); i++) {
      Array.set(paths, i, files.get(i).toPath());
    }
    return callStatic(FINDER, "of", paths);
  }

  /** A jar or folder that can be a module. */
  private static final class Entry {
    final File file;
    final String name;
    private final List<Object> required = new ArrayList<>();
    private final List<Object> provided = new ArrayList<>();
    private final List<Object> used;

    private Entry(File file, Object descriptor) {
      this.file = file;
      name = (String) call(descriptor, "name");
      list(descriptor, "requires").forEach(requires -> required.add(call(requires, "name")));
      list(descriptor, "provides").forEach(provides -> provided.add(call(provides, "service")));
      used = list(descriptor, "uses");
    }

    /** Null for a folder that declares no module, and for a jar that cannot be an automatic one. */
    static Entry read(File file) {
      if (!file.isFile() && !new File(file, "module-info.class").isFile()) {
        return null;
      }
      try {
        Object finder = finder(Collections.singletonList(file));
        Optional<?> found =
            ((Set<?>) callAs(ModuleApi.type(FINDER), finder, "findAll")).stream().findFirst();
        Class<?> reference = ModuleApi.type("java.lang.module.ModuleReference");
        return found.map(one -> new Entry(file, callAs(reference, one, "descriptor"))).orElse(null);
      } catch (IllegalStateException unfit) {
        return null;
      }
    }

    boolean needs(Entry other) {
      return required.contains(other.name) || other.provided.stream().anyMatch(used::contains);
    }
  }
}
