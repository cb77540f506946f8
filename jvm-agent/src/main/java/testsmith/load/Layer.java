package testsmith.load;

import static testsmith.load.ModuleApi.call;
import static testsmith.load.ModuleApi.callStatic;
import static testsmith.load.ModuleApi.list;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import testsmith.runtime.Guard;

/**
 * The named modules of one class loader. With it, services, resources and reflection behave as they
 * do on the module path.
 */
final class Layer {
  private final Object controller;
  private final ClassLoader loader;
  private final List<Object> modules;
  private final Object own;
  private final Set<Object> ownPackages;

  /**
   * The loaders that stand in for the class path, which the project's module reads in its tests.
   */
  private final Set<ClassLoader> libraries = new HashSet<>();

  /** Named modules of other loaders, which take the place of ours of the same names. */
  private final Set<Object> borrowed = new HashSet<>();

  private final Set<String> testPackages = new HashSet<>();

  Layer(ModulePath path, ClassLoader loader) {
    Function<String, ClassLoader> oneLoader = module -> loader;
    List<Object> parents = Collections.singletonList(callStatic("java.lang.ModuleLayer", "boot"));
    controller =
        callStatic(
            "java.lang.ModuleLayer", "defineModules", path.configuration, parents, oneLoader);
    Object layer = call(controller, "layer");
    own = ((Optional<?>) call(layer, "findModule", path.name)).orElseThrow(AssertionError::new);
    this.loader = loader;
    modules = list(layer, "modules");
    ownPackages = new HashSet<>(list(own, "getPackages"));
    // Instrumented code calls the agent, and the agent looks into every object.
    for (Class<?> ours : new Class<?>[] {Guard.class, Layer.class}) {
      Object agent = call(ours, "getModule");
      for (Object module : modules) {
        call(controller, "addReads", module, agent);
        list(module, "getPackages")
            .forEach(name -> call(controller, "addOpens", module, name, agent));
      }
    }
    addLibrary(loader);
  }

  /**
   * Lets the modules use a class that another loader has supplied, such as JUnit's or a logger's.
   */
  synchronized void admit(Class<?> loaded) {
    ClassLoader origin = loaded.getClassLoader();
    if (origin == null || origin == loader) {
      return;
    }
    addLibrary(origin);
    if (origin instanceof BuildLoader) {
      Object module = call(loaded, "getModule");
      if (borrowed.add(module)) {
        modules.forEach(reader -> call(controller, "addReads", reader, module));
      }
    }
  }

  private void addLibrary(ClassLoader library) {
    if (libraries.add(library)) {
      call(controller, "addReads", own, call(library, "getUnnamedModule"));
      testPackages.forEach(name -> open(name, library));
    }
  }

  /** Opens a package that holds tests to the class path, as Surefire does. */
  synchronized void addTestPackage(String name) {
    if (ownPackages.contains(name) && testPackages.add(name)) {
      libraries.forEach(library -> open(name, library));
    }
  }

  private void open(String packageName, ClassLoader library) {
    call(controller, "addOpens", own, packageName, call(library, "getUnnamedModule"));
  }
}
