package testsmith.runtime;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/**
 * Standard output or error: counts what a test prints, and discards it.
 *
 * <p>Every way in is overridden, because a refusal thrown through the buffers of {@code
 * PrintStream} would leave text in them for the next test.
 */
final class Sink extends PrintStream {
  static final String CLOSES = "closes a standard stream";

  private static final int ALLOWANCE = 64 * 1024;

  Sink() {
    super(new ByteArrayOutputStream(0));
  }

  private static void count(int size) {
    if (Guard.watching()) {
      World.timeline.outputSize += size;
      if (World.timeline.outputSize > ALLOWANCE) {
        Guard.refuse("prints more than 64 KB");
      }
    }
  }

  @Override
  public void close() {
    Guard.refuse(CLOSES);
  }

  @Override
  public void write(int value) {
    count(1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    count(length);
  }

  @Override
  public void print(boolean value) {
    count(String.valueOf(value).length());
  }

  @Override
  public void print(char value) {
    count(1);
  }

  @Override
  public void print(int value) {
    count(String.valueOf(value).length());
  }

  @Override
  public void print(long value) {
    count(String.valueOf(value).length());
  }

  @Override
  public void print(float value) {
    count(String.valueOf(value).length());
  }

  @Override
  public void print(double value) {
    count(String.valueOf(value).length());
  }

  @Override
  public void print(char[] value) {
    count(value.length);
  }

  @Override
  public void print(String value) {
    count(String.valueOf(value).length());
  }

  @Override
  public void print(Object value) {
    print(String.valueOf(value));
  }

  @Override
  public void println() {
    count(1);
  }

  @Override
  public void println(boolean value) {
    print(value);
    println();
  }

  @Override
  public void println(char value) {
    print(value);
    println();
  }

  @Override
  public void println(int value) {
    print(value);
    println();
  }

  @Override
  public void println(long value) {
    print(value);
    println();
  }

  @Override
  public void println(float value) {
    print(value);
    println();
  }

  @Override
  public void println(double value) {
    print(value);
    println();
  }

  @Override
  public void println(char[] value) {
    print(value);
    println();
  }

  @Override
  public void println(String value) {
    print(value);
    println();
  }

  @Override
  public void println(Object value) {
    print(value);
    println();
  }
}
