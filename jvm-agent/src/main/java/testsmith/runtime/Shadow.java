package testsmith.runtime;

/**
 * The hooks of code that runs while a path condition is recorded. A shadowed method keeps what
 * {@link #enter} gave it in a local variable, and passes that to every other hook.
 */
public final class Shadow {
  /** Follows a test. It is called with the guards paused. */
  public interface Listener {
    /** Gives null if the call is not to be followed. */
    Object enter(int method, Object[] arguments);

    void step(Object activation, int hook, Object value);
  }

  private static Listener listener;

  private Shadow() {}

  public static void use(Listener next) {
    listener = next;
  }

  public static Object enter(int method, Object[] arguments) {
    // Which test runs an initialiser depends on the worker.
    if (listener == null || Steps.initialising != 0) {
      return null;
    }
    Guard.pause();
    try {
      return listener.enter(method, arguments);
    } finally {
      Guard.resume();
    }
  }

  public static void step(Object value, Object activation, int hook) {
    if (activation == null || listener == null) {
      return;
    }
    Guard.pause();
    try {
      listener.step(activation, hook, value);
    } finally {
      Guard.resume();
    }
  }

  public static void step(int value, Object activation, int hook) {
    step(activation == null ? null : (Object) value, activation, hook);
  }

  public static void step(long value, Object activation, int hook) {
    step(activation == null ? null : (Object) value, activation, hook);
  }

  public static void step(float value, Object activation, int hook) {
    step(activation == null ? null : (Object) value, activation, hook);
  }

  public static void step(double value, Object activation, int hook) {
    step(activation == null ? null : (Object) value, activation, hook);
  }

  public static void step(Object activation, int hook) {
    step(null, activation, hook);
  }
}
