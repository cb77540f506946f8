package testsmith.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** The value of a static field and of the mutable objects near it, saved so as to be put back. */
@SuppressWarnings({"unchecked", "ReferenceEquality"})
final class Snapshot {
  /** State further from the field is not restored. */
  private static final int MAX_OBJECTS = 1500;

  /** Each array and JDK container costs time after every test, so only the nearest are restored. */
  private static final int MAX_CONTAINERS = 32;

  /** Larger containers are compared by size alone. */
  private static final int MAX_COMPARED = 16;

  private static final int MAX_ARRAY = 4096;

  private final List<Restorer> restorers = new ArrayList<>();

  /** By the hash of the field's name. These run only after a test that assigned such a field. */
  private final Map<Integer, List<Restorer>> fieldRestorers = new TreeMap<>();

  private int[] fieldHashes = {};

  /** Puts one thing back, and tells whether it had changed. */
  private interface Restorer {
    boolean restore() throws IllegalAccessException;
  }

  Snapshot() {}

  Snapshot(Field field) throws IllegalAccessException {

    if (!Modifier.isFinal(field.getModifiers())) {

      restorers.add(saveField(field, null));
    }
    List<Object> seen = new ArrayList<>();
    Deque<Object> pending = new ArrayDeque<>();
    offer(field.get(null), pending);
    while (!pending.isEmpty() && seen.size() < MAX_OBJECTS) {
      Object next = pending.remove();
      if (!containsSame(seen, next)) {
        seen.add(next);
        save(next, pending);
      }
    }
    fieldHashes = fieldRestorers.keySet().stream().mapToInt(Integer::intValue).toArray();
  }

  /** Puts everything back, and tells whether that changed anything that outlives a thread. */
  boolean restore() {
    boolean changed = run(restorers);
    for (int hash : fieldHashes) {
      changed |= Statics.assigned[hash] && run(fieldRestorers.get(hash));
    }
    return changed;
  }

  private static boolean run(List<Restorer> restorers) {
    boolean changed = false;
    for (int i = 0; i < restorers.size(); i++) {
      try {
        changed |= restorers.get(i).restore();
      } catch (IllegalAccessException | RuntimeException | Steps.Exhausted unmodifiable) {
        // A view cannot be written, and a key may fail to hash. Both are left as they are.
      }
    }
    return changed;
  }

  private void save(Object object, Deque<Object> pending) throws IllegalAccessException {
    Class<?> type = object.getClass();
    int count = restorers.size();
    if (type.isArray()) {
      saveArray(object, pending);
    } else if (object instanceof ThreadLocal) {
      restorers.add(
          () -> {
            ((ThreadLocal<?>) object).remove();
            return false;
          });
    } else if (type.getClassLoader() == null) {
      saveJdkObject(object, pending);
    } else {
      while (type.getClassLoader() == object.getClass().getClassLoader()) {
        for (Field field : type.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())) {
            field.setAccessible(true);
            offer(field.get(object), pending);
            if (!Modifier.isFinal(field.getModifiers())) {
              fieldRestorers
                  .computeIfAbsent(Statics.hashOf(field.getName()), hash -> new ArrayList<>())
                  .add(saveField(field, object));
            }
          }
        }
        type = type.getSuperclass();
      }
    }
    if (count >= MAX_CONTAINERS) {
      restorers.subList(count, restorers.size()).clear();
    }
  }

  private static Restorer saveField(Field field, Object owner) throws IllegalAccessException {
    Object value = field.get(owner);
    return () -> {
      boolean changed = !same(field.get(owner), value);
      if (changed) {
        field.set(owner, value);
      }
      return changed;
    };
  }

  private void saveArray(Object array, Deque<Object> pending) {
    int length = Array.getLength(array);
    if (length == 0 || length > MAX_ARRAY) {
      return;
    }
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    // Copying is quicker than comparing, and a static array that changes is mostly a scratch
    // buffer.
    restorers.add(
        () -> {
          System.arraycopy(copy, 0, array, 0, length);
          return false;
        });
    if (array instanceof Object[]) {
      for (Object element : (Object[]) array) {
        offer(element, pending);
      }
    }
  }

  private void saveJdkObject(Object object, Deque<Object> pending) {
    String name = object.getClass().getName();
    if (name.contains("Unmodifiable") || name.contains("Immutable") || name.contains("$Empty")) {
      return;
    }
    if (object instanceof Map) {
      saveMap((Map<Object, Object>) object, pending);
    } else if (object instanceof Collection) {
      saveCollection((Collection<Object>) object, pending);
    } else if (object instanceof AtomicInteger) {
      int value = ((AtomicInteger) object).get();
      restorers.add(() -> ((AtomicInteger) object).getAndSet(value) != value);
    } else if (object instanceof AtomicLong) {
      long value = ((AtomicLong) object).get();
      restorers.add(() -> ((AtomicLong) object).getAndSet(value) != value);
    } else if (object instanceof AtomicBoolean) {
      boolean value = ((AtomicBoolean) object).get();
      restorers.add(() -> ((AtomicBoolean) object).getAndSet(value) != value);
    } else if (object instanceof AtomicReference) {
      Object value = ((AtomicReference<Object>) object).get();
      restorers.add(() -> ((AtomicReference<Object>) object).getAndSet(value) != value);
    } else if (object instanceof StringBuilder) {
      StringBuilder builder = (StringBuilder) object;
      String value = builder.toString();
      restorers.add(
          () -> {
            boolean changed = !value.contentEquals(builder);
            builder.replace(0, builder.length(), value);
            return changed;
          });
    }
  }

  private void saveMap(Map<Object, Object> map, Deque<Object> pending) {
    Object[] keys = map.keySet().toArray();
    Object[] values = map.values().toArray();
    for (int i = 0; i < values.length; i++) {
      offer(values[i], pending);
    }
    restorers.add(
        () -> {
          boolean changed = differs(map.keySet(), keys) || differs(map.values(), values);
          if (changed) {
            map.clear();
            for (int i = 0; i < keys.length; i++) {
              map.put(keys[i], values[i]);
            }
          }
          return changed;
        });
  }

  private void saveCollection(Collection<Object> collection, Deque<Object> pending) {
    Object[] elements = collection.toArray();
    for (Object element : elements) {
      offer(element, pending);
    }
    restorers.add(
        () -> {
          boolean changed = differs(collection, elements);
          if (changed) {
            collection.clear();
            for (Object element : elements) {
              collection.add(element);
            }
          }
          return changed;
        });
  }

  private static boolean differs(Collection<?> now, Object[] before) {
    if (now.size() != before.length) {
      return true;
    }
    if (before.length > 0 && before.length <= MAX_COMPARED) {
      int i = 0;
      for (Object element : now) {
        if (!same(element, before[i++])) {
          return true;
        }
      }
    }
    return false;
  }

  private static void offer(Object value, Deque<Object> pending) {
    if (value != null && !isPlain(value) && pending.size() < MAX_OBJECTS) {
      pending.add(value);
    }
  }

  private static boolean same(Object left, Object right) {
    return left == right || (left != null && isPlain(left) && Objects.equals(left, right));
  }

  private static boolean isPlain(Object value) {
    return value instanceof String
        || value instanceof Boolean
        || value instanceof Character
        || (value instanceof Number && value.getClass().getName().startsWith("java.lang."));
  }

  private static boolean containsSame(List<Object> objects, Object wanted) {
    for (Object object : objects) {
      if (object == wanted) {
        return true;
      }
    }
    return false;
  }
}
