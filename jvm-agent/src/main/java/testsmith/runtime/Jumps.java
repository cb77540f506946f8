package testsmith.runtime;

import java.util.Arrays;

/**
 * Hooks before conditional jumps and switches. The frequent ones have a method for each relation,
 * and take the edge that it leads to. The others take a {@code code} that packs both.
 */
public final class Jumps {
  /** Relations are numbered as the opcodes are: {@code == != < >= > <=}. */
  private static final int LESS = 2;

  private static final int GREATER = 4;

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

  public static void equal(int left, int right, int edge) {
    int took = left == right ? edge : edge ^ 1;
    if (Edges.hits[took]++ < Edges.attention[took] + Edges.alert && Edges.noteTaken(took)) {
      missLongs(took ^ 1, left, right);
    }
  }

  public static void less(int left, int right, int edge) {
    int took = left < right ? edge : edge ^ 1;
    if (Edges.hits[took]++ < Edges.attention[took] + Edges.alert && Edges.noteTaken(took)) {
      missLongs(took ^ 1, left, right);
    }
  }

  public static void greater(int left, int right, int edge) {
    int took = left > right ? edge : edge ^ 1;
    if (Edges.hits[took]++ < Edges.attention[took] + Edges.alert && Edges.noteTaken(took)) {
      missLongs(took ^ 1, left, right);
    }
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
      missDoubles(missed, left, right);
    }
    return order;
  }

  @SuppressWarnings("ReferenceEquality")
  public static void same(Object left, Object right, int edge) {
    int took = left == right ? edge : edge ^ 1;
    if (Edges.hits[took]++ < Edges.attention[took] + Edges.alert && Edges.noteTaken(took)) {
      Edges.missNumbers(took ^ 1, 1, Edges.NO_OPERANDS, 0, 0);
    }
  }

  /** Runs before a call that returns a boolean, so that its comparisons are carried out of it. */
  public static void listen(int edge) {
    if (isListening(edge)) {
      Edges.listen(1);
      Edges.carryNothing();
    }
  }

  /** Runs after such a call. {@code edge} is the one that {@code true} leads to. */
  public static void result(int value, int edge) {
    int took = value != 0 ? edge : edge ^ 1;
    if (isListening(edge)) {
      Edges.missAsCarried(took ^ 1);
      Edges.listen(-1);
    }
    if (Edges.hits[took]++ < 1 + Edges.alert) {
      Edges.noteTaken(took);
    }
  }

  /** Gives the same answer before and after the call, unless the call comes back to this jump. */
  private static boolean isListening(int edge) {
    int other = edge ^ 1;
    return Edges.attention[edge] + Edges.attention[other] > 2
        && Edges.hits[edge] + Edges.hits[other] < Edges.WATCHED_HITS
        && Steps.initialising == 0;
  }

  public static void switched(int value, int number) {
    if (Steps.initialising != 0) {
      return;
    }
    Switch table = switches[number];
    int found = Arrays.binarySearch(table.keys, value);
    int took = found < 0 ? table.defaultEdge : table.edges[found];
    Edges.take(took);
    if (table.watched && Edges.hits[took] < Edges.WATCHED_HITS) {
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

  static void missDoubles(int edge, double left, double right) {
    double gap = Math.abs(left - right);
    Edges.missNumbers(
        edge,
        gap < FAR ? gap + Edges.LEAST : FAR,
        Edges.FLOATS,
        Double.doubleToLongBits(left),
        Double.doubleToLongBits(right));
  }

  /** Takes one edge of the pair, and returns the other if anybody wants its distance, else -1. */
  private static int decide(int order, int code) {
    int relation = code & 7;
    boolean holds = relation < LESS ? order == 0 : relation < GREATER ? order < 0 : order > 0;
    int took = (code >> 4) + (holds == ((relation & 1) == 0) ? 1 : 0);
    return Edges.hits[took]++ < Edges.attention[took] + Edges.alert && Edges.noteTaken(took)
        ? took ^ 1
        : -1;
  }
}
