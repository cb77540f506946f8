package testsmith.runtime;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The static state of one class loader: what its initialisers depended on, which fields a test
 * touched, and how to put them back.
 */
public final class Statics {
  private static final byte UNTOUCHED = 0;
  private static final byte QUIET = 1;
  private static final byte UNSET_SETTING = 2;

  private static Statics current = new Statics(new StaticFields(), null, false);

  // The current loader's arrays, so that a hook reads one field.
  private static byte[] states = current.ownStates;
  private static int[] inherited = current.ownInherited;

  private final StaticFields fields;
  private final ClassLoader loader;
  private final boolean takesSnapshots;
  private final List<Slot> touched = new ArrayList<>();
  private final List<Slot> stale = new ArrayList<>();
  private Slot[] slots = new Slot[0];
  private byte[] ownStates = new byte[0];

  /** By initialiser: the marks that it passes on to whatever reads its class's fields. */
  private int[] ownInherited = new int[0];

  private static final class Slot {
    private StaticFields.Entry field;
    private boolean pending;
    private Snapshot snapshot;
  }

  /** Without snapshots, nothing is put back and no change is noticed. */
  public Statics(StaticFields fields, ClassLoader loader, boolean takesSnapshots) {
    this.fields = fields;
    this.loader = loader;
    this.takesSnapshots = takesSnapshots;
  }

  /** Points the hooks at this loader. */
  public void activate() {
    current = this;
    makeRoom();
  }

  /** Runs as a class's initialiser returns. */
  public static void initialised(int initialiser) {
    inherited[initialiser] = Marks.passedOnByInitialiser(Guard.marks);
  }

  /** Runs after a field that cannot change is read. */
  public static void readConstant(int initialiser) {
    Guard.marks |= inherited[initialiser];
  }

  /** Runs after any other field is read. */
  public static void read(int number, int initialiser) {
    Guard.marks |= inherited[initialiser];
    if (states[number] != QUIET || Steps.initialising != 0) {
      current.touch(number);
      if (states[number] == UNSET_SETTING && Steps.initialising == 0) {
        Guard.marks |= Marks.READ_SETTING;
      }
    }
  }

  /** Runs before a static field is assigned, in one of the ways that {@link Writes} names. */
  public static void write(int number, int way) {
    Threads.offerTurn();
    Slot slot = current.touch(number);
    if (Steps.initialising == 0) {
      states[number] = QUIET;
      slot.snapshot.assigning(way);
      if (way == Writes.SETS || (way == Writes.COUNTS && slot.field.isProjects)) {
        Guard.marks |= Marks.WROTE_STATIC;
      }
    }
  }

  /** Gives the settings and counters that tests have used other values, as other tests might. */
  public void unsettle(int world) {
    for (Slot slot : slots) {
      if (slot != null && slot.snapshot != null && slot.field.isSetting) {
        touch(slot.field.number).snapshot.unsettle(world);
      }
    }
  }

  /** Ends a test. If its changes are undone, this gives the marks that they earn. */
  public int finish(boolean restore) {
    int marks = 0;
    for (int i = 0; i < touched.size(); i++) {
      Slot slot = touched.get(i);
      ownStates[slot.field.number] = UNTOUCHED;
      if (restore) {
        marks |= slot.snapshot.restore();
        slot.pending = false;
      }
    }
    if (restore) {
      touched.clear();
      Writes.clear();
    }
    return marks;
  }

  /** Keeps the hooks' arrays as long as the numbers that have been given out. */
  static void makeRoom() {
    if (current.fields.size() > current.slots.length) {
      int length = 2 * current.fields.size();
      current.slots = Arrays.copyOf(current.slots, length);
      current.ownStates = Arrays.copyOf(current.ownStates, length);
      current.ownInherited = Arrays.copyOf(current.ownInherited, length);
    }
    states = current.ownStates;
    inherited = current.ownInherited;
  }

  static boolean isAnyTouched() {
    return !current.touched.isEmpty();
  }

  /** The record of a thread-local variable that a touched field leads to, or null. */
  static SavedThreadLocal saved(ThreadLocal<?> variable) {
    for (int i = 0; i < current.touched.size(); i++) {
      SavedThreadLocal found = current.touched.get(i).snapshot.saved(variable);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  /** What initialisers did, such as registering their class, is the state to return to. */
  static void acceptInitialisers() {
    List<Slot> changed = new ArrayList<>(current.stale);
    current.stale.clear();
    for (Slot slot : changed) {
      slot.snapshot = slot.pending ? current.snapshot(slot.field) : null;
    }
  }

  private Slot touch(int number) {
    Slot slot = slots[number];
    if (slot == null) {
      slot = new Slot();
      slot.field = fields.get(number);
      slots[number] = slot;
    }
    if (Steps.initialising != 0) {
      if (slot.snapshot != null && !stale.contains(slot)) {
        stale.add(slot);
      }
    } else if (ownStates[number] == UNTOUCHED) {
      if (slot.snapshot == null) {
        slot.snapshot = snapshot(slot.field);
      }
      ownStates[number] = slot.field.isSetting ? UNSET_SETTING : QUIET;
      if (!slot.pending) {
        slot.pending = true;
        touched.add(slot);
      }
    }
    return slot;
  }

  private Snapshot snapshot(StaticFields.Entry entry) {
    Snapshot snapshot = new Snapshot(loader, entry.isProjects);
    if (!takesSnapshots) {
      return snapshot;
    }
    Class<?> owner;
    try {
      // Still under guard: this may run the class's initialiser.
      owner = Class.forName(entry.owner, true, loader);
    } catch (ClassNotFoundException missing) {
      return snapshot;
    }
    int marks = Guard.marks;
    Guard.pause();
    try {
      if (owner.getClassLoader() == loader) {
        Field field = owner.getDeclaredField(entry.name);
        field.setAccessible(true);
        snapshot.saveStatic(field);
      }
      return snapshot;
    } catch (ReflectiveOperationException | LinkageError unreadable) {
      // Reflection needs the types of all the class's fields, and an optional one may be missing.
      return new Snapshot(loader, entry.isProjects);
    } finally {
      Guard.resume();
      Guard.marks = marks;
    }
  }
}
