package testsmith.runtime;

/** How far one test, or one static initialiser, has got through its world and its allowances. */
final class Timeline {
  long elapsedNanos;
  long looks;
  long waitedNanos;
  long deadlineNanos;
  boolean parkPermit;
  long outputSize;
  long writtenBytes;

  long randomState;
  boolean seededByInitialiser;
  int extremesLeft;
  int drawDepth;
  boolean drew;

  void advance(long nanos) {
    elapsedNanos += nanos;
    deadlineNanos += nanos;
  }

  void restart(long seed, int extremes) {
    elapsedNanos = 0;
    looks = 0;
    waitedNanos = 0;
    deadlineNanos = 0;
    parkPermit = false;
    outputSize = 0;
    writtenBytes = 0;
    randomState = seed;
    extremesLeft = extremes;
    drawDepth = 0;
    drew = false;
  }
}
