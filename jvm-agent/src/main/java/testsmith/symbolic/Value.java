package testsmith.symbolic;

import java.util.Map;

/** A value of the running test, with what is known of how it follows from the inputs. */
final class Value implements org.objectweb.asm.tree.analysis.Value {
  /** Primitives are boxed. It is null until an object's constructor has run. */
  Object concrete;

  /** Of a primitive, a box or a big number. Null if it does not depend on the inputs. */
  Term term;

  /** Of a decimal that has a term. */
  Term scale;

  /** Of a string or a builder, of the string that a matcher reads, or what an array was made of. */
  Sequence text;

  /** What a builder or a matcher held when it got its text. */
  String snapshot;

  /** The length of an array, if it depends on the inputs. */
  Term length;

  /** An object's fields by name, an array's elements by index, or what a lambda captured. */
  Map<Object, Value> parts;

  /** The object depends on the inputs in ways that were not followed. */
  boolean isTainted;

  /** A statement filled the object's fields by reflection. */
  boolean isFilled;

  /** The heap knows the object by this value. */
  boolean isKept;

  private final int size;

  Value(Object concrete, int size) {
    this.concrete = concrete;
    this.size = size;
  }

  @Override
  public int getSize() {
    return size;
  }

  static boolean isImmutable(Object object) {
    return object instanceof String || Sort.of(object) != null;
  }

  boolean isDependent() {
    return term != null || text != null || length != null || parts != null || isTainted;
  }

  /** The term of a number, which is a constant if it has no other. */
  Term term() {
    return term != null ? term : Term.of(concrete);
  }

  int intValue() {
    return Term.number(concrete).intValue();
  }

  /** Takes on what is known of an equal value, as a box does of its primitive. */
  Value like(Value other) {
    term = other.term;
    scale = other.scale;
    text = other.text;
    isTainted = other.isTainted;
    return this;
  }

  Value tainted() {
    term = Sort.of(concrete) == null ? null : Term.observed(concrete);
    isTainted = term == null && concrete != null;
    return this;
  }

  /** Whether it is that object, or an equal number or string. */
  boolean holds(Object other) {
    if (Sort.of(other) != null && Sort.of(other) == Sort.of(concrete)) {
      return Sort.of(other) == Sort.I32
          ? Term.number(other).intValue() == intValue()
          : other.equals(concrete);
    }
    return other == concrete || (other instanceof String && other.equals(concrete));
  }
}
