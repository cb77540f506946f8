package testsmith.symbolic;

/** Models of the methods of {@code Character}. They hold for ASCII, and assume it. */
final class CharacterCalls {
  private static final int CASE = 'a' - 'A';

  private CharacterCalls() {}

  static boolean model(Call call) {
    boolean hasCharacter = call.descriptor.startsWith("(C") || call.descriptor.startsWith("(I");
    if (!call.owner.equals("java/lang/Character") || !hasCharacter) {
      return false;
    }
    Term result = result(call, call.term(0));
    if (result == null) {
      return false;
    }
    call.path.assume(isAscii(call.term(0)));
    // Any other character is then changed to one that the model knows.
    return call.gives(call.intValue(0) < 0x80 ? result : result.approximate());
  }

  private static Term result(Call call, Term character) {
    switch (call.name) {
      case "isDigit":
        return isDigit(character);
      case "isLetter":
      case "isAlphabetic":
        return isUpper(character).or(isLower(character));
      case "isLetterOrDigit":
        return isDigit(character).or(isUpper(character)).or(isLower(character));
      case "isUpperCase":
        return isUpper(character);
      case "isLowerCase":
        return isLower(character);
      case "isWhitespace":
        return isWhitespace(character);
      case "isSpaceChar":
        return character.is(' ');
      case "isISOControl":
        return character.isBetween(0, 0x1f).or(character.is(0x7f));
      case "toUpperCase":
        return toUpper(character);
      case "toLowerCase":
        return toLower(character);
      case "getNumericValue":
        return digit(character, Character.MAX_RADIX);
      case "digit":
        int radix = call.fixed(1);
        return radix < 2 || radix > Character.MAX_RADIX ? null : digit(character, radix);
      default:
        return null;
    }
  }

  static Term isAscii(Term character) {
    return character.isBetween(0, 0x7f);
  }

  static Term isDigit(Term character) {
    return character.isBetween('0', '9');
  }

  static Term isUpper(Term character) {
    return character.isBetween('A', 'Z');
  }

  static Term isLower(Term character) {
    return character.isBetween('a', 'z');
  }

  static Term isWhitespace(Term character) {
    return character.isBetween(9, 13).or(character.isBetween(0x1c, ' '));
  }

  static Term toUpper(Term character) {
    return isLower(character).choose(character.plus(-CASE), character);
  }

  static Term toLower(Term character) {
    return isUpper(character).choose(character.plus(CASE), character);
  }

  /** It is -1 if the character is no digit in that radix. */
  static Term digit(Term character, int radix) {
    Term digit = Term.of(-1);
    for (int first : radix > 10 ? new int[] {'a', 'A'} : new int[0]) {
      digit =
          character.isBetween(first, first + radix - 11).choose(character.plus(10 - first), digit);
    }
    Term isDecimal = character.isBetween('0', '0' + Math.min(radix, 10) - 1);
    return isDecimal.choose(character.plus(-'0'), digit);
  }
}
