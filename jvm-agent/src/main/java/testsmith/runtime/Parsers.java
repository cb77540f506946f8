package testsmith.runtime;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;

/**
 * Keeps the inner workings of the libraries for JSON and XML from costing a test anything. They
 * hash classes, list methods and look for providers, and none of that shows in what they parse.
 */
public final class Parsers {
  private static final String[] PACKAGES = {
    "com.fasterxml.jackson.",
    "tools.jackson.",
    "com.ctc.wstx.",
    "com.google.gson.",
    "org.json.",
    "jakarta.json.",
    "javax.json.",
    "org.eclipse.parsson.",
    "org.eclipse.yasson.",
    "org.glassfish.json.",
    "jakarta.xml.bind.",
    "javax.xml.bind.",
    "org.glassfish.jaxb.",
    "com.sun.xml.bind.",
    "com.sun.istack."
  };

  private static final Pattern VALIDATION =
      Pattern.compile(
          "((jakarta|javax).(validation|el)|org.hibernate.validator|org.apache.el)[./]");
  private static final int HOUSEKEEPING = Marks.IDENTITY | Marks.ENVIRONMENT;

  private static final Pattern MAPPER =
      Pattern.compile(
          ".*(Mapper|Object(Reader|Writer)|Gson|Factory(Impl)?|Context(Impl)?|ValidatorImpl)");

  /** The mappers that static fields lead to. None of their classes overrides {@code equals}. */
  private static final Set<Object> shared = Collections.newSetFromMap(new WeakHashMap<>());

  private static int depth;
  private static int marksOutside;

  private Parsers() {}

  /** Whether a class, by its binary or internal name, belongs to one of the libraries. */
  public static boolean holds(String className) {
    String name = className.replace('/', '.');
    for (String prefix : PACKAGES) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a class belongs to one of them or to Bean Validation, which works in the same way. */
  public static boolean isUnfollowed(String className) {
    return holds(className) || VALIDATION.matcher(className).lookingAt();
  }

  /**
   * Tells whether an object that a static field leads to is a mapper. Its caches then stay as tests
   * leave them, and no test may change its settings.
   */
  static boolean share(Object object) {
    String name = object.getClass().getName();
    boolean isMapper = isUnfollowed(name) && MAPPER.matcher(name).matches();
    if (isMapper) {
      shared.add(object);
    }
    return isMapper;
  }

  /** Runs as a method starts to change a mapper's settings. */
  public static void configure(Object mapper) {
    if (Steps.initialising == 0 && shared.contains(mapper)) {
      Guard.refuse("changes the settings of a static mapper");
    }
  }

  /** Runs as a method of a library starts to read or write a document. */
  public static void enter() {
    if (Steps.initialising == 0 && depth++ == 0) {
      marksOutside = Guard.marks;
    }
  }

  public static void exitReading() {
    exit(0);
  }

  /**
   * The order of an object's properties may be that of reflection. These marks have the test rerun
   * on classes that list their methods in other orders.
   */
  public static void exitWriting() {
    exit(Marks.INHERITED | Marks.INHERITED_CHANCE);
  }

  private static void exit(int inPlaceOfIdentity) {
    if (Steps.initialising == 0 && --depth == 0) {
      int added = (Guard.marks & Marks.IDENTITY) == 0 ? 0 : inPlaceOfIdentity;
      Guard.marks = (Guard.marks & ~HOUSEKEEPING) | marksOutside | added;
    }
  }
}
