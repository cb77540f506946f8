package testsmith.runtime;

import java.time.Instant;

/**
 * The world's clock. It starts afresh with each test, and moves only when looked at or waited on.
 */
public final class VirtualClock {
  private static final long MILLISECOND = 1_000_000;
  private static final long SECOND = 1_000_000_000;

  /** Even a clock that stands still must move in the end, or a loop that polls it would not. */
  private static final long LOOKS_BEFORE_MOVING = 1_000;

  private static final boolean MILLISECOND_INSTANTS =
      "1.8".equals(System.getProperty("java.specification.version"));

  private VirtualClock() {}

  public static long currentTimeMillis() {
    return Guard.watching()
        ? (World.startNanos + look()) / MILLISECOND
        : System.currentTimeMillis();
  }

  public static long nanoTime() {
    return Guard.watching() ? World.nanoTimeOrigin + look() : System.nanoTime();
  }

  public static Instant instant() {
    long now = World.startNanos + look();
    return MILLISECOND_INSTANTS
        ? Instant.ofEpochMilli(now / MILLISECOND)
        : Instant.ofEpochSecond(now / SECOND, now % SECOND);
  }

  private static long look() {
    Guard.mark(Marks.CLOCK);
    Timeline timeline = World.timeline;
    long elapsed = timeline.elapsedNanos;
    boolean stuck = World.tickNanos == 0 && ++timeline.looks > LOOKS_BEFORE_MOVING;
    timeline.elapsedNanos += stuck ? MILLISECOND : World.tickNanos;
    return elapsed;
  }
}
