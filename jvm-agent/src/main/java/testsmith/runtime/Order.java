package testsmith.runtime;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/**
 * Marks and varies an order that may differ in another JVM: of a hash table, or of reflection's
 * results.
 */
public final class Order {
  private static final Comparator<Object> BY_TEXT = new ByText();

  private Order() {}

  /** Reads the buckets, since asking the map for its keys could run a subclass's code. */
  public static void iterateBuckets(Map<?, ?> map, Object[] buckets) {
    if (Guard.lacks(Marks.IDENTITY) && buckets != null && !(map instanceof LinkedHashMap)) {
      Object key = identityKey(buckets);
      if (key != null && shows(map)) {
        Identity.mark(key);
      }
    }
  }

  /** For a map or set whose order is unspecified whatever its keys. */
  public static void iterateUnordered(Object container) {
    if (Guard.lacks(Marks.IDENTITY) && shows(container)) {
      Guard.mark(Marks.IDENTITY);
    }
  }

  // These three stand in for the constants that decide the order of Set.of and Map.of.

  public static int salt() {
    return World.order == 0 ? 0 : (int) Dice.mix(World.order) >>> 1 | (World.order << 31);
  }

  public static long salt32() {
    return World.order == 0 ? 0 : Dice.mix(World.order) >>> 32;
  }

  public static boolean isReversed() {
    return World.order % 2 == 0;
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
      if (World.order != 0) {
        Collections.shuffle(Arrays.asList(members), new Random(Dice.mix(World.order)));
      }
    }
    return members;
  }

  /** The JDK iterates over containers for its own ends too, where the order does not show. */
  private static boolean shows(Object container) {
    return size(container) > 1 && Callers.reachesTestDirectly();
  }

  private static int size(Object container) {
    return container instanceof Map
        ? ((Map<?, ?>) container).size()
        : ((Collection<?>) container).size();
  }

  /** A key that hashes by identity, or the node that may hide one. Null if there is none. */
  private static Object identityKey(Object[] buckets) {
    int seen = 0;
    for (int i = 0; i < buckets.length && seen < Identity.SAMPLE; i++) {
      if (buckets[i] != null) {
        seen++;
        Object key = ((Map.Entry<?, ?>) buckets[i]).getKey();
        // A concurrent map hides colliding keys behind a node without one.
        boolean hidden = key == null && buckets[i].getClass().getName().endsWith("$TreeBin");
        if (hidden || Identity.hashesByIdentity(key)) {
          return hidden ? buckets[i] : key;
        }
      }
    }
    return null;
  }

  private static final class ByText implements Comparator<Object> {
    @Override
    public int compare(Object left, Object right) {
      return left.toString().compareTo(right.toString());
    }
  }
}
