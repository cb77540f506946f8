package testsmith.execute;

import java.util.HashMap;
import java.util.Map;
import testsmith.runtime.Steps;

/**
 * Runs a batch of tests, whose format the controller's wire.rs describes. A test that depends on a
 * class initialiser may ask for another world, and then runs on classes that were initialised
 * there.
 */
public final class Batches {
  private static final int RECORD_PATH = 8;

  private final Build build;
  private final Output out;
  private final Interpreter usual;
  private final Map<Integer, Interpreter> reloaded = new HashMap<>();
  private Interpreter shadowed;

  public Batches(Build build, Output out) {
    this.build = build;
    this.out = out;
    usual = new Interpreter(build, out);
  }

  public void run(Input batch) {
    int options = batch.get();
    Pace.start(batch);
    usual.tracer.watch(batch);
    Header header = new Header();
    int count = batch.getInt();
    for (int test = 0; test < count && Pace.mayGoOn(); test++) {
      header.read(batch);
      Interpreter interpreter = header.reloads ? reloadedIn(header.world) : usual;
      if (header.unsettles) {
        build.activate();
        build.statics.unsettle(header.world);
      }
      if ((options & RECORD_PATH) == 0) {
        interpreter.trace(batch, test, header.stepBudget, options);
      } else {
        shadowed = shadowed == null ? new Interpreter(build.shadowed(), out) : shadowed;
        shadowed.record(batch, test, header.stepBudget, options);
      }
      batch.position = header.end;
    }
    Pace.finish(out);
    usual.endBatch(options);
    Steps.start(Integer.MAX_VALUE);
  }

  private Interpreter reloadedIn(int world) {
    return reloaded.computeIfAbsent(world, it -> new Interpreter(build.copy(0, world), out));
  }
}
