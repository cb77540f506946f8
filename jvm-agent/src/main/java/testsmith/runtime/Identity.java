package testsmith.runtime;

import java.lang.invoke.MethodType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.MathContext;
import java.time.chrono.Chronology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Marks a hash code that rests on an identity hash. It goes by the object's class and not by the
 * number, so it gives the same answer however the JVM makes those hashes.
 */
public final class Identity {
  /** How far to look into the JDK's containers, which may hold themselves. */
  private static final int DEPTH = 4;

  /** How many members of a container stand for all of them. */
  static final int SAMPLE = 16;

  /** The JDK's own implementations of these mix in the hash of a class or of an enum constant. */
  private static final Class<?>[] BUILT_ON_IDENTITY = {
    Type.class, AnnotatedType.class, MethodType.class, Chronology.class, MathContext.class
  };

  private static final ClassValue<Hashing> HASHING = new HashingOfClass();
  private static final ClassValue<List<Field>> COMPONENTS = new ComponentsOfRecord();

  private Identity() {}

  public static int identityHashCode(Object object) {
    if (object != null) {
      mark(object);
    }
    return System.identityHashCode(object);
  }

  /** Runs in {@code Object.toString}. The name of a lambda's class holds an address in memory. */
  public static void describe(Object object) {
    Guard.mark(Marks.IDENTITY | (object.getClass().isSynthetic() ? Marks.ENVIRONMENT : 0));
  }

  /** Stands in for {@code object.hashCode()}. */
  public static int hashOf(Object object) {
    int hash = object.hashCode();
    hashed(object);
    return hash;
  }

  /**
   * The same in a dependency. A framework hashes types to find them in its caches, which shows in
   * no result, so other hashes are tried but nothing is distrusted for it.
   */
  public static int hashInDependency(Object object) {
    if (object instanceof Type) {
      Guard.mark(Marks.IDENTITY);
      return object.hashCode();
    }
    return hashOf(object);
  }

  public static int hashCode(Object object) {
    int hash = Objects.hashCode(object);
    hashed(object);
    return hash;
  }

  public static int hashCode(Object[] objects) {
    int hash = Arrays.hashCode(objects);
    if (objects != null) {
      for (Object object : objects) {
        hashed(object);
      }
    }
    return hash;
  }

  public static int deepHashCode(Object[] objects) {
    int hash = Arrays.deepHashCode(objects);
    hashedDeeply(objects);
    return hash;
  }

  /** A record's own {@code hashCode} reaches its components through method handles. */
  public static void hashedRecord(Object record) throws IllegalAccessException {
    if (Guard.lacks(Marks.IDENTITY)) {
      for (Field component : COMPONENTS.get(record.getClass())) {
        hashed(component.get(record));
      }
    }
  }

  static boolean hashesByIdentity(Object object) {
    return hashesByIdentity(object, DEPTH);
  }

  private static void hashed(Object object) {
    if (Guard.lacks(Marks.IDENTITY) && hashesByIdentity(object)) {
      mark(object);
    }
  }

  /**
   * Marks the use of an object's identity hash. That of the JDK's constants lasts as long as the
   * JVM.
   */
  static void mark(Object object) {
    Class<?> type = object instanceof Class ? (Class<?>) object : object.getClass();
    boolean isJdks =
        Callers.isJdk(type)
            && (object instanceof Class || (type != Object.class && !type.isArray()));
    // An initialiser that goes through a table of classes mostly just fills another one.
    boolean isLasting = isJdks && (object instanceof Enum || !Guard.inInitialiser());
    Guard.mark(Marks.IDENTITY | (isLasting ? Marks.ENVIRONMENT : 0));
  }

  private static void hashedDeeply(Object object) {
    if (object instanceof Object[]) {
      for (Object element : (Object[]) object) {
        hashedDeeply(element);
      }
    } else if (object != null && !object.getClass().isArray()) {
      hashed(object);
    }
  }

  private static boolean hashesByIdentity(Object object, int depth) {
    if (object == null || object instanceof String) {
      return false;
    }
    Hashing hashing = HASHING.get(object.getClass());
    if (hashing != Hashing.MEMBERS || depth == 0) {
      return hashing == Hashing.IDENTITY;
    }
    // As a chore, so that looking inside does not count as the test's own iteration.
    Guard.enterChore();
    try {
      int seen = 0;
      for (Object member : members(object)) {
        if (hashesByIdentity(member, depth - 1)) {
          return true;
        }
        if (++seen == SAMPLE) {
          break;
        }
      }
      return false;
    } finally {
      Guard.exitChore();
    }
  }

  private static Collection<?> members(Object container) {
    if (container instanceof Map) {
      return ((Map<?, ?>) container).entrySet();
    }
    if (container instanceof Map.Entry) {
      Map.Entry<?, ?> entry = (Map.Entry<?, ?>) container;
      return Arrays.asList(entry.getKey(), entry.getValue());
    }
    if (container instanceof Optional) {
      return Arrays.asList(((Optional<?>) container).orElse(null), null);
    }
    return (Collection<?>) container;
  }

  private enum Hashing {
    IDENTITY,
    /** A JDK container, whose calls on its members pass no call site of the class path. */
    MEMBERS,
    OWN
  }

  private static final class HashingOfClass extends ClassValue<Hashing> {
    @Override
    protected Hashing computeValue(Class<?> type) {
      Guard.pause();
      try {
        Class<?> declarer = type.getMethod("hashCode").getDeclaringClass();
        if (declarer == Object.class || declarer == Enum.class || isBuiltOnIdentity(declarer)) {
          return Hashing.IDENTITY;
        }
        return Callers.isJdk(type) && isContainer(type) ? Hashing.MEMBERS : Hashing.OWN;
      } catch (NoSuchMethodException | LinkageError unknown) {
        // A signature names a missing class. A needless mark costs less than a flaky test.
        return Hashing.IDENTITY;
      } finally {
        Guard.resume();
      }
    }

    private static boolean isBuiltOnIdentity(Class<?> declarer) {
      for (Class<?> kind : BUILT_ON_IDENTITY) {
        if (kind.isAssignableFrom(declarer)) {
          return Callers.isJdk(declarer);
        }
      }
      return false;
    }

    private static boolean isContainer(Class<?> type) {
      return Collection.class.isAssignableFrom(type)
          || Map.class.isAssignableFrom(type)
          || Map.Entry.class.isAssignableFrom(type)
          || type == Optional.class;
    }
  }

  private static final class ComponentsOfRecord extends ClassValue<List<Field>> {
    @Override
    protected List<Field> computeValue(Class<?> type) {
      List<Field> components = new ArrayList<>();
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
          field.setAccessible(true);
          components.add(field);
        }
      }
      return components;
    }
  }
}
