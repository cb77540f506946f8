package testsmith.execute;

/** The first byte of a statement or of an observed value, as in the controller's wire.rs. */
final class Tags {
  static final int NULL = 0;
  static final int BOOLEAN = 1;
  static final int BYTE = 2;
  static final int CHAR = 3;
  static final int SHORT = 4;
  static final int INT = 5;
  static final int LONG = 6;
  static final int FLOAT = 7;
  static final int DOUBLE = 8;
  static final int TEXT = 9;
  static final int BYTES = 10;
  static final int CHARS = 11;
  static final int CALL = 12;
  static final int LONG_TEXT = 13;
  static final int ENUM = 14;
  static final int ARRAY = 15;
  static final int LIST = 16;
  static final int SAME = 17;
  static final int OBJECT = 18;
  static final int CALLS = 19;
  static final int PARSED = 20;
  static final int UNKNOWN = 21;
  static final int JOURNAL = 22;
  static final int CLASS = 23;
  static final int MAP = 24;
  static final int SET = 25;
  static final int RESPONSE = 30;

  private Tags() {}
}
