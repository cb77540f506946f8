package testsmith.symbolic;

import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * An expression over a test's inputs. The controller's {@code runner/path.rs} says what each
 * operator means. Integer constants are folded, since most characters of most texts are constant.
 */
final class Term {
  static final Term TRUE = new Term("constant", Sort.BOOL, 1L, null);
  static final Term FALSE = new Term("constant", Sort.BOOL, 0L, null);
  static final Term ZERO = of(0);
  static final Term ONE = of(1);

  final String operator;
  final Sort sort;
  final Term[] operands;

  /** What a leaf is in this run. */
  final Number value;

  /** Null unless the term is an input. */
  final Input input;

  final boolean hasInputs;
  final int depth;

  /** The path that numbered it last. A map by identity would be a list, as every hash is 1. */
  Path path;

  int number;

  /** The part of a statement that the solver may choose, and its range if it is an integer. */
  static final class Input {
    final int statement;

    /** An element's index, or {@code value}, {@code length} or {@code scale}. */
    final Object part;

    final long least;
    final long most;

    Input(int statement, Object part, long least, long most) {
      this.statement = statement;
      this.part = part;
      this.least = least;
      this.most = most;
    }
  }

  private Term(String operator, Sort sort, Number value, Input input, Term... operands) {
    this.operator = operator;
    this.sort = sort;
    this.value = value;
    this.input = input;
    this.operands = operands;
    boolean anyInputs = input != null;
    int deepest = 0;
    for (Term operand : operands) {
      anyInputs |= operand.hasInputs;
      deepest = Math.max(deepest, operand.depth);
    }
    hasInputs = anyInputs;
    depth = deepest + 1;
  }

  static Term of(Object constant) {
    return new Term("constant", Sort.of(constant), number(constant), null);
  }

  static Term of(Sort sort, long constant) {
    return new Term("constant", sort, sort == Sort.I32 ? (long) (int) constant : constant, null);
  }

  /** A value that depends on the inputs in a way that was not followed. */
  static Term observed(Object value) {
    return new Term("observed", Sort.of(value), number(value), null);
  }

  static Term input(Object value, Input input) {
    return new Term("input", Sort.of(value), number(value), input);
  }

  static Term apply(String operator, Sort sort, Term... operands) {
    return new Term(operator, sort, null, null, operands);
  }

  static Number number(Object value) {
    if (value instanceof Boolean) {
      return (Boolean) value ? 1 : 0;
    }
    return value instanceof Character ? (Number) (int) (Character) value : (Number) value;
  }

  boolean isConstant() {
    return operator.equals("constant");
  }

  boolean isTrue() {
    return sort == Sort.BOOL && isConstant() && value.intValue() == 1;
  }

  boolean isFalse() {
    return sort == Sort.BOOL && isConstant() && value.intValue() == 0;
  }

  private boolean foldsWith(Term other) {
    return sort.isMachineInteger() && isConstant() && other.isConstant();
  }

  /** A constant of the same sort. */
  Term constant(long constant) {
    return of(sort, constant);
  }

  Term plus(Term other) {
    return foldsWith(other)
        ? constant(value.longValue() + other.value.longValue())
        : apply("add", sort, this, other);
  }

  Term plus(long constant) {
    return constant == 0 ? this : plus(constant(constant));
  }

  Term minus(Term other) {
    return foldsWith(other)
        ? constant(value.longValue() - other.value.longValue())
        : apply("sub", sort, this, other);
  }

  Term times(Term other) {
    return foldsWith(other)
        ? constant(value.longValue() * other.value.longValue())
        : apply("mul", sort, this, other);
  }

  Term over(Term other) {
    return apply("div", sort, this, other);
  }

  Term remainder(Term other) {
    return apply("rem", sort, this, other);
  }

  Term negated() {
    return apply("neg", sort, this);
  }

  Term abs() {
    return sort.isFloat() ? apply("abs", sort, this) : isNegative().choose(negated(), this);
  }

  Term min(Term other) {
    return less(other).choose(this, other);
  }

