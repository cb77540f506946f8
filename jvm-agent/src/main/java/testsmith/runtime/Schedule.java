package testsmith.runtime;

import java.util.List;

/**
 * Decides which of a test's threads runs next. It is part of the world, so a run replays.
 *
 * <p>In the search's world, a thread runs until it waits, and the others then go in the order of
 * starting. In the other worlds, a thread may also be overtaken. World 1 runs each task as early as
 * it can, worlds 2 and 3 as late as they can, and the rest choose at random.
 */
final class Schedule {
  private static final int EARLY = 1;
  private static final int LATE_AND_REVERSED = 2;
  private static final int LATE = 3;

  private static long choices;

  private Schedule() {}

  static void restart() {
    choices = 0;
  }

  static boolean isDefault() {
    return World.number() == 0;
  }

  /** Whether no task runs until the test waits. */
  static boolean isLate() {
    return World.number() == LATE || World.number() == LATE_AND_REVERSED;
  }

  /** One of some threads, which are in the order of starting. */
  static TestThread choose(List<TestThread> ready) {
    TestThread oldest = ready.get(0);
    TestThread newest = ready.get(ready.size() - 1);
    switch (World.number()) {
      case 0:
        return oldest.number == 0 && ready.size() > 1 ? ready.get(1) : oldest;
      case EARLY:
        return newest;
      case LATE_AND_REVERSED:
        return oldest.number == 0 ? oldest : newest;
      case LATE:
        return oldest;
      default:
        return ready.get(draw(ready.size()));
    }
  }

  /**
   * Whether the other threads are so slow that a short wait of this one is over before they run.
   */
  static boolean isAhead(TestThread thread) {
    return World.number() > LATE ? draw(2) == 0 : (thread.number == 0) != (World.number() == EARLY);
  }

  private static int draw(int bound) {
    return (int) ((Dice.mix(Dice.mix(World.number()) + ++choices) >>> 1) % bound);
  }
}
