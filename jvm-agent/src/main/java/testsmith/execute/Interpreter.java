package testsmith.execute;

import java.util.Arrays;
import testsmith.load.Progress;
import testsmith.runtime.Answers;
import testsmith.runtime.Edges;
import testsmith.runtime.Guard;
import testsmith.runtime.Marks;
import testsmith.runtime.Statics;
import testsmith.runtime.Steps;
import testsmith.runtime.TempFolder;
import testsmith.runtime.World;

/** Runs a batch of tests. The controller's wire.rs describes the format. */
public final class Interpreter {
  private static final int OBSERVE = 1;
  private static final int KEEP_STATICS = 2;
  private static final int MAX_STATEMENTS = 250;

  /** The inputs from {@link #MAX_STATEMENTS} on are these. */
  private static final Answers.Special[] SPECIALS = Answers.Special.values();

  private final Build build;
  private final Output out;
  private final Tracer tracer;
  private final Observer observer;
  private final Object[] values = new Object[MAX_STATEMENTS];
  private final boolean[] isNumberLiteral = new boolean[MAX_STATEMENTS];
  private int world = -1;
  private Input in;
  private int marks;
  private Throwable thrown;

  public Interpreter(Build build, Output out) {
    this.build = build;
    this.out = out;
    tracer = new Tracer(build, out);
    observer = new Observer(out, build.testPackage);
  }

  public void run(Input batch) {
    in = batch;
    world = -1;
    build.activate();
    int options = in.get();
    tracer.watch(in);
    int count = in.getInt();
    for (int test = 0; test < count; test++) {
      int end = in.getInt() + in.position;
      int stepBudget = in.getInt();
      int wanted = in.getInt();
      if (wanted != world) {
        world = wanted;
        World.select(world & 0xffff, world >>> 16);
      }
      runTest(test, stepBudget, options);
      in.position = end;
    }
    if ((options & KEEP_STATICS) != 0) {
      build.statics.finish(true);
    }
    Steps.start(Integer.MAX_VALUE);
  }

  private void runTest(int test, int stepBudget, int options) {
    boolean observing = (options & OBSERVE) != 0;
    int length = in.get();
    marks = 0;
    thrown = null;
    Steps.start(stepBudget);
    Guard.begin();
    int done = 0;
    boolean valid = true;
    int slowest = 0;
    int mostSteps = 0;
    while (done < length) {

      int before = Steps.used();
      valid = runStatement(test, done);
      if (Steps.used() - before > mostSteps) {
        mostSteps = Steps.used() - before;
        slowest = done;
      }
      int own = Guard.marks;
      marks |= own;
      Guard.marks = 0;
      if (observing && valid) {
        observeStatement(done, own);
      }
      if (valid && thrown == null && !Steps.exhausted() && (own & Marks.REFUSED) == 0) {
        done++;
      } else {
        break;
      }
    }
    Guard.end();
    marks |= Guard.marks;
    Outcome outcome = Outcome.of(valid, thrown);
    if (observing) {
      observeEnd(done, outcome);
    }
    int steps = Steps.used();
    tracer.put(outcome, done, thrown, steps, slowest);
    // Restoring a static map runs its keys' code, which must be bounded too, and leave no trace.
    Steps.start(stepBudget);
    if (build.statics.finish((options & KEEP_STATICS) == 0)) {
      marks |= Statics.LEFT_CHANGED;
    }
    tracer.clear(Steps.used() > 0);
    out.putShort(marks);
    TempFolder.clear((marks & Marks.FILES) != 0);
    Arrays.fill(values, 0, length, null);
  }

  /** Returns false if the statement could not be tried, as its receiver is null. */
  private boolean runStatement(int test, int index) {
    int tag = in.get();
    isNumberLiteral[index] = tag >= Tags.CHAR && tag <= Tags.DOUBLE;
    if (tag != Tags.CALL) {
      values[index] = Literals.read(tag, in);
      return true;
    }
    Member member = build.members.get(in.getChar());
    Object[] inputs = new Object[in.get()];
    for (int i = 0; i < inputs.length; i++) {
      int from = in.get();
      inputs[i] =
          from >= MAX_STATEMENTS
              ? SPECIALS[from - MAX_STATEMENTS]
              : isNumberLiteral[from] ? Literals.boxAgain(values[from]) : values[from];
    }
    if (member.hasReceiver && inputs[0] == null) {
      return false;
    }
    Progress.at(test, index);
    Steps.nextStatement();
    Edges.nextStatement(index);
    try {
      values[index] = member.invoke(inputs);
    } catch (Throwable failure) {
      thrown = failure;
    }
    return true;
  }

  private void observeStatement(int index, int ownMarks) {
    Guard.pause();
    out.putByte(1);
    out.putShort(ownMarks);
    observer.putResult(values, index);
    Guard.resume();
  }

  private void observeEnd(int done, Outcome outcome) {
    out.putByte(0);
    out.putByte(done);
    for (int index = 0; index < done; index++) {
      observer.put(values[index], 0);
    }
    observer.putClass(outcome == Outcome.THREW ? thrown.getClass() : Object.class);
  }
}
