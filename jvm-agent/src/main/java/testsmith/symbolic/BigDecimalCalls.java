package testsmith.symbolic;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Models of {@code BigDecimal}, which is an exact real number and a scale. */
final class BigDecimalCalls {
  /** A scale that depends on the inputs is followed within this distance of zero. */
  static final int MAX_SCALE = 18;

  private static final Term HALF = Term.of(new BigDecimal("0.5"));

  private BigDecimalCalls() {}

  static boolean model(Call call) {
    boolean makes = call.name.equals("<init>") || call.name.equals("valueOf");
    if (makes) {
      return call.owner.equals("java/math/BigDecimal") && make(call);
    }
    if (!call.owner.startsWith("java/") || Sort.of(call.concrete(0)) != Sort.REAL) {
      return false;
    }
    Term value = BigIntegerCalls.shared(call);
    value = value != null ? value : own(call, call.term(0), scale(call, 0));
    if (value == null) {
      return false;
    }
    boolean isRounded = call.concrete(call.count() - 1) instanceof MathContext;
    if (call.result.concrete instanceof BigDecimal) {
      call.result.scale = isRounded ? null : resultScale(call, scale(call, 0));
    }
    return call.gives(isRounded ? value.approximate() : value);
  }

  private static boolean make(Call call) {
    int at = call.name.equals("<init>") ? 1 : 0;
    Sort sort = Sort.of(call.concrete(at));
    if (sort == null || call.descriptor.contains("MathContext")) {
      return false;
    } else if (sort.isFloat()) {
      return call.gives(call.term(at).to(Sort.REAL).approximate());
    }
    call.result.scale = call.count() > at + 1 ? call.term(at + 1) : Term.ZERO;
    Term unscaled = call.term(at).to(Sort.WHOLE).to(Sort.REAL);
    return call.gives(moved(call, unscaled, Term.ZERO.minus(call.result.scale)));
  }

  private static Term scale(Call call, int index) {
    Value value = call.arguments.get(index);
    int now = ((BigDecimal) value.concrete).scale();
    return value.scale != null
        ? value.scale
        : value.term == null ? Term.of(now) : Term.observed(now);
  }

  private static Term own(Call call, Term number, Term scale) {
    boolean hasOther = Sort.of(call.concrete(1)) == Sort.REAL;
    switch (call.name) {
      case "plus":
      case "round":
      case "stripTrailingZeros":
        return number;
      case "scale":
        return scale;
      case "equals":
        return hasOther ? number.is(call.term(1)).and(scale.is(scale(call, 1))) : null;
      case "toBigInteger":
      case "toBigIntegerExact":
        return truncated(number);
      case "unscaledValue":
        return moved(call, number, scale).to(Sort.WHOLE);
      case "precision":
        return precision(call, moved(call, number, scale).abs());
      case "movePointRight":
      case "scaleByPowerOfTen":
        return moved(call, number, call.term(1));
      case "movePointLeft":
        return moved(call, number, Term.ZERO.minus(call.term(1)));
      case "setScale":
        return rounded(
            call, number, call.term(1), call.count() == 3 ? mode(call) : RoundingMode.UNNECESSARY);
      case "divide":
      case "divideToIntegralValue":
      case "remainder":
        call.path.require(call.term(1).is(0).not());
        return divided(call, number, call.term(1), scale);
      default:
        return null;
    }
  }

  private static Term divided(Call call, Term dividend, Term divisor, Term scale) {
    Term quotient = dividend.over(divisor);
    if (!call.name.equals("divide")) {
      Term whole = truncated(quotient).to(Sort.REAL);
      return call.name.equals("remainder") ? dividend.minus(whole.times(divisor)) : whole;
    } else if (call.count() == 2) {
      // A quotient that never ends would throw.
      call.path.assume(isWhole(moved(call, quotient, Term.of(MAX_SCALE))));
      return quotient;
    } else if (call.concrete(2) instanceof MathContext) {
      return quotient;
    }
    return rounded(call, quotient, call.count() == 4 ? call.term(2) : scale, mode(call));
  }

