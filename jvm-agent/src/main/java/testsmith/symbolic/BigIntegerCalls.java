package testsmith.symbolic;

import java.math.BigInteger;

/** Models of {@code BigInteger}, and of the arithmetic that {@code BigDecimal} has too. */
final class BigIntegerCalls {
  private static final int MAX_POWER = 8;
  private static final int MAX_BITS = 256;

  private BigIntegerCalls() {}

  static boolean model(Call call) {
    if (call.owner.equals("java/math/BigInteger") && call.name.equals("valueOf")) {
      return call.gives(call.term(0).to(Sort.WHOLE));
    }
    if (!call.owner.startsWith("java/")
        || call.name.equals("<init>")
        || Sort.of(call.concrete(0)) != Sort.WHOLE) {
      return false;
    }
    Term shared = shared(call);
    return call.gives(shared != null ? shared : own(call, call.term(0)));
  }

  /** Null if the method is not among those that the two classes share. */
  static Term shared(Call call) {
    Term number = call.term(0);
    switch (call.name) {
      case "negate":
        return number.negated();
      case "abs":
        return number.abs();
      case "signum":
        return number.order(number.constant(0));
      case "doubleValue":
      case "floatValue":
        return number.to(Sort.of(call.result.concrete));
      case "intValue":
      case "longValue":
      case "intValueExact":
      case "longValueExact":
        Term whole = number.sort == Sort.WHOLE ? number : BigDecimalCalls.truncated(number);
        Term narrow = whole.to(Sort.of(call.result.concrete));
        call.path.require(
            call.name.endsWith("Exact")
                ? narrow.to(Sort.WHOLE).to(number.sort).is(number)
                : Term.TRUE);
        return narrow;
      case "pow":
        int exponent = call.fixed(1);
        Term power = number.constant(1);
        for (int i = 0; i < exponent && i < MAX_POWER; i++) {
          power = power.times(number);
        }
        return exponent >= 0 && exponent <= MAX_POWER ? power : null;
      default:
        return Sort.of(call.concrete(1)) == number.sort ? binary(call, number, call.term(1)) : null;
    }
  }

  private static Term binary(Call call, Term left, Term right) {
    switch (call.name) {
      case "add":
        return left.plus(right);
      case "subtract":
        return left.minus(right);
      case "multiply":
        return left.times(right);
      case "min":
        return left.min(right);
      case "max":
        return left.max(right);
      case "compareTo":
        return left.order(right);
      default:
        return null;
    }
  }

  private static Term own(Call call, Term number) {
    boolean hasOther = Sort.of(call.concrete(1)) == Sort.WHOLE;
    switch (call.name) {
      case "equals":
        return hasOther ? number.is(call.term(1)) : null;
      case "divide":
      case "remainder":
        if (!hasOther) {
          return null;
        }
        call.path.require(call.term(1).is(0).not());
        return call.name.equals("divide")
            ? number.over(call.term(1))
            : number.remainder(call.term(1));
      case "mod":
        return hasOther ? modulo(call, number, call.term(1)) : null;
      case "modPow":
        BigInteger exponent = (BigInteger) call.concrete(1);
        if (exponent.signum() <= 0 || exponent.compareTo(BigInteger.valueOf(MAX_POWER)) > 0) {
          return null;
        }
        call.path.assume(call.term(1).is(Term.of(exponent)));
        Term power = number;
        for (int i = 1; i < exponent.intValue(); i++) {
          power = power.times(number);
        }
        return modulo(call, power, call.term(2));
      case "not":
        return number.negated().plus(-1);
      case "and":
        BigInteger size = ((BigInteger) call.concrete(1)).add(BigInteger.ONE);
        boolean isMask = size.signum() > 0 && size.bitCount() == 1 && call.term(1).isConstant();
        return isMask ? modulo(call, number, Term.of(size)) : null;
      case "shiftLeft":
      case "shiftRight":
      case "testBit":
        return shifted(
            call, number, call.name.equals("shiftLeft") ? call.fixed(1) : -call.fixed(1));
      case "bitLength":
        Term magnitude = number.isNegative().choose(number.negated().plus(-1), number);
        call.path.assume(magnitude.less(twoTo(MAX_BITS)));
        Term length = Term.of(MAX_BITS);
        for (int bits = MAX_BITS - 1; bits >= 0; bits--) {
          length = magnitude.less(twoTo(bits)).choose(Term.of(bits), length);
        }
        return length;
      default:
        return null;
    }
  }

  private static Term shifted(Call call, Term number, int left) {
    if (left < -MAX_BITS || left > MAX_BITS) {
      return null;
    }
    Term unit = twoTo(Math.abs(left));
    Term moved =
        left >= 0 ? number.times(unit) : number.minus(modulo(call, number, unit)).over(unit);
    return call.name.equals("testBit") ? modulo(call, moved, twoTo(1)).is(1) : moved;
  }

  private static Term twoTo(int power) {
    return Term.of(BigInteger.ONE.shiftLeft(power));
  }

  private static Term modulo(Call call, Term number, Term modulus) {
    call.path.require(modulus.constant(0).less(modulus));
    return Term.apply("mod", Sort.WHOLE, number, modulus);
  }
}
