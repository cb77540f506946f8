package testsmith.execute;

import java.nio.ByteBuffer;

/** Reads literals, giving them the identity that they have in a written test. */
final class Literals {
  private Literals() {}

  static Object read(int tag, ByteBuffer in) {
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
        return (float) in.getDouble();
      case Tags.DOUBLE:
        return in.getDouble();
      case Tags.TEXT:
        return new String(chars(in)).intern();
      case Tags.CHARS:
        return chars(in);
      case Tags.BYTES:
        byte[] bytes = new byte[in.getChar()];
        in.get(bytes);
        return bytes;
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

  private static char[] chars(ByteBuffer in) {
    char[] chars = new char[in.getChar()];
    for (int i = 0; i < chars.length; i++) {
      chars[i] = in.getChar();
    }
    return chars;
  }
}
