package testsmith.execute;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing answer, little-endian, that the controller reads through a direct buffer. */
public final class Output {
  private static final int HEADER = 4;

  private byte[] bytes = new byte[1 << 16];
  private int size = HEADER;
  private ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length);

  public void putByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  public void putBytes(byte[] values) {
    reserve(values.length);
    System.arraycopy(values, 0, bytes, size, values.length);
    size += values.length;
  }

  void putShort(int value) {
    reserve(2);
    bytes[size++] = (byte) value;
    bytes[size++] = (byte) (value >> 8);
  }

  void putInt(int value) {
    reserve(4);
    byte[] to = bytes;
    int at = size;
    to[at] = (byte) value;
    to[at + 1] = (byte) (value >> 8);
    to[at + 2] = (byte) (value >> 16);
    to[at + 3] = (byte) (value >> 24);
    size = at + 4;
  }

  void putLong(long value) {
    putInt((int) value);
    putInt((int) (value >> 32));
  }

  /** Each of the first keys, then its count up to 255. One loop, as this is most of a trace. */
  void putCounts(char[] keys, int length, int[] counts) {
    reserve(3 * length);
    byte[] to = bytes;
    int at = size;
    for (int i = 0; i < length; i++) {
      char key = keys[i];
      to[at++] = (byte) key;
      to[at++] = (byte) (key >> 8);
      to[at++] = (byte) (counts[key] > 255 ? 255 : counts[key]);
    }
    size = at;
  }

  /** At most {@code limit} UTF-16 units of a text. */
  void putText(String text, int limit) {
    int length = Math.min(text.length(), limit);
    putShort(length);
    reserve(2 * length);
    byte[] to = bytes;
    int at = size;
    for (int i = 0; i < length; i++) {
      char unit = text.charAt(i);
      to[at++] = (byte) unit;
      to[at++] = (byte) (unit >> 8);
    }
    size = at;
  }

  /** The bytes written since a position. */
  byte[] since(int at) {
    return Arrays.copyOfRange(bytes, at, size);
  }

  /** Leaves room for a count that is not known yet, and returns where. */
  int reserveShort() {
    putShort(0);
    return size - 2;
  }

  void setShort(int at, int value) {
    bytes[at] = (byte) value;
    bytes[at + 1] = (byte) (value >> 8);
  }

  int size() {
    return size;
  }

  void truncate(int at) {
    size = at;
  }

  /** Whether everything from {@code at} on is the same as an earlier stretch. */
  boolean repeats(int at, int start, int end) {
    // Buffers compare many bytes at a time.
    return ByteBuffer.wrap(bytes, at, size - at).equals(ByteBuffer.wrap(bytes, start, end - start));
  }

  /** Hands over what was written, after its length, and starts a new answer. */
  public ByteBuffer finish() {
    if (direct.capacity() < size) {
      direct = ByteBuffer.allocateDirect(bytes.length);
    }
    // Through Buffer, whose method exists on Java 8 whichever JDK compiled this.
    ((Buffer) direct).clear();
    direct.order(ByteOrder.LITTLE_ENDIAN).put(bytes, 0, size).putInt(0, size - HEADER);
    size = HEADER;
    return direct;
  }

  private void reserve(int count) {
    if (size + count > bytes.length) {
      grow(count);
    }
  }

  /** Apart from {@link #reserve}, so that the quick compiler finds that small enough to inline. */
  private void grow(int count) {
    bytes = Arrays.copyOf(bytes, 2 * (size + count));
  }
}
