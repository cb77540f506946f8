package testsmith.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads small arrays and JDK collections, without running the subject's code or leaving marks. */
public final class Contents {
  private static final int MAX_SIZE = 16;

  /** No wrappers, since they may hold a collection of the subject's. */
  private static final Pattern PLAIN =
      Pattern.compile(
          "java\\.util\\.((Array|Linked)List|(Linked)?Hash(Map|Set)|Tree(Map|Set)|EnumMap|RegularEnumSet"
              + "|Arrays\\$ArrayList|Collections\\$(Empty|Singleton)(List|Map|Set)"
              + "|ImmutableCollections\\$(List|Map|Set)\\w+)");

  private static final ClassValue<Boolean> IS_PLAIN =
      new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return PLAIN.matcher(type.getName()).matches();
        }
      };

  private Contents() {}

  /**
   * The elements or, for a map, each key followed by its value. A map or a set is sorted, so it may
   * have several keys only if they are texts, numbers or constants. Null for anything else.
   */
  public static Object[] of(Object value) {
    if (value instanceof Object[]) {
      return ((Object[]) value).length <= MAX_SIZE ? ((Object[]) value).clone() : null;
    }
    if (value == null || !IS_PLAIN.get(value.getClass())) {
      return null;
    }
    Collection<?> items =
        value instanceof Map ? ((Map<?, ?>) value).entrySet() : (Collection<?>) value;
    if (items.size() > MAX_SIZE) {
      return null;
    }
    Guard.enterChore();
    try {
      return value instanceof List ? items.toArray() : sorted(items, value instanceof Map);
    } finally {
      Guard.exitChore();
    }
  }

  private static Object[] sorted(Collection<?> items, boolean areEntries) {
    List<Object[]> rows = new ArrayList<>();
    for (Object item : items) {
      Map.Entry<?, ?> entry = areEntries ? (Map.Entry<?, ?>) item : null;
      rows.add(areEntries ? new Object[] {entry.getKey(), entry.getValue()} : new Object[] {item});
    }
    if (rows.size() > 1 && rows.stream().anyMatch(it -> sortKey(it[0]) == null)) {
      return null;
    }
    rows.sort(Comparator.comparing(it -> sortKey(it[0])));
    return rows.stream().flatMap(Arrays::stream).toArray();
  }

  private static String sortKey(Object key) {
    if (key instanceof Enum) {
      return ((Enum<?>) key).name();
    }
    return key instanceof String || key instanceof Integer || key instanceof Long
        ? key.toString()
        : null;
  }
}
