package testsmith.runtime;

/** Distances between texts, in time linear in their length. */
public final class TextDistance {
  /** Only this much of a text is searched for the nearest part. */
  private static final int MAX_SEARCHED = 64;

  private TextDistance() {}

  /** One for each missing or extra character, and less than one for each that differs. */
  public static double toEqual(String left, String right) {
    int common = Math.min(left.length(), right.length());
    return Math.abs(left.length() - right.length()) + differences(left, 0, right, common);
  }

  /** The part of {@code whole} that is most like {@code part}, and no longer than it. */
  public static String nearestPart(String whole, String part) {
    if (whole.contains(part)) {
      return part;
    }
    int last = Math.min(whole.length() - part.length(), MAX_SEARCHED);
    if (last <= 0) {
      return whole;
    }
    int best = 0;
    double least = Double.MAX_VALUE;
    for (int start = 0; start <= last; start++) {
      double distance = differences(whole, start, part, part.length());
      if (distance < least) {
        least = distance;
        best = start;
      }
    }
    return whole.substring(best, best + part.length());
  }

  private static double differences(String left, int start, String right, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      int gap = Math.abs(left.charAt(start + i) - right.charAt(i));
      sum += gap / (gap + 1.0);
    }
    return sum;
  }
}
