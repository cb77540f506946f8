package testsmith.execute;

import testsmith.runtime.Guard;
import testsmith.runtime.Steps;
import testsmith.runtime.Unwritable;

/** How a test ended. The controller reads the ordinal. */
enum Outcome {
  PASSED,
  THREW,
  /** A statement could not be tried. Those before it are a good test. */
  INVALID,
  REFUSED,
  /** It ran out of steps, stack or memory. */
  EXHAUSTED,
  /**
   * A class is missing or failed to initialise, and the error would depend on test order. Or the
   * code rejected a made-up answer about the machine. Either way, the run says nothing about the
   * test.
   */
  UNLINKED;

  static Outcome of(boolean valid, Throwable thrown, boolean isMisled) {
    if (Guard.refusal() != null) {
      return REFUSED;
    }
    if (Steps.exhausted() || thrown instanceof VirtualMachineError) {
      return EXHAUSTED;
    }
    if (thrown instanceof LinkageError || isMisled) {
      return UNLINKED;
    }
    if (!valid || thrown instanceof Unwritable) {
      return INVALID;
    }
    return thrown == null ? PASSED : THREW;
  }

  boolean isUsable() {
    return this == PASSED || this == THREW || this == INVALID;
  }
}
