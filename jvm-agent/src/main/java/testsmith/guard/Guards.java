package testsmith.guard;

import java.io.PrintStream;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Method;
import java.nio.file.FileSystems;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import testsmith.runtime.Guard;
import testsmith.runtime.StandardStreams;

/** Installs the guards in this JVM. They do nothing until {@link Guard#begin}. */
public final class Guards {
  private static final PrintStream LOG = System.err;

  private static Instrumentation installed;

  private Guards() {}

  /** What the JVM gave to {@link #install}. */
  public static Instrumentation instrumentation() {
    return installed;
  }

  /** The standard error that the process started with. */
  public static PrintStream log() {
    return LOG;
  }

  /**
   * Hooks the JDK classes that are loaded, and the rest as they load. Call it once.
   *
   * @throws IllegalStateException if an essential hook has no place on this JDK. If that shows only
   *     when a class loads later, the running test is refused and {@link Guard#begin} throws.
   */
  public static void install(Instrumentation instrumentation) {
    if (Guard.class.getClassLoader() != null) {
      throw new IllegalStateException("testsmith.runtime must be on the boot class path");
    }
    installed = instrumentation;
    openForkJoinTasks(instrumentation);
    Guard.allowReading(Collections.<String>emptyList());
    HookTable table = HookTable.complete();
    JdkTransformer transformer = new JdkTransformer(table);
    instrumentation.addTransformer(transformer, true);
    hookLoadedClasses(instrumentation, transformer);
    // The JVM does not offer a transformer the classes that load while it runs.
    hookLoadedClasses(instrumentation, transformer);
    requireKnownFileSystem();
    if (transformer.fault() != null) {
      throw new IllegalStateException(transformer.fault());
    }
    StandardStreams.replace();
  }

  private static void hookLoadedClasses(
      Instrumentation instrumentation, JdkTransformer transformer) {
    List<Class<?>> owed = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (transformer.owes(type)) {
        owed.add(type);
      }
    }
    if (owed.isEmpty()) {
      return;
    }
    try {
      instrumentation.retransformClasses(owed.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException e) {
      throw new IllegalStateException("this JVM does not let its classes be guarded", e);
    }
  }

  /** Lets {@link testsmith.runtime.Pools} run a task. The subject's classes gain no access. */
  private static void openForkJoinTasks(Instrumentation instrumentation) {
    try {
      Method moduleOf = Class.class.getMethod("getModule");
      Set<Object> runtime = Collections.singleton(moduleOf.invoke(Guard.class));
      Set<?> noSet = Collections.emptySet();
      Map<?, ?> noMap = Collections.emptyMap();
      Map<?, ?> opens = Collections.singletonMap("java.util.concurrent", runtime);
      Class<?> module = moduleOf.getReturnType();
      Instrumentation.class
          .getMethod(
              "redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
          .invoke(
              instrumentation, moduleOf.invoke(Object.class), noSet, noMap, opens, noSet, noMap);
    } catch (NoSuchMethodException beforeModules) {
      // Java 8 hides nothing from reflection.
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JVM does not let its thread pools be guarded", e);
    }
  }

  private static void requireKnownFileSystem() {
    Class<?> provider = FileSystems.getDefault().provider().getClass();
    for (Class<?> type = provider; type != null; type = type.getSuperclass()) {
      if (FileHooks.isProvider(type)) {
        return;
      }
    }
    throw new IllegalStateException("cannot guard the file system of " + provider.getName());
  }
}
