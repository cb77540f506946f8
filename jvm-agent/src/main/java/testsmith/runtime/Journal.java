package testsmith.runtime;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The calls that the mocks of one statement received. */
public final class Journal {
  /** Stands for an argument that differed between calls, and for a value that is not there. */
  public static final Object UNKNOWN = new Object();

  /** The last row of a method stands for all its calls from that one on. */
  public static final int MAX_ROWS = 12;

  private static final List<Journal> all = new ArrayList<>();

  public final int statement = Edges.statement;

  /** By method. */
  public final int[] counts;

  /** By method: a row of arguments for each call. */
  public final Object[][][] calls;

  /** What the statement gave. */
  public Object owner;

  /**
   * By array or collection that was passed: what it held at first. Null unless the test is
   * observed.
   */
  private final Map<Object, Object[]> firstContents =
      Answers.isObserved() ? new IdentityHashMap<>() : null;

  public Journal(int methods) {
    counts = new int[methods];
    calls = new Object[methods][][];
    all.add(this);
  }

  static void begin() {
    all.clear();
  }

  /** Null unless the value is a mock, or has mocks injected. */
  @SuppressWarnings("ReferenceEquality")
  public static Journal of(Object value) {
    for (int i = 0; value != null && i < all.size(); i++) {
      if (all.get(i).owner == value) {
        return all.get(i);
      }
    }
    return null;
  }

  /** Gives the number of the call, counted from zero. */
  int note(int method, Object[] given) {
    for (int i = 0; firstContents != null && i < given.length; i++) {
      firstContents.computeIfAbsent(given[i], Contents::of);
    }
    int call = counts[method]++;
    if (call == 0) {
      calls[method] = new Object[MAX_ROWS][];
    }
    if (call < MAX_ROWS) {
      calls[method][call] = given.clone();
      return call;
    }
    Object[] rest = calls[method][MAX_ROWS - 1];
    for (int i = 0; i < given.length; i++) {
      rest[i] = isSame(rest[i], given[i]) ? rest[i] : UNKNOWN;
    }
    return call;
  }

  /** Whether an array or a collection holds other things than when it was first passed. */
  public boolean hasChanged(Object argument) {
    Object[] first = firstContents.get(argument);
    Object[] now = Contents.of(argument);
    return first == null || now == null || first.length != now.length || !startsAlike(now, first);
  }

  /** Whether a method has parameters, and was given the same arguments in its first call. */
  boolean repeatsFirst(int method, Object[] given) {
    return given.length > 0 && startsAlike(calls[method][0], given);
  }

  /** Whether {@code start} has the first of the arguments. */
  static boolean startsAlike(Object[] arguments, Object[] start) {
    for (int i = 0; i < start.length; i++) {
      if (!isSame(arguments[i], start[i])) {
        return false;
      }
    }
    return true;
  }

  /** Runs no {@code equals} of the subject's. */
  @SuppressWarnings("ReferenceEquality")
  static boolean isSame(Object first, Object later) {
    boolean isPlain =
        (first instanceof String || first instanceof Number || first instanceof Boolean)
            && first.getClass().getClassLoader() == null;
    return first == later || (isPlain && first.equals(later));
  }
}