  /** Null where the scale is not followed. */
  private static Term resultScale(Call call, Term scale) {
    switch (call.name) {
      case "add":
      case "subtract":
        return scale.max(scale(call, 1));
      case "multiply":
        return scale.plus(scale(call, 1));
      case "min":
        return call.term(0).atMost(call.term(1)).choose(scale, scale(call, 1));
      case "max":
        return call.term(1).atMost(call.term(0)).choose(scale, scale(call, 1));
      case "negate":
      case "abs":
      case "plus":
        return scale;
      case "pow":
        return scale.times(call.term(1));
      case "setScale":
        return call.term(1);
      case "divide":
        return call.count() == 4 ? call.term(2) : call.count() == 3 ? scale : null;
      case "scaleByPowerOfTen":
        return scale.minus(call.term(1));
      case "movePointRight":
        return scale.minus(call.term(1)).max(Term.ZERO).approximate();
      case "movePointLeft":
        return scale.plus(call.term(1)).max(Term.ZERO).approximate();
      case "stripTrailingZeros":
        Term least = Term.of(MAX_SCALE);
        for (int digits = MAX_SCALE - 1; digits >= -MAX_SCALE; digits--) {
          least =
              isWhole(moved(call, call.term(0), Term.of(digits))).choose(Term.of(digits), least);
        }
        return call.term(0).is(0).choose(Term.ZERO, least).approximate();
      default:
        return null;
    }
  }

  private static Term precision(Call call, Term magnitude) {
    int most = 2 * MAX_SCALE;
    call.path.assume(magnitude.less(tenTo(most)));
    Term precision = Term.of(most);
    for (int digits = most - 1; digits > 0; digits--) {
      precision = magnitude.less(tenTo(digits)).choose(Term.of(digits), precision);
    }
    return precision;
  }

  /** The rounding mode is a call's last argument. */
  private static RoundingMode mode(Call call) {
    Object mode = call.concrete(call.count() - 1);
    return mode instanceof RoundingMode
        ? (RoundingMode) mode
        : RoundingMode.valueOf(call.fixed(call.count() - 1));
  }

  private static Term rounded(Call call, Term number, Term scale, RoundingMode mode) {
    Term moved = moved(call, number, scale);
    call.path.require(mode == RoundingMode.UNNECESSARY ? isWhole(moved) : Term.TRUE);
    return moved(call, toWhole(moved, mode).to(Sort.REAL), Term.ZERO.minus(scale));
  }

  static Term truncated(Term number) {
    return toWhole(number, RoundingMode.DOWN);
  }

  private static Term toWhole(Term number, RoundingMode mode) {
    Term floor = number.to(Sort.WHOLE);
    Term ceiling = number.negated().to(Sort.WHOLE).negated();
    Term tieUp = number.plus(HALF).to(Sort.WHOLE);
    Term tieDown = HALF.minus(number).to(Sort.WHOLE).negated();
    switch (mode) {
      case CEILING:
        return ceiling;
      case DOWN:
        return number.isNegative().choose(ceiling, floor);
      case UP:
        return number.isNegative().choose(floor, ceiling);
      case HALF_UP:
        return number.isNegative().choose(tieDown, tieUp);
      case HALF_DOWN:
        return number.isNegative().choose(tieUp, tieDown);
      case HALF_EVEN:
        return Term.apply("mod", Sort.WHOLE, tieUp, tieUp.constant(2)).is(0).choose(tieUp, tieDown);
      default:
        return floor;
    }
  }

  private static Term isWhole(Term number) {
    return number.to(Sort.WHOLE).to(Sort.REAL).is(number);
  }

  /** The number with its point moved to the right. A choice among constants keeps it linear. */
  private static Term moved(Call call, Term number, Term digits) {
    if (digits.isConstant() && Math.abs(digits.value.longValue()) <= 4 * MAX_SCALE) {
      return number.times(tenTo(digits.value.intValue()));
    }
    call.path.assume(digits.isBetween(-MAX_SCALE, MAX_SCALE));
    Term moved = number.approximate();
    for (int i = -MAX_SCALE; i <= MAX_SCALE; i++) {
      moved = digits.is(i).choose(number.times(tenTo(i)), moved);
    }
    return moved;
  }

  private static Term tenTo(int power) {
    return Term.of(BigDecimal.ONE.scaleByPowerOfTen(power));
  }
}
