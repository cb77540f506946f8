package testsmith.runtime;

import java.util.Arrays;

/**
 * Hooks before conditional jumps and switches. A {@code code} packs the jump's first edge with its
 * relation, and folds away when the hook is inlined.
 */
public final class Jumps {
  public static final int EQUAL = 0;
  public static final int NOT_EQUAL = 1;
  public static final int LESS = 2;
  public static final int AT_LEAST = 3;
  public static final int GREATER = 4;
  public static final int AT_MOST = 5;
  public static final int NAN_IS_GREATER = 8;

  /** The distance where NaN or an infinity leaves none to measure. */
  private static final double FAR = 1e300;

  private static Switch[] switches = new Switch[0];

  /** The sorted keys of a switch, and the edge that each one takes. */
  public static final class Switch {
    private final int[] keys;
    private final int[] edges;
    private final int defaultEdge;
    private boolean watched;

    public Switch(int[] keys, int[] edges, int defaultEdge) {
      this.keys = keys;
      this.edges = edges;
      this.defaultEdge = defaultEdge;
    }
  }

  private Jumps() {}

  public static int code(int firstEdge, int relation) {
    return firstEdge << 4 | relation;
  }

  /** Installs a build's switches, after the watched edges have changed. */
  public static void use(Switch[] tables) {
    switches = tables;
    for (Switch table : tables) {
      table.watched = Edges.watched[table.defaultEdge];
      for (int edge : table.edges) {
        table.watched |= Edges.watched[edge];
      }
    }
  }

  public static void zero(int value, int code) {
    longs(value, 0, code);
  }

  public static void ints(int left, int right, int code) {
    longs(left, right, code);
  }

  /** Stands in for {@code lcmp}. */
  public static int longs(long left, long right, int code) {
    int order = Long.compare(left, right);
    int missed = decide(order, code);
    if (missed >= 0) {
      missLongs(missed, left, right);
    }
    return order;
  }

  /** Stands in for {@code fcmpl} and {@code fcmpg}. */
  public static int floats(float left, float right, int code) {
    return doubles(left, right, code);
  }

  /** Stands in for {@code dcmpl} and {@code dcmpg}. */
  public static int doubles(double left, double right, int code) {
    int unordered = (code & NAN_IS_GREATER) != 0 ? 1 : -1;
    int order = left < right ? -1 : left > right ? 1 : left == right ? 0 : unordered;
    int missed = decide(order, code);
    if (missed >= 0) {
      double gap = Math.abs(left - right);
      Edges.missNumbers(
          missed,
          gap < FAR ? gap + Edges.LEAST : FAR,
          Edges.FLOATS,
          Double.doubleToLongBits(left),
          Double.doubleToLongBits(right));
    }
    return order;
  }

  public static void nulls(Object value, int code) {
    references(value, null, code);
  }

  @SuppressWarnings("ReferenceEquality")
  public static void references(Object left, Object right, int code) {
    int missed = decide(left == right ? 0 : 1, code);
    if (missed >= 0) {
      Edges.missNumbers(missed, 1, Edges.NO_OPERANDS, 0, 0);
    }
  }

  /** Runs before a call that returns a boolean, so that its comparisons are carried out of it. */
  public static void listen(int code) {
    if (Steps.initialising == 0 && Edges.isPairWatched(code >> 4)) {
      Edges.listeners++;
      Edges.carryNothing();
    }
  }

  /** Runs after such a call. */
  public static void result(int value, int code) {
    int missed = decide(value, code);
    if (missed >= 0 && Edges.isPairWatched(missed) && Edges.listeners > 0) {
      Edges.missAsCarried(missed);
      Edges.listeners--;
    } else if (Steps.initialising == 0 && Edges.isPairWatched(code >> 4)) {
      Edges.listeners = Math.max(Edges.listeners - 1, 0);
    }
  }

  public static void switched(int value, int number) {
    if (Steps.initialising != 0) {
      return;
    }
    Switch table = switches[number];
    int found = Arrays.binarySearch(table.keys, value);
    int took = found < 0 ? table.defaultEdge : table.edges[found];
    Edges.take(took);
    if (table.watched) {
      for (int i = 0; i < table.keys.length; i++) {
        if (table.edges[i] != took && Edges.watched[table.edges[i]]) {
          missLongs(table.edges[i], value, table.keys[i]);
        }
      }
      if (took != table.defaultEdge) {
        Edges.missNumbers(table.defaultEdge, 1, Edges.NO_OPERANDS, 0, 0);
      }
    }
  }

  static void missLongs(int edge, long left, long right) {
    // Subtract first: above 2^53, neighbouring longs convert to the same double.
    long gap = left > right ? left - right : right - left;
    double distance = gap >= 0 ? (double) gap : 0x1p64 + (double) gap;
    Edges.missNumbers(edge, distance + 0.5, Edges.INTEGERS, left, right);
  }

  /** Takes one edge of the pair, and returns the other if anybody wants its distance, else -1. */
  private static int decide(int order, int code) {
    if (Steps.initialising != 0) {
      return -1;
    }
    int relation = code & 7;
    boolean holds = relation < LESS ? order == 0 : relation < GREATER ? order < 0 : order > 0;
    int took = (code >> 4) + (holds == ((relation & 1) == 0) ? 1 : 0);
    Edges.take(took);
    int missed = took ^ 1;
    return Edges.watched[missed] || Edges.listeners > 0 ? missed : -1;
  }
}
