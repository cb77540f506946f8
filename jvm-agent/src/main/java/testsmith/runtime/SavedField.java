package testsmith.runtime;

import java.lang.reflect.Field;

/** The value of a static field, or of a field of an object that a static field leads to. */
final class SavedField implements Snapshot.Restorer {
  /** Small ones for a level or a mode, and those at which a counter gains a digit. */
  private static final int[] OFFSETS = {3, 1, 2, 9, 10, 99, 100, 999, 1000, 1 << 20};

  private final Field field;

  /** Null for a static field. */
  private final Object owner;

  private final Object value;

  /** The ways in which the test assigned the field, if it is static. */
  private int ways;

  /** What another test expects to find: the saved value, or the default that was filled in. */
  private Object expected;

  SavedField(Field field, Object owner) throws IllegalAccessException {
    this.field = field;
    this.owner = owner;
    value = field.get(owner);
    expected = value;
  }

  void assigning(int way) {
    if (way == Writes.SETS && ways == Writes.FILLS && isUnset()) {
      try {
        expected = field.get(null);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException("the field was readable before", e);
      }
    }
    ways |= way;
  }

  /** Gives a static field of a primitive type or a string a value that depends on the world. */
  void unsettle(int world) {
    int offset = OFFSETS[world % OFFSETS.length];
    try {
      if (value instanceof Boolean) {
        field.set(null, (Boolean) value ^ (world % 2 == 1));
      } else if (value instanceof Integer || value instanceof Long) {
        field.setInt(null, ((Number) value).intValue() + offset);
      } else if (value instanceof Number || value instanceof Character) {
        field.set(
            null,
            value instanceof Character ? (Object) (char) ('A' + world) : (Object) (byte) offset);
      } else {
        field.set(null, "setting" + world);
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("the field was accessible before", e);
    }
  }

  @Override
  public int restore() throws IllegalAccessException {
    Object left = field.get(owner);
    boolean isChanged = !Snapshot.same(left, value);
    boolean leaks = isChanged && !Snapshot.same(left, expected) && isSet();
    ways = 0;
    expected = value;
    if (!isChanged) {
      return 0;
    }
    field.set(owner, value);
    return leaks ? Snapshot.LEAKED : Marks.LEFT_CHANGED;
  }

  private boolean isSet() {
    int how = owner == null ? ways : Writes.waysOf(Writes.hashOf(field.getName()));
    return (how & Writes.SETS) != 0
        || ((how & Writes.FILLS) != 0 && !isUnset())
        || (owner != null && Writes.isStoredIn(owner));
  }

  /** Whether filling the field would be lazy initialisation, or the growing of a buffer. */
  private boolean isUnset() {
    return value == null
        || value.getClass().isArray()
        || Boolean.FALSE.equals(value)
        || (field.getType().isPrimitive()
            && value instanceof Number
            && ((Number) value).doubleValue() <= 0);
  }
}
