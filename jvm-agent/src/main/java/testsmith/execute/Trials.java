package testsmith.execute;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import testsmith.instrument.Mutants;
import testsmith.runtime.Edges;
import testsmith.runtime.Marks;
import testsmith.runtime.Mutation;
import testsmith.runtime.Steps;

/** Runs each test of a batch on the original, then on those of its mutants that it infected. */
public final class Trials {
  /** A mutant that takes this many times the original's steps, and some more, is taken to loop. */
  private static final int SLOWDOWN = 10;

  private static final int SLACK = 20_000;

  /** Loading classes anew is slow, so it is given up once it has so often not helped. */
  private static final int MAX_FUTILE_RELOADS = 3;

  /**
   * A reload takes as long as thousands of runs, so after the first few the runs must earn each.
   */
  private static final int FREE_RELOADS = 16;

  private static final int RUNS_PER_RELOAD = 5000;

  private final Build build;
  private final Output out;
  private final Map<Integer, Interpreter> parts = new HashMap<>();
  private int futileReloads;
  private long reloads;
  private long runs;

  private Input in;
  private int test;
  private int statementsAt;

  /** Where in the answer the original's observation lies. */
  private int originalAt;

  private int originalEnd;

  public Trials(Build build, Output out) {
    this.build = build;
    this.out = out;
  }

  public void run(Input batch) {
    in = batch;
    in.get();
    Pace.start(in);
    part(0).tracer.watch(in);
    Header header = new Header();
    int count = in.getInt();
    for (test = 0; test < count && Pace.mayGoOn(); test++) {
      header.read(in);
      statementsAt = in.position;
      int at = out.size();
      runTest(header);
      // Some of its mutants may not have run.
      if (Pace.isLate()) {
        out.truncate(at);
      }
      in.position = header.end;
    }
    Pace.finish(out);
    Steps.start(Integer.MAX_VALUE);
  }

  private void runTest(Header header) {
    Interpreter original = part(0);
    originalAt = out.size();
    Outcome outcome = original.observe(in, test, header.stepBudget, Edges.NONE);
    originalEnd = out.size();
    int budget = (int) Math.min((long) SLOWDOWN * Steps.used() + SLACK, Integer.MAX_VALUE);
    List<Integer> infected = new ArrayList<>();
    in.position = header.mutantsAt;
    for (int i = 0; outcome.isUsable() && i < header.mutantCount; i++) {
      int mutant = in.getChar();
      if (Edges.hits[mutant] > 0) {
        infected.add(mutant);
      }
    }
    original.putTrace(outcome);
    out.putInt(original.finish(header.stepBudget, true) & ~Marks.QUESTION);
    keepInfectedInLaterParts(infected, budget);
    int countAt = out.size();
    out.putShort(infected.size());
    int trialsAt = out.size();
    if (!runMutants(infected, budget, false) || !isDirty(0, budget)) {
      return;
    }
    if (!mayReload()) {
      // Any of the differences may come from what an earlier mutant left behind.
      out.truncate(countAt);
      out.putShort(0);
    } else if (reload(0, budget)) {
      out.truncate(trialsAt);
      runMutants(infected, budget, true);
    }
  }

  /** Tells whether any differed. If {@code wary}, each is suspected of leaving state behind. */
  private boolean runMutants(List<Integer> mutants, int budget, boolean wary) {
    boolean anyDiffered = false;
    for (int mutant : mutants) {
      if (Pace.isLate()) {
        return false;
      }
      out.putShort(mutant);
      int flagAt = out.reserveShort();
      int part = build.plan.mutants.partOf(mutant);
      int marks = rerun(part, mutant, budget);
      boolean differed = out.size() > flagAt + 2;
      out.setShort(flagAt, differed ? 1 : 0);
      anyDiffered |= differed;
      boolean isSuspect = wary || (marks & (Marks.WROTE_STATIC | Marks.LEFT_CHANGED)) != 0;
      if (isSuspect && mayReload() && isDirty(part, budget)) {
        reload(part, budget);
      }
    }
    return anyDiffered;
  }

  /** The first part tells only that a large method ran. Each other part knows its own mutants. */
  private void keepInfectedInLaterParts(List<Integer> infected, int budget) {
    Mutants mutants = build.plan.mutants;
    int last = 0;
    for (int mutant : infected) {
      last = Math.max(last, mutants.partOf(mutant));
    }
    for (int number = 1; number <= last; number++) {
      int part = number;
      int at = out.size();
      in.position = statementsAt;
      part(part).observe(in, test, budget, Edges.NONE);
      out.truncate(at);
      infected.removeIf(mutant -> mutants.partOf(mutant) == part && Edges.hits[mutant] == 0);
      part(part).finish(budget, true);
    }
  }

  /**
   * Leaves an observation in the answer only if it differs from the original's. Gives the marks.
   */
  private int rerun(int part, int mutant, int budget) {
    runs++;
    int at = out.size();
    in.position = statementsAt;
    part(part).observe(in, test, budget, mutant);
    if (out.repeats(at, originalAt, originalEnd)) {
      out.truncate(at);
    }
    return part(part).finish(budget, true);
  }

  /** Static state is restored only so deep, and a mutant's changes may outlast that. */
  private boolean isDirty(int part, int budget) {
    return futileReloads < MAX_FUTILE_RELOADS && !behavesAsBefore(part, budget);
  }

  private boolean mayReload() {
    return reloads < FREE_RELOADS + runs / RUNS_PER_RELOAD;
  }

  /** Tells whether the test then behaves as it did at first. */
  private boolean reload(int part, int budget) {
    reloads++;
    parts.remove(part);
    boolean helped = behavesAsBefore(part, budget);
    futileReloads += helped ? 0 : 1;
    return helped;
  }

  private boolean behavesAsBefore(int part, int budget) {
    int at = out.size();
    Mutation.setRecording(false);
    rerun(part, Edges.NONE, budget);
    Mutation.setRecording(true);
    boolean isSame = out.size() == at;
    out.truncate(at);
    return isSame;
  }

  private Interpreter part(int number) {
    return parts.computeIfAbsent(number, part -> new Interpreter(build.copy(part, 0), out));
  }
}
