package testsmith.execute;

import testsmith.runtime.World;

/** What comes before each test's statements in a batch. */
final class Header {
  int end;
  int stepBudget;

  /** Where the numbers of the mutants to try start, and how many there are. */
  int mutantsAt;

  int mutantCount;
  private int world = -1;

  /** Leaves the batch at the statements, in the world that the test asks for. */
  void read(Input batch) {
    end = batch.getInt() + batch.position;
    stepBudget = batch.getInt();
    int wanted = batch.getInt();
    if (wanted != world) {
      world = wanted;
      World.select(world & 0xffff, world >>> 16);
    }
    mutantCount = batch.getChar();
    mutantsAt = batch.position;
    batch.position += 2 * mutantCount;
  }
}
