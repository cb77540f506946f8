package testsmith.execute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/** What the class of a value says about how to observe it. Every run on a mutant asks this. */
final class ValueClass {
  private static final List<Class<?>> PLAIN_LISTS =
      Arrays.asList(
          ArrayList.class,
          LinkedList.class,
          Arrays.asList().getClass(),
          Collections.emptyList().getClass(),
          Collections.singletonList(0).getClass());

  /** In the order of their tags. */
  private static final List<Class<?>> BOXES =
      Arrays.asList(
          Boolean.class,
          Byte.class,
          Character.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);

  private static final ClassValue<ValueClass> KNOWN =
      new ClassValue<ValueClass>() {
        @Override
        protected ValueClass computeValue(Class<?> type) {
          return new ValueClass(type);
        }
      };

  /** That of a box, or else {@link Tags#OBJECT}. */
  final int tag;

  final boolean isArray;
  final boolean isContainer;
  final boolean isPlainList;
  final boolean mayHaveSpelling;

  private ValueClass(Class<?> type) {
    tag = BOXES.contains(type) ? Tags.BOOLEAN + BOXES.indexOf(type) : Tags.OBJECT;
    isArray = type.isArray();
    isContainer = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    isPlainList =
        PLAIN_LISTS.contains(type)
            || type.getName().startsWith("java.util.ImmutableCollections$List");
    mayHaveSpelling = Spellings.mayExistFor(type);
  }

  static ValueClass of(Object value) {
    return KNOWN.get(value.getClass());
  }

  boolean isBoxed() {
    return tag != Tags.OBJECT;
  }
}
