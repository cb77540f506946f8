package testsmith.runtime;

import java.io.File;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Environment variables and system properties, as a test sees them. A value comes from the build's
 * own files, from the world's {@link Machine} or from {@link Questions}, and never from the user.
 * Only the last run of the final check is given the real values.
 */
public final class Variables {
  private static final int NOBODY = 0;
  private static final int DEPENDENCY = 1;
  private static final int PROJECT = 2;

  /** The properties that the JVM sets, as opposed to those that the build or the user gives it. */
  private static final Pattern SET_BY_JVM =
      Pattern.compile(
          "java\\.(vm|vendor|runtime|specification|version|io\\.tmpdir|compiler|ext|endorsed).*"
              + "|(sun|jdk\\.debug|awt|file\\.encoding|native|stdin|stdout|stderr)(\\..*)?");

  private static final Map<Object, Object> properties = new HashMap<>(System.getProperties());

  private static Map<String, String> setByBuild = Collections.emptyMap();
  private static Situation real;

  /** Who is about to ask for a property. The JDK's own questions get the JVM's own answers. */
  private static int asker;

  static {
    // The worker sets these for itself, and a written test will not find them set.
    if (properties.remove("testsmith.headless") != null) {
      properties.remove("java.awt.headless");
    }
    properties.remove("testsmith.scratch");
  }

  /** What the tests will really run with. */
  private static final class Situation {
    final Map<String, String> variables;
    final Map<String, String> properties;

    Situation(Map<String, String> variables, Map<String, String> properties) {
      this.variables = Collections.unmodifiableMap(variables);
      this.properties = properties;
    }
  }

  private Variables() {}

  /** Gives the variables whose values are written out in the build's own files. */
  public static void setByBuild(Map<String, String> variables) {
    setByBuild = variables;
  }

  /**
   * Shows tests the real variables, and these properties besides the JVM's, until they are hidden.
   */
  public static void showReal(Map<String, String> variables, Map<String, String> moreProperties) {
    real = new Situation(variables, moreProperties);
  }

  public static void hideReal() {
    real = null;
  }

  /** Runs before class path code calls a method that asks for a property. */
  public static void asking(boolean isProject) {
    if (Guard.watching()) {
      asker = isProject ? PROJECT : DEPENDENCY;
    }
  }

  /** Stands in for a reference to the method, where there is no call to put a hook before. */
  public static String getProperty(String key) {
    return getProperty(key, null);
  }

  public static String getProperty(String key, String fallback) {
    asking(true);
    return System.getProperty(key, fallback);
  }

  /** What {@code System.getProperty(key)} returns. */
  public static String property(String found, String key) {
    return propertyOr(found, key, null);
  }

  /** What {@code System.getProperty(key, fallback)} returns. */
  public static String propertyOr(String found, String key, String fallback) {
    if (!Guard.watching()) {
      return found;
    }
    int who = asker;
    asker = NOBODY;
    if (who == NOBODY && !key.equals("line.separator")) {
      return found;
    }
    String value = lookUp(key, who == PROJECT);
    return value == null ? fallback : value;
  }

  /** What {@code System.getenv(name)} returns. */
  public static String variable(String name) {
    if (real != null) {
      return real.variables.get(name);
    }
    if (setByBuild.containsKey(name)) {
      return portable(setByBuild.get(name));
    }
    Questions.note();
    String fact = World.machine.variables.get(name);
    return fact != null ? fact : Questions.answer(name);
  }

  /** What {@code System.getenv()} returns. */
  public static Map<String, String> variables() {
    return real != null ? real.variables : Collections.unmodifiableMap(new AllVariables());
  }

  static void restart() {
    asker = NOBODY;
  }

  public static boolean isReal() {
    return real != null;
  }

  /** Null if the property is unset. */
  static String lookUp(String key, boolean isProject) {
    if (key.equals("line.separator")) {
      return Separators.line();
    }
    Object given = properties.get(key);
    if (real != null) {
      return real.properties.getOrDefault(key, given == null ? null : given.toString());
    }
    String fact = World.machine.property(key, isProject);
    if (fact != null) {
      Guard.mark(Marks.MACHINE | (key.startsWith("user.") ? Marks.QUESTION : 0));
      return fact;
    }
    fact = World.regionalProperty(key);
    if (fact != null) {
      return fact;
    }
    if (given == null) {
      // A library has many switches that nobody sets, and only the build could set one.
      return isProject ? Questions.answer(key) : null;
    }
    if (SET_BY_JVM.matcher(key).matches()) {
      Environment.mark();
      return given.toString();
    }
    return portable(given.toString());
  }

  /** A path that the build sets leads elsewhere in another checkout. */
  private static String portable(String value) {
    if (!new File(value).isAbsolute()) {
      return value;
    }
    Questions.note();
    int machine = World.machine.number;
    return machine == 0 ? value : "/checkout-" + machine + value + "-" + machine;
  }

  private static final class AllVariables extends AbstractMap<String, String> {
    @Override
    public String get(Object name) {
      return variable((String) name);
    }

    @Override
    public boolean containsKey(Object name) {
      return get(name) != null;
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
      Map<String, String> all = new TreeMap<>(World.machine.variables);
      for (String name : setByBuild.keySet()) {
        all.put(name, variable(name));
      }
      if (Questions.answer("CI") != null) {
        all.put("CI", Questions.answer("CI"));
      }
      return all.entrySet();
    }
  }
}
