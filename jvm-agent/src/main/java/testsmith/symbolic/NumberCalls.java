package testsmith.symbolic;

import java.util.Arrays;
import java.util.List;

/** Models of {@code Math}, and of the methods of the primitives' boxes. */
final class NumberCalls {
  private static final List<String> OWNERS =
      Arrays.asList(
          ("Math StrictMath Integer Long Short Byte Character Boolean Double Float Number Object"
                  + " Comparable")
              .split(" ", -1));
  private static final int MAX_POWER = 8;

  private NumberCalls() {}

  static boolean model(Call call) {
    if (!call.owner.startsWith("java/lang/") || !OWNERS.contains(call.owner.substring(10))) {
      return false;
    }
    for (Value argument : call.arguments) {
      Sort sort = Sort.of(argument.concrete);
      if (sort == null || sort == Sort.WHOLE || sort == Sort.REAL) {
        return false;
      }
    }
    Term first = call.term(0);
    Term second = call.count() > 1 ? call.term(1) : null;
    Term result = ofAnySort(call, first, second);
    if (result == null) {
      result =
          first.sort.isFloat() ? ofFloats(call, first, second) : ofIntegers(call, first, second);
    }
    return call.gives(result);
  }

  private static Term ofAnySort(Call call, Term first, Term second) {
    switch (call.name) {
      case "valueOf":
      case "booleanValue":
      case "charValue":
        return first;
      case "intValue":
      case "longValue":
      case "floatValue":
      case "doubleValue":
      case "toIntExact":
        return first.to(Sort.of(call.result.concrete));
      case "shortValue":
        return first.to(Sort.I32).signedLow(16);
      case "byteValue":
        return first.to(Sort.I32).signedLow(8);
      case "sum":
      case "addExact":
        return first.plus(second);
      case "abs":
      case "absExact":
        return first.abs();
      case "min":
        return unlessSpecial(first, first.min(second));
      case "max":
        return unlessSpecial(first, first.max(second));
      case "signum":
        return unlessSpecial(
            first, first.order(first.constant(0)).to(Sort.of(call.result.concrete)));
      case "compare":
      case "compareTo":
        boolean subtracts =
            call.owner.matches(".*/(Character|Short|Byte)")
                || call.concrete(0) instanceof Character
                || call.concrete(0) instanceof Short
                || call.concrete(0) instanceof Byte;
        return unlessSpecial(first, subtracts ? first.minus(second) : first.order(second));
      case "equals":
        boolean isSameClass = call.concrete(0).getClass() == call.concrete(1).getClass();
        return isSameClass ? unlessSpecial(first, first.is(second)) : Term.FALSE;
      default:
        return null;
    }
  }

  /** These methods treat NaN and the two zeros otherwise than the operators do. */
  private static Term unlessSpecial(Term operand, Term result) {
    return operand.sort.isFloat() ? result.approximate() : result;
  }

  private static Term ofIntegers(Call call, Term first, Term second) {
    int bits = first.sort.bits();
    switch (call.name) {
      case "subtractExact":
        return first.minus(second);
      case "multiplyExact":
        return first.times(second.to(first.sort));
      case "incrementExact":
        return first.plus(1);
      case "decrementExact":
        return first.plus(-1);
      case "negateExact":
        return first.negated();
      case "floorDiv":
      case "floorMod":
        return floored(call, first, second.to(first.sort));
      case "hashCode":
        return call.owner.endsWith("Boolean") || call.concrete(0) instanceof Boolean
            ? null
            : bits == 32 ? first : xor(first, first.shift("ushr", Term.of(32))).to(Sort.I32);
      case "toUnsignedInt":
      case "toUnsignedLong":
        int width = call.takes("B") ? 8 : call.takes("S") ? 16 : 32;
        return first.to(Sort.of(call.result.concrete)).low(width);
      case "compareUnsigned":
        long sign = 1L << (bits - 1);
        return call.takes("II") || call.takes("JJ")
            ? first.plus(sign).order(second.plus(sign))
            : null;
      case "rotateLeft":
        return first.shift("shl", second).or(first.shift("ushr", Term.ZERO.minus(second)));
      case "rotateRight":
        return first.shift("ushr", second).or(first.shift("shl", Term.ZERO.minus(second)));
      case "lowestOneBit":
        return first.and(first.negated());
      case "longBitsToDouble":
      case "intBitsToFloat":
        return Term.apply("reinterpret", Sort.of(call.result.concrete), first);
      default:
        return call.takes("I") || call.takes("J") ? bitByBit(call.name, first) : null;
    }
  }

