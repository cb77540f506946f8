package testsmith.execute;

import java.util.Arrays;

/** Reads literals, giving them the identity that they have in a written test. */
final class Literals {
  /** Interning is a slow call into the JVM, and most texts come again and again. */
  private static final String[] INTERNED = new String[1 << 12];

  private static final char[][] INTERNED_CHARS = new char[INTERNED.length][];

  private Literals() {}

  static Object read(int tag, Input in) {
    switch (tag) {
      case Tags.NULL:
        return null;
      case Tags.BOOLEAN:
        return in.getLong() != 0;
      case Tags.BYTE:
        return (byte) in.getLong();
      case Tags.CHAR:
        return (char) in.getLong();
      case Tags.SHORT:
        return (short) in.getLong();
      case Tags.INT:
        return (int) in.getLong();
      case Tags.LONG:
        return in.getLong();
      case Tags.FLOAT:
        return (float) Double.longBitsToDouble(in.getLong());
      case Tags.DOUBLE:
        return Double.longBitsToDouble(in.getLong());
      case Tags.TEXT:
        return interned(in);
      case Tags.CHARS:
        return chars(in);
      case Tags.BYTES:
        return in.getBytes(in.getChar());
      default:
        throw new IllegalArgumentException("unknown statement tag " + tag);
    }
  }

  /** A number is written out at each use, and so is boxed anew at each. */
  static Object boxAgain(Object number) {
    if (number instanceof Integer) {
      return ((Integer) number).intValue();
    } else if (number instanceof Long) {
      return ((Long) number).longValue();
    } else if (number instanceof Double) {
      return ((Double) number).doubleValue();
    } else if (number instanceof Float) {
      return ((Float) number).floatValue();
    } else if (number instanceof Short) {
      return ((Short) number).shortValue();
    }
    return ((Character) number).charValue();
  }

  private static String interned(Input in) {
    char[] chars = chars(in);
    int slot = Arrays.hashCode(chars) & (INTERNED.length - 1);
    if (!Arrays.equals(chars, INTERNED_CHARS[slot])) {
      INTERNED_CHARS[slot] = chars;
      INTERNED[slot] = new String(chars).intern();
    }
    return INTERNED[slot];
  }

  private static char[] chars(Input in) {
    char[] chars = new char[in.getChar()];
    for (int i = 0; i < chars.length; i++) {
      chars[i] = in.getChar();
    }
    return chars;
  }
}
