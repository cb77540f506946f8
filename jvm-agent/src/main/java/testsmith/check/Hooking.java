package testsmith.check;

import java.util.function.BiFunction;
import testsmith.instrument.CheckInstrumenter;
import testsmith.load.Origins;
import testsmith.runtime.Statics;

/** Which hooks the classes get in one run of the final check. */
final class Hooking {
  final Origins origins;

  /** How many steps a test may take, in classes that count them. */
  final int steps;

  private final CheckInstrumenter instrumenter;
  private final BiFunction<String, byte[], byte[]> probes;
  private final String hooks;

  /**
   * With {@code hooks} as {@code none} the classes stay as they are, but for the probes. With
   * {@code world} they see the chosen world, and with {@code static_state} what a test leaves
   * changed is found and undone too.
   */
  Hooking(
      String hooks,
      int steps,
      CheckInstrumenter instrumenter,
      Origins origins,
      BiFunction<String, byte[], byte[]> probes) {
    this.hooks = hooks;
    this.steps = steps;
    this.instrumenter = instrumenter;
    this.origins = origins;
    this.probes = probes;
  }

  byte[] rewrite(String binaryName, byte[] original) {
    return withHooks(binaryName, probes.apply(binaryName, original));
  }

  byte[] withHooks(String binaryName, byte[] bytes) {
    return hooks.equals("none") ? bytes : instrumenter.rewrite(binaryName, bytes, origins);
  }

  /** Only where nothing that a finaliser does can reach the next test, or count as coverage. */
  boolean triesFinalisers() {
    return !hooks.equals("world");
  }

  Statics staticsOf(ClassLoader loader) {
    return new Statics(instrumenter.fields, loader, hooks.equals("static_state"));
  }
}