  private static Term floored(Call call, Term dividend, Term divisor) {
    call.path.require(divisor.is(0).not());
    Term rest = dividend.remainder(divisor);
    Term signsDiffer = divisor.isNegative().choose(rest.constant(0).less(rest), rest.isNegative());
    if (call.name.equals("floorDiv")) {
      return signsDiffer.choose(dividend.over(divisor).plus(-1), dividend.over(divisor));
    }
    return signsDiffer.choose(rest.plus(divisor), rest).to(Sort.of(call.result.concrete));
  }

  private static Term bitByBit(String name, Term number) {
    int bits = number.sort.bits();
    Term result = name.startsWith("numberOf") ? Term.of(bits) : number.constant(0);
    for (int i = 0; i < bits; i++) {
      Term bit = number.shift("ushr", Term.of(i)).low(1);
      switch (name) {
        case "bitCount":
          result = result.to(Sort.I32).plus(bit.to(Sort.I32));
          break;
        case "numberOfLeadingZeros":
          result = bit.is(1).choose(Term.of(bits - 1 - i), result);
          break;
        case "numberOfTrailingZeros":
          Term fromTop = number.shift("ushr", Term.of(bits - 1 - i)).low(1);
          result = fromTop.is(1).choose(Term.of(bits - 1 - i), result);
          break;
        case "highestOneBit":
          result = bit.is(1).choose(number.constant(1L << i), result);
          break;
        case "reverse":
          result = result.or(bit.shift("shl", Term.of(bits - 1 - i)));
          break;
        case "reverseBytes":
          result = result.or(bit.shift("shl", Term.of(bits - 8 - i / 8 * 8 + i % 8)));
          break;
        default:
          return null;
      }
    }
    return result;
  }

  private static Term xor(Term left, Term right) {
    return Term.apply("xor", left.sort, left, right);
  }

  private static Term ofFloats(Call call, Term first, Term second) {
    Term largest = Term.of(first.sort == Sort.F32 ? (Object) Float.MAX_VALUE : Double.MAX_VALUE);
    switch (call.name) {
      case "sqrt":
      case "floor":
        return Term.apply(call.name, first.sort, first);
      case "ceil":
        return floor(first.negated()).negated();
      case "rint":
        return floor(first.plus(Term.of(0.5))).approximate();
      case "round":
        Term wide = first.to(Sort.F64);
        Term isUp = Term.of(0.5).atMost(wide.minus(floor(wide)));
        return isUp.choose(floor(wide).plus(1), floor(wide)).to(Sort.of(call.result.concrete));
      case "hypot":
        return Term.apply("sqrt", Sort.F64, first.times(first).plus(second.times(second)))
            .approximate();
      case "pow":
        return power(call, first, second);
      case "toRadians":
        return first.times(Term.of(Math.PI / 180)).approximate();
      case "toDegrees":
        return first.times(Term.of(180 / Math.PI)).approximate();
      case "isNaN":
        return first.is(first).not();
      case "isInfinite":
        return largest.less(first.abs());
      case "isFinite":
        return first.abs().atMost(largest);
      case "doubleToLongBits":
      case "doubleToRawLongBits":
      case "floatToIntBits":
      case "floatToRawIntBits":
        call.path.assume(first.is(first));
        return Term.apply("reinterpret", Sort.of(call.result.concrete), first);
      default:
        return null;
    }
  }

  private static Term floor(Term number) {
    return Term.apply("floor", number.sort, number);
  }

  private static Term power(Call call, Term base, Term exponent) {
    double now = (Double) call.concrete(1);
    if (now != 0.5 && (now != (int) now || now < 1 || now > MAX_POWER)) {
      return null;
    }
    call.path.assume(exponent.is(Term.of(now)));
    Term power = now == 0.5 ? Term.apply("sqrt", Sort.F64, base) : base;
    for (int i = 1; i < now; i++) {
      power = power.times(base);
    }
    return power.approximate();
  }
}
