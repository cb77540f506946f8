package testsmith.runtime;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Marks an order that may differ in another JVM: of a hash table, or of reflection's results. */
public final class Order {
  private static final Comparator<Object> BY_TEXT = new ByText();

  private Order() {}

  /** Reads the buckets, since asking the map for its keys could run a subclass's code. */
  public static void iterateBuckets(Map<?, ?> map, Object[] buckets) {
    if (Guard.lacks(Marks.IDENTITY)
        && buckets != null
        && !(map instanceof LinkedHashMap)
        && hasIdentityKey(buckets)) {
      iterateUnordered(map);
    }
  }

  /** For a map or set whose order is unspecified whatever its keys. */
  public static void iterateUnordered(Object container) {
    // The JDK iterates over such containers for its own ends, where the order does not show.
    if (Guard.lacks(Marks.IDENTITY) && size(container) > 1 && Callers.reachesTestDirectly()) {
      Guard.mark(Marks.IDENTITY);
    }
  }

  public static Method[] getMethods(Class<?> type) {
    return sorted(type.getMethods());
  }

  public static Method[] getDeclaredMethods(Class<?> type) {
    return sorted(type.getDeclaredMethods());
  }

  public static Constructor<?>[] getConstructors(Class<?> type) {
    return sorted(type.getConstructors());
  }

  public static Constructor<?>[] getDeclaredConstructors(Class<?> type) {
    return sorted(type.getDeclaredConstructors());
  }

  private static <T> T[] sorted(T[] members) {
    if (members.length > 1) {
      Guard.mark(Marks.IDENTITY);
      Arrays.sort(members, BY_TEXT);
    }
    return members;
  }

  private static int size(Object container) {
    return container instanceof Map
        ? ((Map<?, ?>) container).size()
        : ((Collection<?>) container).size();
  }

  private static boolean hasIdentityKey(Object[] buckets) {
    int seen = 0;
    for (int i = 0; i < buckets.length && seen < Identity.SAMPLE; i++) {
      if (buckets[i] != null) {
        seen++;
        Object key = ((Map.Entry<?, ?>) buckets[i]).getKey();
        // A concurrent map hides colliding keys behind a node without one.
        boolean hidden = key == null && buckets[i].getClass().getName().endsWith("$TreeBin");
        if (hidden || Identity.hashesByIdentity(key)) {
          return true;
        }
      }
    }
    return false;
  }

  private static final class ByText implements Comparator<Object> {
    @Override
    public int compare(Object left, Object right) {
      return left.toString().compareTo(right.toString());
    }
  }
}
