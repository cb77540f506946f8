package testsmith.runtime;

import java.lang.reflect.Array;
import java.security.MessageDigest;
import java.text.Format;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import testsmith.runtime.Snapshot.Restorer;

/**
 * Saves the arrays and the JDK's containers of a {@link Snapshot}. Those of a dependency are taken
 * for its caches, unless something was set in them outright.
 */
@SuppressWarnings({"unchecked", "ReferenceEquality"})
final class Containers {
  /** Larger containers are compared by size alone, unless something was stored in them. */
  private static final int MAX_COMPARED = 16;

  private static final int MAX_COMPARED_ARRAY = 64;
  private static final int MAX_ARRAY = 4096;

  private static final Pattern BUFFER = Pattern.compile(".*(Buffer|Recycler|SoftReference)");

  private Containers() {}

  /**
   * Gives null if there is nothing to put back, and adds the contents to {@code pending}. {@code
   * isStart} says that the static field holds the object itself.
   */
  static Restorer save(Object object, boolean isProjects, boolean isStart, Deque<Object> pending) {
    String name = object.getClass().getName();
    if (object.getClass().isArray()) {
      return saveArray(object, isProjects && isStart, pending);
    }
    if (name.contains("Unmodifiable") || name.contains("Immutable") || name.contains("$Empty")) {
      return null;
    }
    if (object instanceof Map) {
      return saveMap((Map<Object, Object>) object, isProjects, pending);
    }
    if (object instanceof Collection) {
      return saveCollection((Collection<Object>) object, isProjects, pending);
    }
    if (object instanceof AtomicReference) {
      return saveReference((AtomicReference<Object>) object, isProjects, pending);
    }
    if (object instanceof StringBuilder) {
      return saveBuilder((StringBuilder) object, isProjects);
    }
    boolean isScratch =
        object instanceof Format
            || object instanceof Calendar
            || object instanceof Matcher
            || object instanceof MessageDigest;
    if (isScratch) {
      // Using one of these changes it, which a test on another thread would notice.
      return isProjects && isStart ? () -> Marks.WROTE_STATIC : null;
    }
    return saveAtomic(object, isProjects);
  }

  private static Restorer saveAtomic(Object object, boolean isProjects) {
    if (object instanceof AtomicInteger) {
      int value = ((AtomicInteger) object).get();
      return () -> counted(object, value, ((AtomicInteger) object).getAndSet(value), isProjects);
    }
    if (object instanceof AtomicLong) {
      long value = ((AtomicLong) object).get();
      return () -> counted(object, value, ((AtomicLong) object).getAndSet(value), isProjects);
    }
    if (object instanceof AtomicBoolean) {
      boolean value = ((AtomicBoolean) object).get();
      return () ->
          marks(((AtomicBoolean) object).getAndSet(value) != value, Writes.isStoredIn(object));
    }
    return null;
  }

  private static int counted(Object counter, long before, long after, boolean isProjects) {
    return marks(after != before, Writes.isStoredIn(counter) || (isProjects && after < before));
  }

  private static Restorer saveReference(
      AtomicReference<Object> reference, boolean isProjects, Deque<Object> pending) {
    Object value = reference.get();
    Snapshot.offer(value, pending);
    return () -> {
      Object left = reference.getAndSet(value);
      boolean leaks =
          Writes.isStoredIn(reference)
              ? !Snapshot.same(left, Writes.replacedIn(reference))
              : isProjects && value != null;
      return marks(!Snapshot.same(left, value), leaks);
    };
  }

  private static Restorer saveBuilder(StringBuilder builder, boolean isProjects) {
    String value = builder.toString();
    return () -> {
      boolean changed = !value.contentEquals(builder);
      builder.replace(0, builder.length(), value);
      return marks(changed, isProjects);
    };
  }

  private static Restorer saveArray(Object array, boolean isWatched, Deque<Object> pending) {
    int length = Array.getLength(array);
    if (length == 0 || length > MAX_ARRAY) {
      return null;
    }
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    if (array instanceof Object[]) {
      for (Object element : (Object[]) array) {
        Snapshot.offer(element, pending);
      }
    }
    // Copying is quicker than comparing, and bytes or characters that change are a scratch buffer.
    boolean isCompared =
        isWatched
            && length <= MAX_COMPARED_ARRAY
            && !(array instanceof byte[] || array instanceof char[]);
    return () -> {
      boolean leaks = isCompared && isOverwritten(array, copy);
      System.arraycopy(copy, 0, array, 0, length);
      return marks(leaks, true);
    };
  }

  /** An empty element that was filled is taken for a lazily computed one. */
  private static boolean isOverwritten(Object array, Object before) {
    if (!(array instanceof Object[])) {
      return !Objects.deepEquals(array, before);
    }
    Object[] old = (Object[]) before;
    for (int i = 0; i < old.length; i++) {
      if (old[i] != null && !Snapshot.same(old[i], ((Object[]) array)[i])) {
        return true;
      }
    }
    return false;
  }

  private static Restorer saveMap(
      Map<Object, Object> map, boolean isProjects, Deque<Object> pending) {
    Object[] keys = map.keySet().toArray();
    Object[] values = map.values().toArray();
    for (Object value : values) {
      Snapshot.offer(value, pending);
    }
    boolean isThreadSafe =
        map instanceof ConcurrentMap || map.getClass().getName().contains("Synchronized");
    return () -> {
      boolean isSet = Writes.isStoredIn(map);
      if (!differs(map.keySet(), keys, isSet) && !differs(map.values(), values, isSet)) {
        return 0;
      }
      int marks = marks(true, isSet || (isProjects && map.size() < keys.length));
      map.clear();
      for (int i = 0; i < keys.length; i++) {
        map.put(keys[i], values[i]);
      }
      return isProjects && !isThreadSafe ? marks | Marks.WROTE_STATIC : marks;
    };
  }

  private static Restorer saveCollection(
      Collection<Object> collection, boolean isProjects, Deque<Object> pending) {
    Object[] elements = collection.toArray();
    for (Object element : elements) {
      Snapshot.offer(element, pending);
    }
    return () -> {
      boolean changed = differs(collection, elements, false);
      if (!changed) {
        return 0;
      }
      boolean leaks = isProjects && !(isPool(elements) && isPool(collection.toArray()));
      collection.clear();
      Collections.addAll(collection, elements);
      return marks(true, leaks);
    };
  }

  /** Whether a collection holds only buffers that wait to be used again. */
  private static boolean isPool(Object[] elements) {
    for (Object element : elements) {
      boolean isBuffer =
          element instanceof Appendable
              || element instanceof byte[]
              || element instanceof char[]
              || (element != null && BUFFER.matcher(element.getClass().getName()).matches());
      if (!isBuffer) {
        return false;
      }
    }
    return true;
  }

  private static boolean differs(Collection<?> now, Object[] before, boolean isSuspect) {
    if (now.size() != before.length) {
      return true;
    }
    if (before.length > 0 && (isSuspect || before.length <= MAX_COMPARED)) {
      int i = 0;
      for (Object element : now) {
        if (!Snapshot.same(element, before[i++])) {
          return true;
        }
      }
    }
    return false;
  }

  private static int marks(boolean isChanged, boolean leaks) {
    return !isChanged ? 0 : leaks ? Snapshot.LEAKED : Marks.LEFT_CHANGED;
  }
}
