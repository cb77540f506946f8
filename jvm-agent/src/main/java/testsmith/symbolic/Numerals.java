package testsmith.symbolic;

import java.math.BigDecimal;

/** Models of writing a number in digits, and of reading one. The sign stays as it is. */
final class Numerals {
  private Numerals() {}

  static boolean model(Call call) {
    int at = call.name.equals("<init>") ? 1 : 0;
    Sort sort = Sort.of(call.result.concrete);
    boolean parses = call.name.matches("<init>|valueOf|parse(Int|Long|Short|Byte|Double|Float)");
    if (!parses
        || sort == null
        || !call.owner.startsWith("java/")
        || call.result.concrete instanceof Boolean
        || !(call.concrete(at) instanceof String && Call.isText(call.concrete(at)))) {
      return false;
    }
    String now = (String) call.concrete(at);
    if (sort == Sort.REAL || sort.isFloat()) {
      return call.count() == at + 1 && decimal(call, call.text(at), now, sort);
    }
    int radix = call.count() > at + 1 ? call.fixed(at + 1) : 10;
    return now.matches("-?[0-9a-zA-Z]+")
        && call.gives(integer(call, call.text(at), now, radix, sort));
  }

  private static Term integer(Call call, Sequence text, String now, int radix, Sort sort) {
    boolean isNegative = now.startsWith("-");
    Sequence digits = isNegative ? text.slice(Term.ONE, 1, text.length, text.size) : text;
    // With no more digits than this, the number cannot be too large.
    int safe =
        sort == Sort.WHOLE
            ? Integer.MAX_VALUE
            : (int) ((sort.bits() - 1) * Math.log(2) / Math.log(radix));
    call.path.assume(digits.length.isBetween(1, Math.max(safe, digits.size)));
    call.path.assume(isNegative ? text.at(0).is('-') : Term.TRUE);
    call.path.assume(digits.all(it -> CharacterCalls.digit(it, radix).isNegative().not()));
    Sequence values =
        digits.map(it -> radix <= 10 ? it.plus(-'0') : CharacterCalls.digit(it, radix));
    Term value = values.polynomial(Term.of(sort, 0), radix);
    return isNegative ? value.negated() : value;
  }

  /** The point stays as many digits from the end as it is, and the whole part may grow. */
  private static boolean decimal(Call call, Sequence text, String now, Sort sort) {
    if (!now.matches("-?[0-9]+(\\.[0-9]+)?")) {
      return false;
    }
    int scale = now.contains(".") ? now.length() - 1 - now.indexOf('.') : 0;
    int tail = scale == 0 ? 0 : scale + 1;
    Term point = text.length.plus(-tail);
    Sequence whole = text.slice(Term.ZERO, 0, point, text.size - tail);
    Sequence digits = whole;
    if (scale > 0) {
      call.path.assume(Term.ZERO.less(point).and(text.at(point).is('.')));
      digits = whole.followedBy(text.slice(point.plus(1), whole.size + 1, text.length, text.size));
    }
    Term unit = Term.of(BigDecimal.ONE.movePointLeft(scale));
    Term value = integer(call, digits, now, 10, Sort.WHOLE).to(Sort.REAL).times(unit);
    call.result.scale = Term.of(scale);
    return call.gives(value.to(sort));
  }

  /** The decimal digits of an int or a long. */
  static Sequence of(Call call, Term number, long now) {
    call.path.assume(now < 0 ? number.isNegative() : number.isNegative().not());
    // Every int and long has a negative twin, but not a positive one.
    Term negative = now < 0 ? number : number.negated();
    int most = number.sort == Sort.I32 ? 10 : 19;
    Term[] digits = new Term[most];
    Term length = Term.ONE;
    long unit = 1;
    for (int i = 0; i < most; i++, unit *= 10) {
      Term digit = negative.over(number.constant(unit)).remainder(number.constant(10));
      digits[i] = Term.of('0').minus(digit.to(Sort.I32));
      length = negative.atMost(number.constant(-unit)).choose(Term.of(i + 1), length);
    }
    int size = Long.toString(now).replace("-", "").length();
    Sequence text =
        new Sequence(call.path, length, size, most - size, i -> digits[Math.min(i, most - 1)])
            .reversed();
    return now < 0 ? call.constant("-", false).followedBy(text) : text;
  }
}
