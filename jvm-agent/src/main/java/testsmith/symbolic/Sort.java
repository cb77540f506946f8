package testsmith.symbolic;

import java.math.BigDecimal;
import java.math.BigInteger;

/** The type of a term. As on the JVM's stack, whatever is narrower than an int is an int. */
enum Sort {
  BOOL,
  I32,
  I64,
  F32,
  F64,
  /** An integer of any size. */
  WHOLE,
  REAL;

  /** Null if the object is no number, character or boolean of the JDK's. */
  static Sort of(Object value) {
    if (value instanceof Integer
        || value instanceof Character
        || value instanceof Boolean
        || value instanceof Byte
        || value instanceof Short) {
      return I32;
    } else if (value instanceof Long) {
      return I64;
    } else if (value instanceof Double || value instanceof Float) {
      return value instanceof Double ? F64 : F32;
    }
    Class<?> type = value == null ? null : value.getClass();
    return type == BigInteger.class ? WHOLE : type == BigDecimal.class ? REAL : null;
  }

  boolean isFloat() {
    return this == F32 || this == F64;
  }

  boolean isMachineInteger() {
    return this == I32 || this == I64;
  }

  int bits() {
    return this == I32 || this == F32 ? 32 : 64;
  }
}
