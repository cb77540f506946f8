package testsmith.execute;

import java.util.Arrays;

/** A request, little-endian. A ByteBuffer is several times slower under the quick compiler. */
public final class Input {
  private final byte[] bytes;
  int position;

  public Input(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
  }

  /** Unsigned. */
  public int get() {
    return bytes[position++] & 0xff;
  }

  char getChar() {
    int at = position;
    position = at + 2;
    return (char) ((bytes[at] & 0xff) | (bytes[at + 1] << 8));
  }

  int getInt() {
    return getChar() | (getChar() << 16);
  }

  long getLong() {
    return (getInt() & 0xffffffffL) | ((long) getInt() << 32);
  }

  byte[] getBytes(int count) {
    position += count;
    return Arrays.copyOfRange(bytes, position - count, position);
  }
}
