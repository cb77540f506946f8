package testsmith.runtime;

/** Keeps a subject's code from running where the guards cannot see it. */
public final class Lifecycle {
  private Lifecycle() {}

  public static void loadLibrary(Class<?> caller) {
    if (Guard.armed() && (caller == null || !Callers.isJdk(caller))) {
      Guard.refuseDamage("loads a native library");
    }
  }

  /** A finaliser would run later, on an unguarded thread, and many delete a file. */
  public static boolean skipsFinaliser(Object created) {
    return Guard.armed() && !Callers.isJdk(created.getClass());
  }

  public static void gc(Runtime runtime) {
    if (!Guard.watching()) {
      runtime.gc();
    }
  }
}
