package testsmith.check;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import testsmith.load.BuildLoader;
import testsmith.load.Progress;
import testsmith.runtime.Guard;

/**
 * Holds JUnit and {@code testsmith.check.junit}, which drives it, apart from both the agent and the
 * subject. {@link Referee} is the one type of the agent's that they share.
 */
final class JUnitLoader extends URLClassLoader {
  static final String DRIVER_PACKAGE = "testsmith.check.junit.";

  private final Map<String, Boolean> known = new ConcurrentHashMap<>();
  private final Map<String, BiConsumer<Class<?>, Referee>> drivers = new HashMap<>();

  JUnitLoader(String junitJar) {
    super(locations(junitJar), BuildLoader.platform());
    // JUnit's own asserts are not what is being checked.
    setDefaultAssertionStatus(false);
  }

  /** Runs the referee's tests of one class. */
  void launch(Class<?> testClass, boolean usesJUnit4, Referee referee) {
    Thread thread = Thread.currentThread();
    ClassLoader outer = thread.getContextClassLoader();
    // JUnit finds extensions through the context loader, and must not find the subject's.
    thread.setContextClassLoader(this);
    try {
      drivers
          .computeIfAbsent(usesJUnit4 ? "VintageDriver" : "JupiterDriver", this::newDriver)
          .accept(testClass, referee);
    } finally {
      thread.setContextClassLoader(outer);
    }
  }

  boolean has(String className) {
    return known.computeIfAbsent(
        className, name -> findResource(name.replace('.', '/') + ".class") != null);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.equals(Referee.class.getName())) {
      return Referee.class;
    }
    if (name.equals(Referee.Action.class.getName())) {
      return Referee.Action.class;
    }
    Guard.pause();
    try {
      return super.loadClass(name, resolve);
    } finally {
      Guard.resume();
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Class<?> found = super.findClass(name);
    Progress.beat();
    return found;
  }

  @SuppressWarnings("unchecked")
  private BiConsumer<Class<?>, Referee> newDriver(String name) {
    try {
      return (BiConsumer<Class<?>, Referee>)
          loadClass(DRIVER_PACKAGE + name).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot start JUnit", e);
    }
  }

  private static URL[] locations(String junitJar) {
    try {
      URL agent = JUnitLoader.class.getProtectionDomain().getCodeSource().getLocation();
      return new URL[] {new File(junitJar).toURI().toURL(), agent};
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(junitJar, e);
    }
  }
}
