package testsmith.runtime;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Properties;

/** Settings that a test may change only if it changes them back, or only in a copy. */
public final class Settings {
  public static final String CHANGES_PROPERTY = "changes a system property";

  private static String name;
  private static int priority;
  private static ClassLoader contextLoader;
  private static Thread.UncaughtExceptionHandler handler;
  private static LentProperties lent;

  private Settings() {}

  /** What {@code System.getProperties} returns: a copy, since views could change the original. */
  public static Properties lendProperties(Properties real) {
    if (!Guard.watching()) {
      return real;
    }
    if (lent == null) {
      lent = new LentProperties(real);
    }
    return lent;
  }

  /**
   * Stands in for {@code System.getProperties} in class path code, which sees the world's values.
   */
  public static Properties getProperties() {
    Properties properties = System.getProperties();
    if (properties instanceof LentProperties) {
      Guard.mark(Marks.MACHINE);
      ((LentProperties) properties).showWorld();
    }
    return properties;
  }

  /**
   * The JDK's objects may be shared by the whole JVM, as small numbers, literal strings and enum
   * constants are. Once 1 has become 0, neither other tests nor the agent can work. The inherited
   * fields of the subject's own objects may be assigned, and so may those of an exception.
   */
  public static void assignByReflection(Field field, Object target) {
    if (!Guard.watching() || !Callers.isJdk(field.getDeclaringClass())) {
      return;
    }
    boolean isShared =
        Modifier.isStatic(field.getModifiers())
            || target instanceof Enum
            || (target != null
                && Callers.isJdk(target.getClass())
                && !(target instanceof Throwable));
    if (isShared && !(Modifier.isPublic(field.getModifiers()) && target != null)) {
      Guard.refuse("changes an object of the JDK's by reflection");
    }
  }

  static boolean isNameUnchanged(String current) {
    return current.equals(name);
  }

  static void remember(Thread thread) {
    name = thread.getName();
    priority = thread.getPriority();
    contextLoader = thread.getContextClassLoader();
    handler = thread.getUncaughtExceptionHandler();
  }

  /** Puts back what {@link #remember} saw. Returns what the test left changed, or null. */
  @SuppressWarnings("ThreadPriorityCheck")
  static String restore(Thread thread) {
    String change = null;
    if (Thread.interrupted()) {
      change = "leaves its thread interrupted";
    }
    if (!thread.getName().equals(name)) {
      thread.setName(name);
      change = "renames its thread";
    }
    if (thread.getPriority() != priority) {
      thread.setPriority(priority);
      change = "changes its thread's priority";
    }
    if (thread.getContextClassLoader() != contextLoader) {
      thread.setContextClassLoader(contextLoader);
      change = "changes its thread's context class loader";
    }
    if (thread.getUncaughtExceptionHandler() != handler) {
      thread.setUncaughtExceptionHandler(handler);
      change = "changes its thread's exception handler";
    }
    if (lent != null) {
      if (lent.isChanged()) {
        change = CHANGES_PROPERTY;
      }
      lent = null;
    }
    return change;
  }

  /** Refuses the usual changes at once. Any other shows when the test ends. */
  private static final class LentProperties extends Properties {
    private static final long serialVersionUID = 1L;

    private final Properties original = new Properties();
    private boolean showsWorld;

    LentProperties(Properties real) {
      for (Map.Entry<Object, Object> entry : real.entrySet()) {
        lend(entry.getKey(), entry.getValue());
      }
    }

    /** Each machine has a property of its own too, so that no list of them is asserted. */
    void showWorld() {
      showsWorld = true;
      lend("made.up." + World.machine.number, "");
      for (String key : World.machine.propertyNames()) {
        lend(key, World.machine.property(key, false));
      }
    }

    private void lend(Object key, Object value) {
      super.put(key, value);
      original.put(key, value);
    }

    @Override
    public String getProperty(String key) {
      return showsWorld && Guard.watching() ? Variables.lookUp(key, true) : super.getProperty(key);
    }

    @Override
    public synchronized Object get(Object key) {
      return showsWorld && key instanceof String && Guard.watching()
          ? getProperty((String) key)
          : super.get(key);
    }

    @Override
    public synchronized boolean containsKey(Object key) {
      return get(key) != null;
    }

    boolean isChanged() {
      return !original.equals(this);
    }

    @Override
    public synchronized Object put(Object key, Object value) {
      Guard.refuse(CHANGES_PROPERTY);
      return super.put(key, value);
    }

    @Override
    public synchronized Object remove(Object key) {
      Guard.refuse(CHANGES_PROPERTY);
      return super.remove(key);
    }

    @Override
    public synchronized void clear() {
      Guard.refuse(CHANGES_PROPERTY);
      super.clear();
    }

    @Override
    public synchronized Object clone() {
      return original.clone();
    }
  }
}
