package testsmith.execute;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import testsmith.load.Progress;
import testsmith.runtime.Answers;
import testsmith.runtime.Culprit;
import testsmith.runtime.Edges;
import testsmith.runtime.Guard;
import testsmith.runtime.Journal;
import testsmith.runtime.Marks;
import testsmith.runtime.Mock;
import testsmith.runtime.Mutation;
import testsmith.runtime.Questions;
import testsmith.runtime.Steps;
import testsmith.runtime.TempFolder;
import testsmith.runtime.Threads;
import testsmith.symbolic.Recorder;

/** Runs tests on one build. The controller's wire.rs describes their format. */
final class Interpreter {
  private static final int OBSERVE = 1;
  private static final int KEEP_STATICS = 2;
  private static final int DIAGNOSE = 4;
  private static final int MAX_STATEMENTS = 250;

  /** The inputs from {@link #MAX_STATEMENTS} on are these. */
  private static final Answers.Special[] SPECIALS = Answers.Special.values();

  private final Build build;
  private final Output out;
  final Tracer tracer;
  private final Observer observer;
  private final JournalWriter journalWriter;
  private final Diagnosis diagnosis;
  private final Routine beforeEach;
  private final Routine afterEach;
  private final Object[] values = new Object[MAX_STATEMENTS];
  private final boolean[] isNumberLiteral = new boolean[MAX_STATEMENTS];

  /**
   * By statement: its value is spelled out in the test, and is not the subject's or the clock's.
   */
  private final boolean[] isGiven = new boolean[MAX_STATEMENTS];

  private Input in;

  /** Null unless the test's path condition is being recorded. */
  private Recorder recorder;

  private int marks;
  private Throwable thrown;
  private int done;
  private int slowest;

  /** The culprit to name if the worker is lost, besides the statement. */
  private int mutant;

  Interpreter(Build build, Output out) {
    this.build = build;
    this.out = out;
    tracer = new Tracer(build, out);
    observer =
        new Observer(
            out, build.testPackage, build.kotlin, build.plan.application.hasCollectionFactories);
    journalWriter = new JournalWriter(observer, out);
    beforeEach = new Routine(build.plan.application.beforeEach, build.loader);
    afterEach = new Routine(build.plan.application.afterEach, build.loader);
    diagnosis = new Diagnosis(build, out);
  }

  /** Puts back the static state that a batch's tests were told to leave. */
  void endBatch(int options) {
    if ((options & KEEP_STATICS) != 0) {
      build.statics.finish(true);
    }
  }

  /** Runs a test, and writes its observation if that is wanted, then its trace. */
  void trace(Input batch, int test, int stepBudget, int options) {
    build.activate();
    Culprit.expect((options & DIAGNOSE) != 0);
    Outcome outcome = execute(batch, test, stepBudget, (options & OBSERVE) != 0);
    tracer.put(outcome, done, thrown, Steps.used(), slowest);
    finish(stepBudget, (options & KEEP_STATICS) == 0);
    out.putInt(marks & ~Marks.QUESTION);
    if ((options & DIAGNOSE) != 0) {
      diagnosis.put(outcome, thrown);
    }
  }

  /** The same on a shadowed build, followed by the test's path condition. */
  void record(Input batch, int test, int stepBudget, int options) {
    recorder = new Recorder(build.shadowing);
    trace(batch, test, stepBudget, options);
    byte[] path = recorder.finish().getBytes(StandardCharsets.UTF_8);
    out.putInt(path.length);
    out.putBytes(path);
  }

  /** Runs a test, and writes its observation. The caller must then finish it. */
  Outcome observe(Input batch, int test, int stepBudget, int activeMutant) {
    build.activate();
    Culprit.expect(false);
    mutant = activeMutant;
    Mutation.activate(mutant);
    Outcome outcome = execute(batch, test, stepBudget, true);
    Mutation.activate(Edges.NONE);
    mutant = Edges.NONE;
    return outcome;
  }

  /** Writes the trace of the test that was just observed. */
  void putTrace(Outcome outcome) {
    tracer.put(outcome, done, thrown, Steps.used(), slowest);
  }

  /** Undoes what a test did, and gives its marks. */
  int finish(int stepBudget, boolean restoreStatics) {
    // Restoring a static map runs its keys' code, which must be bounded too, and leave no trace.
    Steps.start(stepBudget);
    // Where the team's set-up assigns static state, every test changes it and the next resets it.
    int changes = build.statics.finish(restoreStatics);
    // A made-up answer to an initialiser often turns on a library's own bookkeeping.
    if (build.world != 0 && (marks & Marks.QUESTION) != 0) {
      changes &= ~Marks.LEAKS;
    }
    marks |= beforeEach.isEmpty() ? changes : changes & Marks.WROTE_STATIC;
    tracer.clear(Steps.used() > 0);
    TempFolder.clear((marks & Marks.FILES) != 0);
    return marks;
  }

