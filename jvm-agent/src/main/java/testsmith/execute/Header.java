package testsmith.execute;

import testsmith.runtime.Marks;
import testsmith.runtime.World;

/** What comes before each test's statements in a batch. */
final class Header {
  int end;
  int stepBudget;

  /** Where the numbers of the mutants to try start, and how many there are. */
  int mutantsAt;

  int mutantCount;
  int world;

  /** The test's classes are to be initialised in its world, and not in the search's. */
  boolean reloads;

  /** The test is to find static settings and counters as other tests may leave them. */
  boolean unsettles;

  /** Leaves the batch at the statements, in the world that the test asks for. */
  void read(Input batch) {
    end = batch.getInt() + batch.position;
    stepBudget = batch.getInt();
    world = batch.getChar();
    int varied = batch.getInt();
    reloads = world != 0 && (varied & Marks.INHERITED) != 0;
    unsettles = (varied & Marks.READ_SETTING) != 0;
    World.select(unsettles ? 0 : world, varied);
    mutantCount = batch.getChar();
    mutantsAt = batch.position;
    batch.position += 2 * mutantCount;
  }
}
