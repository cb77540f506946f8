package testsmith.symbolic;

import java.util.function.UnaryOperator;

/** Models of the methods that strings and builders share, and of those of {@code String}. */
final class TextCalls {
  private TextCalls() {}

  static boolean model(Call call) {
    if (!call.owner.startsWith("java/lang/") || !Call.isText(call.concrete(0))) {
      return false;
    }
    Sequence text = call.text(0);
    if (Sort.of(call.result.concrete) != null) {
      return call.gives(question(call, text));
    }
    return call.result.concrete instanceof String && call.gives(derived(call, text));
  }

  private static Term question(Call call, Sequence text) {
    switch (call.name) {
      case "length":
        return text.length;
      case "isEmpty":
        return text.length.is(0);
      case "isBlank":
        return ascii(call, text).all(CharacterCalls::isWhitespace);
      case "codePointAt":
      case "charAt":
        call.path.require(call.term(1).isNegative().not().and(call.term(1).less(text.length)));
        Term character = text.at(call.term(1));
        return call.name.equals("charAt") ? character : character.approximate();
      case "hashCode":
        return call.concrete(0) instanceof String ? text.polynomial(Term.ZERO, 31) : null;
      case "indexOf":
      case "lastIndexOf":
        boolean isFirst = call.name.equals("indexOf");
        Sequence part = call.descriptor.startsWith("(I") ? character(call, 1) : other(call);
        Term bound = call.count() == 3 ? call.term(2) : isFirst ? Term.ZERO : text.length;
        return part == null || call.count() > 3 ? null : text.indexOf(part, bound, isFirst);
      default:
        return other(call) == null ? null : comparison(call, text, other(call));
    }
  }

  private static Term comparison(Call call, Sequence text, Sequence other) {
    switch (call.name) {
      case "equals":
        boolean areStrings =
            call.concrete(0) instanceof String && call.concrete(1) instanceof String;
        return areStrings ? text.isEqualTo(other) : null;
      case "contentEquals":
        return text.isEqualTo(other);
      case "equalsIgnoreCase":
        return lower(call, text).isEqualTo(lower(call, other));
      case "compareTo":
        return text.compareTo(other);
      case "compareToIgnoreCase":
        return lower(call, text).compareTo(lower(call, other));
      case "startsWith":
        return text.hasAt(call.count() == 3 ? call.term(2) : Term.ZERO, other);
      case "endsWith":
        return text.hasAt(text.length.minus(other.length), other);
      case "contains":
        return text.indexOf(other, Term.ZERO, true).isNegative().not();
      default:
        return null;
    }
  }

  private static Sequence derived(Call call, Sequence text) {
    switch (call.name) {
      case "toString":
      case "valueOf":
      case "intern":
        return text;
      case "substring":
      case "subSequence":
        Term to = call.count() == 3 ? call.term(2) : text.length;
        Term from = call.term(1);
        call.path.require(from.isNegative().not().and(from.atMost(to)).and(to.atMost(text.length)));
        return text.slice(
            from, call.intValue(1), to, call.count() == 3 ? call.intValue(2) : text.size);
      case "concat":
        return other(call) == null ? null : text.followedBy(other(call));
      case "toLowerCase":
        return lower(call, text);
      case "toUpperCase":
        return ascii(call, text).map(CharacterCalls::toUpper);
      case "trim":
        return trimmed(call, text, it -> it.atMost(Term.of(' ')));
      case "strip":
        return trimmed(call, ascii(call, text), CharacterCalls::isWhitespace);
      case "replace":
      case "replaceAll":
        return call.takes("CC")
            ? text.map(it -> it.is(call.term(1)).choose(call.term(2), it))
            : unchanged(call, text);
      default:
        return null;
    }
  }

  /** A replacement that found nothing, as when the spaces are taken from a number with none. */
  private static Sequence unchanged(Call call, Sequence text) {
    if (!call.concrete(0).equals(call.result.concrete) || other(call) == null) {
      return null;
    }
    if (call.name.equals("replace")) {
      call.path.assume(text.indexOf(other(call), Term.ZERO, true).isNegative());
    } else {
      PatternCalls.keepForm(call, 0, false);
    }
    return text;
  }

  /** As many characters are cut from each end as now. */
  private static Sequence trimmed(Call call, Sequence text, UnaryOperator<Term> isSpace) {
    String result = (String) call.result.concrete;
    int before = call.concrete(0).toString().indexOf(result);
    int after = text.size - before - result.length();
    if (result.isEmpty()) {
      call.path.decide(text.all(isSpace));
      return call.constant("", false);
    }
    Term end = text.length.plus(-after);
    Sequence kept = text.slice(Term.of(before), before, end, before + result.length());
    call.path.assume(
        kept.has(0)
            .and(text.slice(0, before).all(isSpace))
            .and(isSpace.apply(text.at(before)).not())
            .and(isSpace.apply(text.at(end.plus(-1))).not()));
    for (int i = 0; i < after; i++) {
      call.path.assume(isSpace.apply(text.at(end.plus(i))));
    }
    return kept;
  }

  private static Sequence other(Call call) {
    return Call.isText(call.concrete(1)) ? call.text(1) : null;
  }

  private static Sequence character(Call call, int index) {
    call.path.assume(call.term(index).atMost(Term.of(Character.MAX_VALUE)));
    return Sequence.of(call.path, call.term(index));
  }

  private static Sequence lower(Call call, Sequence text) {
    return ascii(call, text).map(CharacterCalls::toLower);
  }

  static Sequence ascii(Call call, Sequence text) {
    call.path.assume(text.all(CharacterCalls::isAscii));
    return text;
  }
}
