package testsmith.symbolic;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Makes variables of what a test writes out: its literals, its arrays' lengths and big numbers. */
final class Inputs {
  private final Path path;
  private final Heap heap;

  /** What was given to stubs, mocks and objects that are filled by reflection. */
  private final List<Value> supplied = new ArrayList<>();

  Inputs(Path path, Heap heap) {
    this.path = path;
    this.heap = heap;
  }

  /** Gives an equal object that no other statement has, so that the heap can tell it apart. */
  Object literal(int statement, Object literal) {
    Value value = new Value(copy(literal), 1);
    if (Sort.of(literal) != null) {
      value.term = variable(statement, "value", literal);
    } else if (literal instanceof String && Call.isText(literal)) {
      String text = (String) literal;
      value.text =
          new Sequence(
              path,
              length(statement, text.length()),
              text.length(),
              Sequence.ROOM,
              i -> variable(statement, i, i < text.length() ? text.charAt(i) : 'a'));
    } else if (literal instanceof byte[] || literal instanceof char[]) {
      int size = Array.getLength(literal);
      Object filler = literal instanceof byte[] ? (Object) (byte) 0 : (Object) 'a';
      heap.fill(
          value,
          new Sequence(
              path,
              length(statement, size),
              size,
              0,
              i -> variable(statement, i, i < size ? Array.get(literal, i) : filler)));
    } else {
      value.tainted();
    }
    heap.keep(value);
    return value.concrete;
  }

  void array(int statement, Object array, List<Value> elements) {
    Value value = new Value(array, 1);
    value.length = length(statement, elements.size());
    heap.keep(value);
    for (int i = 0; i < elements.size(); i++) {
      heap.store(value, i, elements.get(i));
    }
  }

  /** A big number is one input, however the test makes it. Gives an equal object of its own. */
  Object bigNumber(int statement, Object number) {
    Value value = new Value(copy(number), 1);
    value.term = variable(statement, "value", number);
    if (number instanceof BigDecimal) {
      Term.Input scale = new Term.Input(statement, "scale", Integer.MIN_VALUE, Integer.MAX_VALUE);
      value.scale = Term.input(((BigDecimal) number).scale(), scale);
    }
    heap.keep(value);
    return value.concrete;
  }

  void supply(List<Value> values) {
    for (Value value : values) {
      if (value.concrete instanceof Object[] && value.parts != null) {
        supply(new ArrayList<>(value.parts.values()));
      } else if (value.term != null) {
        supplied.add(value);
      }
    }
  }

  /**
   * A primitive has no identity, so one that was supplied is known only by being the sole match.
   */
  boolean recognise(Value primitive) {
    Value[] equal =
        supplied.stream().filter(it -> it.holds(primitive.concrete)).toArray(Value[]::new);
    if (equal.length == 1) {
      primitive.term = equal[0].term.approximate();
    }
    return equal.length == 1;
  }

  private static Term length(int statement, int now) {
    return Term.input(now, new Term.Input(statement, "length", 0, Integer.MAX_VALUE));
  }

  private static Term variable(int statement, Object part, Object now) {
    if (now instanceof Character || now instanceof Boolean) {
      int most = now instanceof Boolean ? 1 : Character.MAX_VALUE;
      return Term.input(now, new Term.Input(statement, part, 0, most));
    }
    int bits = now instanceof Byte ? 8 : now instanceof Short ? 16 : Sort.of(now).bits();
    long least = -1L << (bits - 1);
    return Term.input(now, new Term.Input(statement, part, least, ~least));
  }

  // These constructors are the only way to a box that is not shared.
  @SuppressWarnings({"deprecation", "removal", "BoxedPrimitiveConstructor"})
  private static Object copy(Object value) {
    switch (value == null ? "" : value.getClass().getSimpleName()) {
      case "Boolean":
        return new Boolean((Boolean) value);
      case "Byte":
        return new Byte((Byte) value);
      case "Character":
        return new Character((Character) value);
      case "Short":
        return new Short((Short) value);
      case "Integer":
        return new Integer((Integer) value);
      case "Long":
        return new Long((Long) value);
      case "String":
        return new String((String) value);
      case "BigInteger":
        return new BigInteger(value.toString());
      case "BigDecimal":
        return new BigDecimal(value.toString());
      default:
        return value;
    }
  }
}
