package testsmith.runtime;

import java.util.Arrays;

/**
 * In two worlds, the first few draws give the lowest or the highest value that was asked for.
 *
 * <p>Extreme bits would not do that, since generators scramble and reject them. So each drawing
 * method calls {@link #enter}, and the outermost has its result replaced if it used {@link Dice}.
 */
public final class Extremes {
  private Extremes() {}

  public static void enter() {
    if (apply() && World.timeline.drawDepth++ == 0) {
      World.timeline.drew = false;
    }
  }

  public static boolean anyBoolean(boolean drawn) {
    return exit() ? World.drawsHighest : drawn;
  }

  public static int anyInt(int drawn) {
    return exit() ? (int) pick(Integer.MIN_VALUE, Integer.MAX_VALUE) : drawn;
  }

  public static int intBelow(int drawn, int bound) {
    return intBetween(drawn, 0, bound);
  }

  public static int intBetween(int drawn, int origin, int bound) {
    return exit() ? (int) pick(origin, bound - 1L) : drawn;
  }

  public static long anyLong(long drawn) {
    return exit() ? pick(Long.MIN_VALUE, Long.MAX_VALUE) : drawn;
  }

  public static long longBelow(long drawn, long bound) {
    return longBetween(drawn, 0, bound);
  }

  public static long longBetween(long drawn, long origin, long bound) {
    return exit() ? pick(origin, bound - 1) : drawn;
  }

  public static float unitFloat(float drawn) {
    return exit() ? (World.drawsHighest ? Math.nextDown(1f) : 0) : drawn;
  }

  public static double unitDouble(double drawn) {
    return doubleBetween(drawn, 0, 1);
  }

  public static double doubleBelow(double drawn, double bound) {
    return doubleBetween(drawn, 0, bound);
  }

  public static double doubleBetween(double drawn, double origin, double bound) {
    return exit() ? (World.drawsHighest ? Math.nextDown(bound) : origin) : drawn;
  }

  /** Makes the first half of some random bytes extreme. The rest keeps two UUIDs apart. */
  static void lead(byte[] drawn) {
    if (apply() && World.timeline.drawDepth == 0) {
      World.timeline.extremesLeft--;
      Arrays.fill(drawn, 0, drawn.length / 2, (byte) (World.drawsHighest ? -1 : 0));
    }
  }

  private static long pick(long lowest, long highest) {
    return World.drawsHighest ? highest : lowest;
  }

  private static boolean apply() {
    return Guard.watching() && World.timeline.extremesLeft > 0;
  }

  private static boolean exit() {
    if (!apply() || --World.timeline.drawDepth != 0 || !World.timeline.drew) {
      return false;
    }
    World.timeline.extremesLeft--;
    return true;
  }
}
