package testsmith.runtime;

import java.util.Arrays;

/**
 * What the running test did at each edge: how often it took it or, for a watched edge that it
 * missed, how near it came. The two edges of a condition are numbered 2n (false) and 2n + 1 (true).
 */
// The tracer reads these arrays in place, since a copy for each test would cost more than the test.
@SuppressWarnings("MutablePublicArray")
public final class Edges {
  public static final int LIMIT = 1 << 16;

  /** The first of a pair that is never watched, for comparisons that only feed a later jump. */
  public static final int NONE = 0;

  public static final byte NO_OPERANDS = 0;
  public static final byte INTEGERS = 1;
  public static final byte FLOATS = 2;
  public static final byte TEXTS = 3;
  public static final byte PATTERN = 4;

  /** The least distance of a miss. Smaller ones measure progress after an edge was taken. */
  public static final double LEAST = 1e-10;

  static final int WATCHED_HITS = 96;
  private static final int LISTENED_HITS = 48;

  public static final boolean[] watched = new boolean[LIMIT];
  public static final int[] hits = new int[LIMIT];
  public static final int[] stepsWhenTaken = new int[LIMIT];
  public static final int[] statementOf = new int[LIMIT];
  public static final char[] taken = new char[LIMIT];
  public static final char[] missed = new char[LIMIT];
  public static final Miss[] nearest = new Miss[LIMIT];
  public static int takenCount;
  public static int missedCount;
  public static int statement;

  /** The comparison that decided the latest boolean, while some jump listens for it. */
  static final Miss carried = new Miss();

  static int listeners;

  /**
   * A jump's hook does no more than count once its edge has been taken {@code attention + alert}
   * times in a test, which keeps hot loops fast.
   */
  static final int[] attention = new int[LIMIT];

  static int alert;

  /** A comparison that went the other way. A distance of zero means that there was none. */
  public static final class Miss {
    public double distance;
    public int statement;
    public byte kind;
    public long left;
    public long right;
    public String leftText;
    public String rightText;
  }

  private Edges() {}

  public static void watch(int edge) {
    watched[edge] = true;
    attention[edge ^ 1] = WATCHED_HITS;
    if (nearest[edge] == null) {
      nearest[edge] = new Miss();
    }
  }

  /** Stops watching the first {@code count} edges, which are all that the build has. */
  public static void watchNothing(int count) {
    clear();
    Arrays.fill(watched, 0, count, false);
    Arrays.fill(attention, 0, count, 1);
  }

  public static void clear() {
    for (int i = 0; i < takenCount; i++) {
      hits[taken[i]] = 0;
    }
    for (int i = 0; i < missedCount; i++) {
      nearest[missed[i]].distance = 0;
    }
    takenCount = 0;
    missedCount = 0;
  }

  public static void nextStatement(int index) {
    statement = index;
    listen(-listeners);
  }

  /** Changes the number of listeners. An initialiser's jumps must all be seen, to be uncounted. */
  static void listen(int change) {
    listeners = Math.max(listeners + change, 0);
    alert = Steps.initialising != 0 ? 1 << 30 : listeners > 0 ? LISTENED_HITS : 0;
  }

  static boolean isPairWatched(int edge) {
    return watched[edge & ~1] || watched[edge | 1];
  }

  static void take(int edge) {
    hits[edge]++;
    noteTaken(edge);
  }

  /** Follows the counting of a hit. Returns whether anybody wants the other edge's distance. */
  static boolean noteTaken(int edge) {
    if (Steps.initialising != 0) {
      hits[edge]--;
      return false;
    }
    if (hits[edge] == 1) {
      taken[takenCount++] = (char) edge;
      stepsWhenTaken[edge] = Steps.used();
      statementOf[edge] = statement;
    }
    return watched[edge ^ 1] || listeners > 0;
  }

  static void missNumbers(int edge, double distance, byte kind, long left, long right) {
    // A text that did not match says more than the loop counters that are compared after it.
    if (listeners > 0 && carried.kind < TEXTS) {
      fill(carried, distance, kind, left, right);
    }
    Miss miss = claim(edge, distance);
    if (miss != null) {
      fill(miss, distance, kind, left, right);
    }
  }

  static void missText(int edge, double distance, byte kind, String found, String wanted) {
    if (listeners > 0 && (carried.kind < TEXTS || distance < carried.distance)) {
      fill(carried, distance, kind, found, wanted);
    }
    Miss miss = claim(edge, distance);
    if (miss != null) {
      fill(miss, distance, kind, found, wanted);
    }
  }

  static void missAsCarried(int edge) {
    Miss miss = claim(edge, carried.distance);
    if (miss != null) {
      fill(miss, carried.distance, carried.kind, carried.left, carried.right);
      miss.leftText = carried.leftText;
      miss.rightText = carried.rightText;
    }
  }

  /** Forgets the carried comparison: the boolean is one flip away, for no known reason. */
  static void carryNothing() {
    fill(carried, 1, NO_OPERANDS, 0, 0);
  }

  private static Miss claim(int edge, double distance) {
    if (!watched[edge]) {
      return null;
    }
    Miss miss = nearest[edge];
    if (miss.distance == 0) {
      missed[missedCount++] = (char) edge;
    } else if (distance > miss.distance) {
      return null;
    }
    return miss;
  }

  private static void fill(Miss miss, double distance, byte kind, long left, long right) {
    miss.distance = distance;
    miss.statement = statement;
    miss.kind = kind;
    miss.left = left;
    miss.right = right;
  }

  private static void fill(Miss miss, double distance, byte kind, String found, String wanted) {
    fill(miss, distance, kind, 0, 0);
    miss.leftText = found;
    miss.rightText = wanted;
  }
}
