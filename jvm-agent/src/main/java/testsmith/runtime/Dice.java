package testsmith.runtime;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The world's stream of randomness, from which every unseeded generator draws while a test runs.
 *
 * <p>A generator is told to be unseeded by a state that no seed can give it. So one that lives in a
 * static field carries nothing from test to test, and {@code setSeed} makes it ordinary again.
 */
public final class Dice {
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  /** A {@code Random} keeps 48 bits, and would not deserialise a negative state. */
  private static final long UNSEEDED_STATE = 1L << 48;

  /** A {@code SplittableRandom} has an odd gamma. */
  private static final long UNSEEDED_GAMMA = 0;

  private static final AtomicLong outsideTests =
      new AtomicLong(mix(System.currentTimeMillis()) ^ System.nanoTime());

  private Dice() {}

  public static void unseed(AtomicLong state) {
    if (state != null) {
      state.set(UNSEEDED_STATE);
    }
  }

  public static boolean isUnseeded(AtomicLong state) {
    return state != null && state.get() == UNSEEDED_STATE;
  }

  public static long unseededGamma(long ignored) {
    return UNSEEDED_GAMMA;
  }

  public static long splittableSeed(long real, long gamma) {
    return gamma == UNSEEDED_GAMMA ? draw() : real;
  }

  public static long firstState(AtomicLong seeds, long step) {
    return Guard.watching() ? draw() : seeds.getAndAdd(step);
  }

  public static long draw() {
    if (!Guard.watching()) {
      return mix(outsideTests.addAndGet(GOLDEN_GAMMA));
    }
    Guard.mark(Marks.RANDOM);
    Timeline timeline = World.timeline;
    if (Guard.inInitialiser() && !timeline.seededByInitialiser) {
      // Otherwise the random constants of two classes would be equal in every world.
      timeline.randomState ^= mix(String.valueOf(Callers.initialisingClass()).hashCode());
      timeline.seededByInitialiser = true;
    }
    timeline.drew = true;
    timeline.randomState += GOLDEN_GAMMA;
    return mix(timeline.randomState);
  }

  public static int bits(int count) {
    return (int) (draw() >>> (Long.SIZE - count));
  }

  public static void fill(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) draw();
    }
    Extremes.lead(bytes);
  }

  public static byte[] bytes(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("numBytes cannot be negative");
    }
    byte[] bytes = new byte[count];
    fill(bytes);
    return bytes;
  }

  /** The JDK makes these in pairs, and would keep the second for a later test. */
  public static double gaussian() {
    double radius = StrictMath.sqrt(-2 * StrictMath.log(1 - unit()));
    return radius * StrictMath.cos(2 * Math.PI * unit());
  }

  /** The finaliser of SplitMix64. */
  static long mix(long state) {
    long z = (state ^ (state >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  private static double unit() {
    return (draw() >>> 11) * 0x1.0p-53;
  }
}