  Term max(Term other) {
    return less(other).choose(other, this);
  }

  /** Of bits, or of conditions. */
  Term and(Term other) {
    if (isTrue() || other.isFalse()) {
      return other;
    } else if (isFalse() || other.isTrue()) {
      return this;
    }
    return foldsWith(other)
        ? constant(value.longValue() & other.value.longValue())
        : apply("and", sort, this, other);
  }

  Term or(Term other) {
    if (isFalse() || other.isTrue()) {
      return other;
    }
    return isTrue() || other.isFalse() ? this : apply("or", sort, this, other);
  }

  Term not() {
    if (isConstant()) {
      return isTrue() ? FALSE : TRUE;
    }
    return operator.equals("not") ? operands[0] : apply("not", sort, this);
  }

  /** As on the JVM, only the low bits of the distance count. */
  Term shift(String direction, Term distance) {
    return apply(direction, sort, this, distance.and(of(sort.bits() - 1)).to(sort));
  }

  /** The low bits of an integer, without a sign. */
  Term low(int bits) {
    return and(constant((1L << bits) - 1));
  }

  /** The low bits of an integer, the highest of which is the sign. */
  Term signedLow(int bits) {
    return plus(1L << (bits - 1)).low(bits).plus(-(1L << (bits - 1)));
  }

  Term to(Sort other) {
    if (sort == other) {
      return this;
    }
    return foldsWith(this) && !other.isFloat()
        ? of(other, value.longValue())
        : apply("convert", other, this);
  }

  Term is(Term other) {
    return compare("equal", other);
  }

  Term is(long constant) {
    return is(constant(constant));
  }

  Term less(Term other) {
    return compare("less", other);
  }

  Term atMost(Term other) {
    return sort.isFloat() ? less(other).or(is(other)) : other.less(this).not();
  }

  Term isNegative() {
    return less(constant(0));
  }

  Term isBetween(long least, long most) {
    return constant(least).atMost(this).and(atMost(constant(most)));
  }

  private Term compare(String relation, Term other) {
    if (foldsWith(other)) {
      int order = Long.compare(value.longValue(), other.value.longValue());
      return (relation.equals("less") ? order < 0 : order == 0) ? TRUE : FALSE;
    }
    // The JVM makes an int of a boolean or of a comparison, and then compares that with zero.
    if (other.isConstant() && isChoiceOfConstant()) {
      return operands[0].choose(
          operands[1].compare(relation, other), operands[2].compare(relation, other));
    } else if (isConstant() && other.isChoiceOfConstant()) {
      return other.operands[0].choose(
          compare(relation, other.operands[1]), compare(relation, other.operands[2]));
    }
    return apply(relation, Sort.BOOL, this, other);
  }

  private boolean isChoiceOfConstant() {
    return operator.equals("ite") && sort == Sort.I32 && operands[1].isConstant();
  }

  /** -1, 0 or 1, as this is less than, equal to or greater than the other. */
  Term order(Term other) {
    return less(other).choose(of(-1), is(other).choose(ZERO, ONE));
  }

  Term choose(Term ifTrue, Term ifFalse) {
    if (isConstant()) {
      return isTrue() ? ifTrue : ifFalse;
    } else if (ifTrue.sort == Sort.BOOL && ifTrue.isConstant()) {
      return ifTrue.isTrue() ? or(ifFalse) : not().and(ifFalse);
    }
    return apply("ite", ifTrue.sort, this, ifTrue, ifFalse);
  }

  /** Marks a term that is only close to what the JDK computes, so that nothing is proved by it. */
  Term approximate() {
    return apply("approximate", sort, this);
  }

  /** The value of a leaf in plain decimal digits, or NaN or an infinity. */
  String spelling() {
    if (value instanceof BigDecimal) {
      return ((BigDecimal) value).toPlainString();
    }
    boolean isExact = value instanceof BigInteger || !sort.isFloat();
    return isExact ? value.toString() : Double.toString(value.doubleValue());
  }
}
