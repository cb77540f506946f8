package testsmith.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * How a test changed things. Other tests cannot rely on a counter's value or on a cache being
 * empty, but they can rely on a setting, so {@link Snapshot} judges a change by the code that made
 * it.
 */
public final class Writes {
  /** The code adds one to the field, or keeps a dependency's own books in it. */
  public static final int COUNTS = 1;

  /** The code looks at the field first, as lazy initialisation does. */
  public static final int FILLS = 2;

  /** The code assigns the field whatever it held. */
  public static final int SETS = 4;

  private static final int WAY_BITS = 3;
  private static final int MAX_STORES = 32;

  /** For each hash of a field's name, the ways in which the test assigned it in any object. */
  private static final byte[] assigned = new byte[1 << 10];

  private static final byte[] NOTHING_ASSIGNED = new byte[assigned.length];

  /** The maps, holders and objects of dependencies that the test set something in. */
  private static final List<Object> stores = new ArrayList<>();

  /** For each of those that is an atomic reference, what it held before. */
  private static final Object[] replaced = new Object[MAX_STORES];

  private Writes() {}

  /** The argument of {@link #assign} for a field and one of the three ways. */
  public static int code(String fieldName, int way) {
    return hashOf(fieldName) << WAY_BITS | way;
  }

  /** Runs before an object's field is assigned. */
  public static void assign(int code) {
    // Being overtaken between reading a field and assigning it is how an update gets lost.
    if (Threads.offersLeft > 0) {
      Threads.offerTurn();
    }
    if (Steps.initialising == 0) {
      assigned[code >> WAY_BITS] |= (byte) (code & ((1 << WAY_BITS) - 1));
    }
  }

  /** Runs before a call that sets something in its receiver, and does not merely fill a cache. */
  public static void store(Object receiver) {
    if (Threads.offersLeft > 0) {
      Threads.offerTurn();
    }
    if (Steps.initialising == 0
        && Statics.isAnyTouched()
        && stores.size() < MAX_STORES
        && !isStoredIn(receiver)) {
      replaced[stores.size()] =
          receiver instanceof AtomicReference ? ((AtomicReference<?>) receiver).get() : null;
      stores.add(receiver);
    }
  }

  static int hashOf(String fieldName) {
    return fieldName.hashCode() & (assigned.length - 1);
  }

  static int waysOf(int hash) {
    return assigned[hash];
  }

  static boolean isStoredIn(Object receiver) {
    return positionOf(receiver) >= 0;
  }

  /** What a reference that was stored in held before that, once any default had been filled in. */
  static Object replacedIn(AtomicReference<?> reference) {
    return replaced[positionOf(reference)];
  }

  static void clear() {
    System.arraycopy(NOTHING_ASSIGNED, 0, assigned, 0, assigned.length);
    Arrays.fill(replaced, 0, stores.size(), null);
    stores.clear();
  }

  @SuppressWarnings("ReferenceEquality")
  private static int positionOf(Object receiver) {
    for (int i = 0; i < stores.size(); i++) {
      if (stores.get(i) == receiver) {
        return i;
      }
    }
    return -1;
  }
}
