package testsmith.execute;

import java.util.Arrays;
import testsmith.instrument.EdgeTable;
import testsmith.runtime.Edges;
import testsmith.runtime.FileUses;
import testsmith.runtime.Guard;
import testsmith.runtime.Jumps;
import testsmith.runtime.Mock;
import testsmith.runtime.Parsers;
import testsmith.runtime.Requests;

/** Writes what a test covered and how near it came to the edges that the controller watches. */
final class Tracer {
  private static final int MAX_OPERAND = 48;
  private static final int MAX_PATTERN = 400;
  private static final int MAX_REASON = 200;

  /** Beyond this many steps, a block that throws is more likely looping than progressing. */
  private static final int MAX_PROGRESS = 64;

  private final boolean[][] probes;
  private final EdgeTable table;
  private final Jumps.Switch[] switches;
  private final Output out;
  private final Accidents accidents;
  private final boolean isParserTested;
  private final boolean[] asked;
  private final byte[] probeBits;
  private final Edges.Miss progress = new Edges.Miss();

  Tracer(Build build, Output out) {
    probes = build.probes;
    accidents = build.accidents;
    table = build.plan.edges;
    isParserTested = Parsers.holds(build.testPackage + '.');
    switches = table.switches();
    asked = new boolean[table.size()];
    probeBits = new byte[(Arrays.stream(probes).mapToInt(hits -> hits.length).sum() + 7) / 8];
    this.out = out;
  }

  void watch(Input in) {
    Edges.watchNothing(asked.length);
    Arrays.fill(asked, false);
    for (int count = in.getChar(); count > 0; count--) {
      int edge = in.getChar();
      asked[edge] = true;
      Edges.watch(edge);
      for (int feeder : table.feeders(edge)) {
        Edges.watch(feeder);
      }
    }
    Jumps.use(switches);
  }

  @SuppressWarnings("EnumOrdinal")
  void put(Outcome outcome, int done, Throwable thrown, int steps, int slowest) {
    out.putByte(outcome.ordinal());
    out.putByte(done);
    out.putInt(steps);
    out.putByte(slowest);
    out.putByte(Math.min(Mock.nulls, Byte.MAX_VALUE));
    out.putByte(Mock.unansweredStatement);
    out.putByte(Mock.unansweredInput);
    out.putShort(Requests.rejection);
    if (outcome == Outcome.THREW) {
      // A parser has many ways to say that a text is malformed, and one test of that is enough.
      String name = thrown.getClass().getName();
      out.putInt(isParserTested || !Parsers.holds(name) ? name.hashCode() : 0);
      out.putByte(accidents.isAccident(thrown) ? 1 : 0);
    } else if (outcome == Outcome.REFUSED) {
      out.putText(Guard.refusal(), MAX_REASON);
    } else if (outcome == Outcome.UNLINKED) {
      out.putText(String.valueOf(thrown), MAX_REASON);
    }
    out.putByte(FileUses.all().size());
    for (int i = 0; i < FileUses.all().size(); i++) {
      FileUses.Use use = FileUses.all().get(i);
      out.putByte(use.way.ordinal());
      out.putByte(use.statement);
      out.putText(use.name, MAX_REASON);
    }
    putProbes();
    out.putShort(Edges.takenCount);
    out.putCounts(Edges.taken, Edges.takenCount, Edges.hits);
    putMisses(steps);
  }

  /** Writing the probes clears them, so they need it again only if more code has run. */
  void clear(boolean probesToo) {
    Edges.clear();
    Requests.rejection = 0;
    for (int i = 0; probesToo && i < probes.length; i++) {
      Arrays.fill(probes[i], false);
    }
  }

  private void putProbes() {
    int first = 0;
    for (boolean[] hits : probes) {
      for (int i = 0; i < hits.length; i++) {
        if (hits[i]) {
          hits[i] = false;
          probeBits[(first + i) >> 3] |= (byte) (1 << ((first + i) & 7));
        }
      }
      first += hits.length;
    }
    out.putBytes(probeBits);
    Arrays.fill(probeBits, (byte) 0);
  }

  private void putMisses(int steps) {
    int at = out.reserveShort();
    int count = 0;
    for (int i = 0; i < Edges.missedCount; i++) {
      int edge = Edges.missed[i];
      if (asked[edge] && Edges.hits[edge] == 0) {
        putMiss(edge);
        count++;
      }
    }
    // An edge that was taken counts only once the test gets to a probe beyond it.
    for (int i = 0; i < Edges.takenCount; i++) {
      int edge = Edges.taken[i];
      if (asked[edge]) {
        progress.statement = Edges.statementOf[edge];
        int made = Math.min(steps - Edges.stepsWhenTaken[edge], MAX_PROGRESS);
        putMiss(edge, Edges.LEAST / (2 + made), progress);
        count++;
      }
    }
    out.setShort(at, count);
  }

  /** An edge that needs flags is as far as the sum of the conditions that would set them. */
  private void putMiss(int edge) {
    Edges.Miss shown = Edges.nearest[edge];
    int[] feeders = table.feeders(edge);
    double sum = Edges.LEAST;
    for (int feeder : feeders) {
      Edges.Miss miss = Edges.nearest[feeder];
      if (Edges.hits[feeder] == 0) {
        double log = Math.log1p(miss.distance);
        sum += miss.distance == 0 ? 1 : log / (1 + log);
        shown = miss.distance == 0 ? shown : miss;
      }
    }
    double distance = feeders.length == 0 ? shown.distance : sum;
    putMiss(edge, distance, shown);
  }

  private void putMiss(int edge, double distance, Edges.Miss miss) {
    out.putShort(edge);
    out.putLong(Double.doubleToRawLongBits(distance));
    out.putByte(miss.statement);
    out.putByte(miss.kind);
    if (miss.kind >= Edges.TEXTS) {
      out.putText(miss.leftText, MAX_OPERAND);
      out.putText(miss.rightText, miss.kind == Edges.PATTERN ? MAX_PATTERN : MAX_OPERAND);
    } else if (miss.kind != Edges.NO_OPERANDS) {
      out.putLong(miss.left);
      out.putLong(miss.right);
    }
  }
}
