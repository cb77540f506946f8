package testsmith.symbolic;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * The characters of a text or the elements of an array, as a length and a term for each position.
 * An operation on all of them is unrolled a little past the present size, so that a solution can be
 * longer.
 */
final class Sequence {
  /** How much longer than it is now a text can become in one solution. */
  static final int ROOM = 10;

  /** Moving elements by an unknown distance takes the square of this many terms. */
  private static final int MAX_MOVED = 48;

  final Term length;

  /** The length in this run. */
  final int size;

  private final Path path;
  private final int capacity;
  private final IntFunction<Term> source;
  private final Map<Integer, Term> elements = new HashMap<>();

  Sequence(Path path, Term length, int size, int room, IntFunction<Term> source) {
    this.path = path;
    this.length = length;
    this.size = size;
    this.source = source;
    capacity = length.hasInputs ? size + room : size;
  }

  static Sequence of(Path path, Term element) {
    return new Sequence(path, Term.ONE, 1, 0, i -> element);
  }

  private Sequence derive(Term newLength, int newSize, IntFunction<Term> newSource) {
    return new Sequence(path, newLength, newSize, ROOM, newSource);
  }

  /** Past the end, it is any term of the right sort. */
  Term at(int index) {
    Term element = elements.get(Math.max(index, 0));
    if (element == null) {
      element = source.apply(Math.max(index, 0));
      elements.put(Math.max(index, 0), element);
    }
    return element;
  }

  Term at(Term index) {
    if (index.isConstant()) {
      return at(index.value.intValue());
    }
    int last = unrolled() - 1;
    Term element = at(last);
    for (int i = last - 1; i >= 0; i--) {
      element = index.is(i).choose(at(i), element);
    }
    return element;
  }

  /** How many positions an operation on the whole must look at. */
  int unrolled() {
    path.assume(length.atMost(Term.of(capacity)));
    return capacity;
  }

  Term has(int index) {
    return Term.of(index).less(length);
  }

  /** Fixes an offset at its present value, if the sequence is too long to be moved by a term. */
  private Term offset(Term offset, int now) {
    if (size <= MAX_MOVED && offset.hasInputs) {
      return offset;
    }
    path.assume(offset.is(now));
    return offset.isConstant() || offset.hasInputs ? Term.of(now) : offset;
  }

  /** The bounds are terms, each followed by its present value. */
  Sequence slice(Term from, int fromNow, Term to, int toNow) {
    Term start = offset(from, fromNow);
    return derive(to.minus(from), toNow - fromNow, i -> at(start.plus(i)));
  }

  Sequence slice(int from, int to) {
    return slice(Term.of(from), from, Term.of(to), to);
  }

  Sequence followedBy(Sequence other) {
    Term joint = other.offset(offset(length, size), size);
    return derive(
        length.plus(other.length),
        size + other.size,
        i -> {
          Term isOwn = Term.of(i).less(joint);
          return isOwn.isTrue() ? at(i) : isOwn.choose(at(i), other.at(Term.of(i).minus(joint)));
        });
  }

  /** The same, with zeros past its end. */
  Sequence padded() {
    return derive(length, size, i -> has(i).choose(at(i), at(i).constant(0)));
  }

  Sequence reversed() {
    Term end = offset(length, size);
    return derive(length, size, i -> at(end.plus(-1 - i)));
  }

  Sequence map(UnaryOperator<Term> change) {
    return new Sequence(path, length, size, capacity - size, i -> change.apply(at(i)));
  }

  Sequence with(Term index, Term element) {
    return derive(length, size, i -> index.is(i).choose(element, at(i)));
  }

  Term all(UnaryOperator<Term> test) {
    Term all = Term.TRUE;
    for (int i = unrolled() - 1; i >= 0; i--) {
      all = has(i).not().or(test.apply(at(i))).and(all);
    }
    return all;
  }

  Term isEqualTo(Sequence other) {
    Term starts = length.isConstant() ? other.hasAt(Term.ZERO, this) : hasAt(Term.ZERO, other);
    return length.is(other.length).and(starts);
  }

  Term hasAt(Term index, Sequence part) {
    Term all = index.isNegative().not().and(index.atMost(length.minus(part.length)));
    for (int i = 0, end = part.unrolled(); i < end && !all.isFalse(); i++) {
      all = all.and(part.has(i).not().or(at(index.plus(i)).is(part.at(i))));
    }
    return all;
  }

  /** The first match at or after an index, or the last at or before it. It is -1 without one. */
  Term indexOf(Sequence part, Term bound, boolean isFirst) {
    Term found = Term.of(-1);
    int last = unrolled();
    for (int step = 0; step <= last; step++) {
      Term index = Term.of(isFirst ? last - step : step);
      Term isInRange = isFirst ? bound.min(length).atMost(index) : index.atMost(bound);
      found = isInRange.and(hasAt(index, part)).choose(index, found);
    }
    return found;
  }

  /** Horner's rule, which gives both hash codes and the values of digits. */
  Term polynomial(Term start, long base) {
    Term sum = start;
    for (int i = 0, end = unrolled(); i < end; i++) {
      sum = has(i).choose(sum.times(sum.constant(base)).plus(at(i).to(sum.sort)), sum);
    }
    return sum;
  }

  /** As {@code String.compareTo} has it. */
  Term compareTo(Sequence other) {
    Term order = length.minus(other.length);
    for (int i = Math.min(unrolled(), other.unrolled()) - 1; i >= 0; i--) {
      Term differs = has(i).and(other.has(i)).and(at(i).is(other.at(i)).not());
      order = differs.choose(at(i).minus(other.at(i)), order);
    }
    return order;
  }
}
