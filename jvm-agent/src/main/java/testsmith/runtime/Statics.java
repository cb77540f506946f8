package testsmith.runtime;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The static fields of one build: which ones a test touched, and how to put them back. */
public final class Statics {
  /** The statement read a static setting or counter that the test had not set. */
  public static final int READ_SETTING = 256;

  /** The statement assigned a static field. */
  public static final int WROTE = 512;

  /** The test left static state otherwise than it found it. */
  public static final int LEFT_CHANGED = 1024;

  private static final byte UNTOUCHED = 0;
  private static final byte QUIET = 1;
  private static final byte UNSET_SETTING = 2;

  private static Statics current = new Statics();
  private static byte[] states = current.ownStates;

  /** For each hash of a field's name, whether the test assigned such a field of any object. */
  static final boolean[] assigned = new boolean[1 << 10];

  private static final boolean[] NOTHING_ASSIGNED = new boolean[assigned.length];

  private final Map<String, Slot> byName = new HashMap<>();
  private final List<Slot> slots = new ArrayList<>();
  private final List<Slot> touched = new ArrayList<>();
  private final List<Slot> stale = new ArrayList<>();
  private byte[] ownStates = new byte[256];
  private ClassLoader loader;

  private static final class Slot {
    private int number;
    private String owner;
    private String name;
    private boolean setting;
    private boolean pending;
    private Snapshot snapshot;
  }

  public void activate(ClassLoader buildLoader) {
    loader = buildLoader;
    current = this;
    states = ownStates;
  }

  /** The number that hooks use for a field, given its declaring class. */
  public int number(String owner, String name) {
    Slot slot = byName.get(owner + '#' + name);
    if (slot == null) {
      slot = new Slot();
      slot.number = slots.size();
      slot.owner = owner;
      slot.name = name;
      byName.put(owner + '#' + name, slot);
      slots.add(slot);
      if (slot.number == ownStates.length) {
        ownStates = Arrays.copyOf(ownStates, 2 * slot.number);
        states = current.ownStates;
      }
    }
    return slot.number;
  }

  /** Declares a field to be a plain value that its own class assigns after initialisation. */
  public void markSetting(int number) {
    slots.get(number).setting = true;
  }

  /** Runs after a field is read. */
  public static void read(int number) {
    if (states[number] != QUIET || Steps.initialising != 0) {
      current.touch(number);
      if (states[number] == UNSET_SETTING && Steps.initialising == 0) {
        Guard.marks |= READ_SETTING;
      }
    }
  }

  public static int hashOf(String fieldName) {
    return fieldName.hashCode() & (assigned.length - 1);
  }

  /** Runs before an object's field is assigned. */
  public static void assign(int hash) {
    assigned[hash] = true;
  }

  /** Runs before a static field is assigned. */
  public static void write(int number) {
    current.touch(number);
    if (Steps.initialising == 0) {
      states[number] = QUIET;
      Guard.marks |= WROTE;
    }
  }

  /** What initialisers did, such as registering their class, is the state to return to. */
  static void acceptInitialisers() {
    List<Slot> changed = new ArrayList<>(current.stale);
    current.stale.clear();
    for (Slot slot : changed) {
      slot.snapshot = slot.pending ? current.snapshot(slot) : null;
    }
  }

  /** Ends a test, and tells whether there was anything to restore. */
  public boolean finish(boolean restore) {
    boolean changed = false;
    for (int i = 0; i < touched.size(); i++) {
      Slot slot = touched.get(i);
      ownStates[slot.number] = UNTOUCHED;

      if (restore) {
        changed |= slot.snapshot.restore();
        slot.pending = false;
      }
    }
    if (restore && !touched.isEmpty()) {
      touched.clear();
      System.arraycopy(NOTHING_ASSIGNED, 0, assigned, 0, assigned.length);
    }
    return changed;
  }

  private void touch(int number) {
    Slot slot = slots.get(number);
    if (Steps.initialising != 0) {
      if (slot.snapshot != null && !stale.contains(slot)) {
        stale.add(slot);
      }
    } else if (ownStates[number] == UNTOUCHED) {
      if (slot.snapshot == null) {
        slot.snapshot = snapshot(slot);
      }
      ownStates[number] = slot.setting ? UNSET_SETTING : QUIET;
      if (!slot.pending) {
        slot.pending = true;
        touched.add(slot);
      }
    }
  }

  private Snapshot snapshot(Slot slot) {
    Class<?> owner;
    try {
      // Still under guard: this may run the class's initialiser.
      owner = Class.forName(slot.owner, true, loader);
    } catch (ClassNotFoundException missing) {
      return new Snapshot();
    }
    int marks = Guard.marks;
    Guard.pause();
    try {
      Field field = owner.getDeclaredField(slot.name);
      field.setAccessible(true);
      return new Snapshot(field);
    } catch (ReflectiveOperationException | LinkageError unreadable) {
      // Reflection needs the types of all the class's fields, and an optional one may be missing.
      return new Snapshot();
    } finally {
      Guard.resume();
      Guard.marks = marks;
    }
  }
}
