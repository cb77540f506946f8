package testsmith.runtime;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Hooks before JDK calls that compare or search, where bytecode shows no distance. Each takes the
 * call's first two operands and a pair of edges, of which the second means "found". They look only
 * at JDK objects, since running the subject's code here would add coverage that no test has.
 */
public final class Lookups {
  private static final int MAX_KEYS = 24;

  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,2}");

  private Lookups() {}

  public static void equal(Object left, Object right, int edge) {
    if (!isWanted(edge)) {
      return;
    }
    if (isText(left) && isText(right)) {
      String found = text(left);
      String wanted = text(right);
      report(edge, TextDistance.toEqual(found, wanted), found, wanted);
    } else if (isInteger(left) && isInteger(right)) {
      report(edge, integer(left), integer(right));
    }
  }

  public static void equalIgnoringCase(Object left, Object right, int edge) {
    if (isWanted(edge) && isText(left) && isText(right)) {
      String found = text(left);
      String wanted = text(right);
      double distance =
          TextDistance.toEqual(found.toLowerCase(Locale.ROOT), wanted.toLowerCase(Locale.ROOT));
      report(edge, distance, found, wanted);
    }
  }

  public static void startsWith(Object whole, Object part, int edge) {
    if (isWanted(edge) && isText(whole) && isText(part)) {
      String wanted = text(part);
      String found = text(whole);
      found = found.substring(0, Math.min(found.length(), wanted.length()));
      report(edge, TextDistance.toEqual(found, wanted), found, wanted);
    }
  }

  public static void endsWith(Object whole, Object part, int edge) {
    if (isWanted(edge) && isText(whole) && isText(part)) {
      String wanted = text(part);
      String found = text(whole);
      found = found.substring(Math.max(0, found.length() - wanted.length()));
      report(edge, TextDistance.toEqual(found, wanted), found, wanted);
    }
  }

  public static void contains(Object whole, Object part, int edge) {
    if (isWanted(edge) && isText(whole) && isText(part)) {
      String wanted = text(part);
      String found = TextDistance.nearestPart(text(whole), wanted);
      report(edge, TextDistance.toEqual(found, wanted), found, wanted);
    }
  }

  public static void containsChar(Object whole, int character, int edge) {
    if (isWanted(edge)) {
      contains(whole, String.valueOf((char) character), edge);
    }
  }

  public static void empty(Object value, int edge) {
    if (isWanted(edge)) {
      Collection<?> keys = keys(value);
      if (keys != null || isText(value)) {
        report(edge, keys != null ? keys.size() : text(value).length(), 0);
      }
    }
  }

  /** For a call that parses a number, and so ends the test unless its text is one. */
  public static void number(Object text, int edge) {
    if (isWanted(edge) && text instanceof String) {
      matcher(NUMBER, text, edge);
    }
  }

  /** For {@code text.matches(regex)}. */
  public static void matches(Object text, Object regex, int edge) {
    if (isWanted(edge) && text instanceof String && regex instanceof String) {
      try {
        matcher(Pattern.compile((String) regex), text, edge);
      } catch (IllegalArgumentException malformed) {
        // The call that follows throws the same, where the subject expects it.
      }
    }
  }

  /** For {@code pattern.matcher(text)} and {@code Pattern.matches(regex, text)}. */
  public static void matcher(Object pattern, Object text, int edge) {
    if (pattern instanceof String) {
      matches(text, pattern, edge);
    } else if (isWanted(edge) && pattern instanceof Pattern && text instanceof String) {
      Pattern compiled = (Pattern) pattern;
      if (compiled.matcher((String) text).matches()) {
        found(edge);
      } else {
        Edges.take(edge);
        Edges.missText(edge + 1, 1, Edges.PATTERN, (String) text, compiled.pattern());
      }
    }
  }

  /** For a look-up in a map or a collection: the distance is that of the nearest key. */
  public static void holds(Object container, Object key, int edge) {
    if (!isWanted(edge) || !(key instanceof String || isInteger(key))) {
      return;
    }
    Collection<?> keys = keys(container);
    if (keys == null) {
      return;
    }
    // Iterating must not mark the test as depending on an order that the subject never saw.
    int marks = Guard.marks;
    Object nearest = key instanceof String ? "" : (Object) 0;
    double least = Double.MAX_VALUE;
    int looked = 0;
    for (Object other : keys) {
      double distance = key.equals(other) ? 0 : distance(other, key);
      if (distance < least) {
        least = distance;
        nearest = other;
      }
      if (++looked == MAX_KEYS) {
        break;
      }
    }
    Guard.marks = marks;
    if (least == 0) {
      found(edge);
    } else if (key instanceof String) {
      report(edge, least, (String) key, (String) nearest);
    } else {
      Edges.take(edge);
      Edges.missNumbers(edge + 1, least, Edges.INTEGERS, integer(key), integer(nearest));
    }
  }

  private static double distance(Object other, Object key) {
    if (other == null || other.getClass() != key.getClass()) {
      return Double.MAX_VALUE;
    }
    return key instanceof String
        ? TextDistance.toEqual((String) other, (String) key)
        : Math.abs((double) integer(other) - (double) integer(key)) + 0.5;
  }

  private static Collection<?> keys(Object container) {
    Class<?> type = container == null ? null : container.getClass();
    if (type == HashMap.class || type == LinkedHashMap.class || type == TreeMap.class) {
      return ((Map<?, ?>) container).keySet();
    }
    boolean plain =
        type == ArrayList.class
            || type == HashSet.class
            || type == LinkedHashSet.class
            || type == TreeSet.class
            || type == Arrays.asList().getClass();
    return plain ? (Collection<?>) container : null;
  }

  private static boolean isWanted(int edge) {
    boolean isWatched = Edges.isPairWatched(edge) && Edges.hits[edge] < Edges.WATCHED_HITS;
    return (Edges.listeners > 0 || isWatched) && Steps.initialising == 0;
  }

  private static void report(int edge, double distance, String found, String wanted) {
    if (distance == 0) {
      found(edge);
    } else {
      Edges.take(edge);
      Edges.missText(edge + 1, distance, Edges.TEXTS, found, wanted);
    }
  }

  private static void report(int edge, long left, long right) {
    if (left == right) {
      found(edge);
    } else {
      Edges.take(edge);
      Jumps.missLongs(edge + 1, left, right);
    }
  }

  private static void found(int edge) {
    Edges.take(edge + 1);
    Edges.carryNothing();
    Edges.missNumbers(edge, 1, Edges.NO_OPERANDS, 0, 0);
  }

  private static boolean isText(Object value) {
    return value instanceof String
        || value instanceof StringBuilder
        || value instanceof byte[]
        || value instanceof char[];
  }

  private static String text(Object value) {
    if (value instanceof byte[]) {
      return new String((byte[]) value, StandardCharsets.ISO_8859_1);
    }
    return value instanceof char[] ? new String((char[]) value) : value.toString();
  }

  private static boolean isInteger(Object value) {
    return value instanceof Integer || value instanceof Long || value instanceof Character;
  }

  private static long integer(Object value) {
    return value instanceof Character ? (Character) value : ((Number) value).longValue();
  }
}
