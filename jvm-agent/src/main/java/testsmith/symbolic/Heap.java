package testsmith.symbolic;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/**
 * The objects that depend on the inputs, by identity. So a value is known again when it comes back
 * from code that is not shadowed, such as a collection. That code may also have changed a field or
 * an element, so what was stored counts only while it equals what is read.
 */
final class Heap {
  /** Every identity hash is 1, so objects are found by looking through all of them. */
  private static final int MAX_OBJECTS = 600;

  private static final int MAX_ELEMENTS = 2048;

  /** Its parts are the static fields. */
  final Value statics = new Value(this, 1);

  private final List<Value> objects = new ArrayList<>();
  private final Path path;

  Heap(Path path) {
    this.path = path;
  }

  void keep(Value value) {
    if (objects.size() == MAX_OBJECTS) {
      path.isCut = true;
    } else if (!value.isKept && value.isDependent()) {
      value.isKept = true;
      objects.add(value);
    }
  }

  /** What is known of an object that the code got from somewhere. */
  Value find(Object object) {
    for (int i = objects.size() - 1; object != null && i >= 0; i--) {
      if (objects.get(i).concrete == object) {
        return objects.get(i);
      }
    }
    return new Value(object, 1);
  }

  /** A mutable object may have come to depend on the inputs through another reference to it. */
  Value current(Value value) {
    if (value.isKept || Value.isImmutable(value.concrete)) {
      return value;
    }
    Value found = find(value.concrete);
    return found.isKept ? found : value;
  }

  void store(Value reference, Object key, Value value) {
    Value owner = current(reference);
    if (value.isDependent()) {
      owner.parts = owner.parts == null ? new HashMap<>() : owner.parts;
      owner.parts.put(key, value);
      keep(owner);
    } else if (owner.parts != null) {
      owner.parts.put(key, value);
    }
  }

  /** {@code read} is what the code really read, and has no term yet. */
  Value load(Value reference, Object key, Value read) {
    Value owner = current(reference);
    Value stored = owner.parts == null ? null : owner.parts.get(key);
    if (stored != null && stored.holds(read.concrete)) {
      return Value.isImmutable(read.concrete) ? read.like(stored) : stored;
    }
    boolean isLost = stored != null || owner.isTainted;
    return isLost && Value.isImmutable(read.concrete) ? read.tainted() : read;
  }

  Term lengthOf(Value array) {
    Value owner = current(array);
    int length = Array.getLength(array.concrete);
    if (owner.length != null) {
      return owner.length;
    }
    return owner.isTainted ? Term.observed(length) : Term.of(length);
  }

  /** The elements of an array of primitives. Null for any other object. */
  Sequence elementsOf(Value array) {
    Class<?> type = array.concrete == null ? null : array.concrete.getClass().getComponentType();
    if (type == null || !type.isPrimitive() || Array.getLength(array.concrete) > MAX_ELEMENTS) {
      return null;
    }
    Value owner = current(array);
    Term[] elements = new Term[Array.getLength(array.concrete)];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = load(owner, i, new Value(Array.get(array.concrete, i), 1)).term();
    }
    Term length = lengthOf(owner);
    Term zero = Term.of(Array.get(Array.newInstance(type, 1), 0));
    Sequence origin = owner.text;
    path.assume(origin == null ? length.atMost(Term.of(elements.length)) : Term.TRUE);
    return new Sequence(
        path,
        length,
        elements.length,
        origin == null ? 0 : Sequence.ROOM,
        i -> i < elements.length ? elements[i] : origin == null ? zero : origin.at(i));
  }

  /** Gives a new array the elements of a sequence of its size. */
  void fill(Value array, Sequence elements) {
    array.length = elements.length.isConstant() ? null : elements.length;
    array.text = array.length == null ? null : elements;
    keep(array);
    copy(elements, 0, array, 0, elements.size);
  }

  void copy(Sequence source, int from, Value array, int to, int count) {
    Value owner = current(array);
    for (int i = 0; i < count; i++) {
      Value element = new Value(Array.get(array.concrete, to + i), 1);
      element.term = source.at(from + i).isConstant() ? null : source.at(from + i);
      store(owner, to + i, element);
    }
  }
}