  private Outcome execute(Input batch, int test, int stepBudget, boolean observing) {
    in = batch;
    int length = in.get();
    marks = 0;
    thrown = null;
    done = 0;
    slowest = 0;
    Steps.start(stepBudget);
    Answers.begin(observing);
    Mock.begin();
    Guard.begin();
    if (!beforeEach.isEmpty()) {
      Edges.nextStatement(0);
      thrown = beforeEach.run();
    }
    boolean valid = true;
    int mostSteps = 0;
    while (done < length && thrown == null) {
      int before = Steps.used();
      valid = runStatement(test, done);
      if (Steps.used() - before > mostSteps) {
        mostSteps = Steps.used() - before;
        slowest = done;
      }
      int own = Guard.marks;
      isGiven[done] &= (own & Marks.CLOCK) == 0;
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
    if (!afterEach.isEmpty()) {
      Throwable failure = afterEach.run();
      thrown = failure == null || Steps.exhausted() ? thrown : failure;
    }
    if ((marks & (Marks.CLOCK | Marks.INHERITED_CHANCE)) != 0 && givesDateThatCouldBeToday()) {
      Guard.reject("is given a date on which it could run, and reads the clock");
    }
    boolean isMisled = (marks & Marks.QUESTION) != 0 && Questions.isRejection(thrown);
    Guard.end();
    marks |= Guard.marks;
    Outcome outcome = Outcome.of(valid, thrown, isMisled);
    if (observing) {
      observeEnd(outcome);
    }
    Arrays.fill(values, 0, length, null);
    return outcome;
  }

  private boolean givesDateThatCouldBeToday() {
    for (int index = 0; index < done; index++) {
      if (isGiven[index] && Dates.couldBeToday(values[index])) {
        return true;
      }
    }
    return false;
  }

  /** Returns false if the statement could not be tried, for a null where none may be. */
  private boolean runStatement(int test, int index) {
    int tag = in.get();
    isNumberLiteral[index] = recorder == null && tag >= Tags.CHAR && tag <= Tags.DOUBLE;
    isGiven[index] = true;
    if (tag != Tags.CALL) {
      Object literal = Literals.read(tag, in);
      values[index] = recorder == null ? literal : recorder.literal(index, literal);
      return true;
    }
    Member member = build.member(in.getChar());
    isGiven[index] = member.isPlatforms;
    Object[] inputs = new Object[in.get()];
    for (int i = 0; i < inputs.length; i++) {
      int from = in.get();
      isGiven[index] &= from >= MAX_STATEMENTS || isGiven[from];
      inputs[i] =
          from >= MAX_STATEMENTS
              ? SPECIALS[from - MAX_STATEMENTS]
              : isNumberLiteral[from] ? Literals.boxAgain(values[from]) : values[from];
    }
    if (!member.accepts(inputs)) {
      return false;
    }
    Progress.at(test, index | mutant << 8);
    Steps.nextStatement();
    Edges.nextStatement(index);
    try {
      values[index] =
          recorder == null ? member.invoke(inputs) : member.invoke(inputs, recorder, index);
    } catch (Throwable failure) {
      thrown = failure;
    }
    Threads.endStatement();
    Pace.endStatement(index, mutant != Edges.NONE);
    return true;
  }

  private void observeStatement(int index, int ownMarks) {
    Guard.pause();
    out.putByte(1);
    out.putInt(ownMarks & ~Marks.QUESTION);
    observer.putResult(values, index);
    Guard.resume();
  }

  @SuppressWarnings("EnumOrdinal")
  private void observeEnd(Outcome outcome) {
    out.putByte(0);
    out.putByte(outcome.ordinal());
    out.putByte(done);
    for (int index = 0; index < done; index++) {
      Journal journal = Journal.of(values[index]);
      if (journal != null && journal.statement == index) {
        marks |= journalWriter.put(journal, values, done);
      } else {
        observer.putFinal(values[index], Answers.callsReceived(index));
      }
    }
    observer.putLineage(outcome == Outcome.THREW ? thrown.getClass() : Object.class);
    observer.putMessage(outcome == Outcome.THREW ? thrown : null);
  }
}
