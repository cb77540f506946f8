package testsmith.runtime;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The value of a static field and of the mutable objects near it, saved so as to be put back.
 * Putting it back also tells whether the test left a change that another test could be upset by.
 */
@SuppressWarnings("ReferenceEquality")
final class Snapshot {
  /** The marks of a change that is more than a filled cache or an advanced counter. */
  static final int LEAKED = Marks.LEFT_CHANGED | Marks.LEAKS;

  /** State further from the field is not restored. */
  private static final int MAX_OBJECTS = 1500;

  /** Each array and JDK container costs time after every test, so only the nearest are restored. */
  private static final int MAX_CONTAINERS = 32;

  /** Objects of other loaders, such as a logging framework's, are left alone. */
  private final ClassLoader loader;

  private final boolean isProjects;
  private final List<Restorer> restorers = new ArrayList<>();
  private final List<SavedThreadLocal> threadLocals = new ArrayList<>();

  /** By the hash of the field's name. These run only after a test that assigned such a field. */
  private final Map<Integer, List<Restorer>> fieldRestorers = new TreeMap<>();

  private int[] fieldHashes = {};

  /** Null unless the snapshot starts at a static field that can be assigned. */
  private SavedField root;

  /** Puts one thing back, and gives the marks that its change earns. */
  interface Restorer {
    int restore() throws IllegalAccessException;
  }

  Snapshot(ClassLoader loader, boolean isProjects) {
    this.loader = loader;
    this.isProjects = isProjects;
  }

  /** An empty snapshot for more of the same owner's state. */
  Snapshot sibling() {
    return new Snapshot(loader, isProjects);
  }

  void saveStatic(Field field) throws IllegalAccessException {
    if (!Modifier.isFinal(field.getModifiers())) {
      root = new SavedField(field, null);
      restorers.add(root);
    }
    saveFrom(field.get(null), MAX_OBJECTS);
  }

  void saveFrom(Object start, int maxObjects) throws IllegalAccessException {
    List<Object> seen = new ArrayList<>();
    Deque<Object> pending = new ArrayDeque<>();
    offer(start, pending);
    while (!pending.isEmpty() && seen.size() < maxObjects) {
      Object next = pending.remove();
      if (!containsSame(seen, next)) {
        seen.add(next);
        save(next, next == start, pending);
      }
    }
    fieldHashes = fieldRestorers.keySet().stream().mapToInt(Integer::intValue).toArray();
  }

  /** Runs before the static field is assigned, in one of the ways that {@link Writes} names. */
  void assigning(int way) {
    if (root != null) {
      root.assigning(way);
    }
  }

  void unsettle(int world) {
    if (root != null) {
      root.unsettle(world);
    }
  }

  SavedThreadLocal saved(ThreadLocal<?> variable) {
    for (int i = 0; i < threadLocals.size(); i++) {
      if (threadLocals.get(i).variable == variable) {
        return threadLocals.get(i);
      }
    }
    return null;
  }

  /** Puts everything back, and gives the marks that the changes earn. */
  int restore() {
    int marks = run(restorers) | run(threadLocals);
    for (int hash : fieldHashes) {
      marks |= Writes.waysOf(hash) == 0 ? 0 : run(fieldRestorers.get(hash));
    }
    return marks;
  }

  static boolean same(Object left, Object right) {
    return left == right || (left != null && isPlain(left) && Objects.equals(left, right));
  }

  static void offer(Object value, Deque<Object> pending) {
    if (value != null && !isPlain(value) && pending.size() < MAX_OBJECTS) {
      pending.add(value);
    }
  }

  private static int run(List<? extends Restorer> restorers) {
    int marks = 0;
    for (int i = 0; i < restorers.size(); i++) {
      try {
        marks |= restorers.get(i).restore();
      } catch (IllegalAccessException | RuntimeException | Steps.Exhausted unmodifiable) {
        // A view cannot be written, and a key may fail to hash. Both are left as they are.
      }
    }
    return marks;
  }

  private void save(Object object, boolean isStart, Deque<Object> pending)
      throws IllegalAccessException {
    if (object instanceof ThreadLocal) {
      threadLocals.add(new SavedThreadLocal((ThreadLocal<?>) object, this));
    } else if (object.getClass().isArray() || object.getClass().getClassLoader() == null) {
      Restorer restorer = Containers.save(object, isProjects, isStart, pending);
      if (restorer != null && restorers.size() < MAX_CONTAINERS) {
        restorers.add(restorer);
      }
    } else if (!Parsers.share(object)) {
      for (Class<?> type = object.getClass();
          type.getClassLoader() == loader;
          type = type.getSuperclass()) {
        saveFields(object, type, pending);
      }
    }
  }

  private void saveFields(Object object, Class<?> type, Deque<Object> pending)
      throws IllegalAccessException {
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        offer(field.get(object), pending);
        if (!Modifier.isFinal(field.getModifiers())) {
          fieldRestorers
              .computeIfAbsent(Writes.hashOf(field.getName()), hash -> new ArrayList<>())
              .add(new SavedField(field, object));
        }
      }
    }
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
