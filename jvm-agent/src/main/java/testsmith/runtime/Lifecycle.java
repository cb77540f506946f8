package testsmith.runtime;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Keeps a subject's code from running where the guards cannot see it. */
public final class Lifecycle {
  /** Null unless the running test's finalisers are to be tried. */
  private static List<Object> finalisable;

  private Lifecycle() {}

  public static void loadLibrary(Class<?> caller) {
    if (Guard.armed() && (caller == null || !Callers.isJdk(caller))) {
      Guard.refuseDamage("loads a native library");
    }
  }

  /** A finaliser would run later, on an unguarded thread, and many delete a file. */
  public static boolean skipsFinaliser(Object created) {
    boolean skips = Guard.armed() && !Callers.isJdk(created.getClass());
    if (skips && finalisable != null && !Guard.isInitialising()) {
      finalisable.add(created);
    }
    return skips;
  }

  /** Keeps the objects that the next test makes for {@link #runFinalisers}. */
  public static void keepFinalisable() {
    finalisable = new ArrayList<>();
  }

  /**
   * Where a written test runs, its objects' finalisers do too, so they are tried under the guards.
   */
  public static void runFinalisers() {
    List<Object> objects = finalisable == null ? Collections.emptyList() : finalisable;
    finalisable = null;
    for (Object object : objects) {
      runFinaliser(object, object.getClass());
    }
  }

  private static void runFinaliser(Object object, Class<?> type) {
    try {
      Method finaliser = type.getDeclaredMethod("finalize");
      finaliser.setAccessible(true);
      finaliser.invoke(object);
    } catch (NoSuchMethodException inherited) {
      runFinaliser(object, type.getSuperclass());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError ignored) {
      // The JVM ignores what a finaliser throws, and a refusal has been recorded.
    }
  }

  /** Stands in for the sleep in a button's {@code doClick}, which only lets a person see it. */
  public static void holdButtonDown(long millis) throws InterruptedException {
    if (!Guard.watching()) {
      Thread.sleep(millis);
    }
  }

  public static void gc(Runtime runtime) {
    if (!Guard.watching()) {
      runtime.gc();
    }
  }
}
