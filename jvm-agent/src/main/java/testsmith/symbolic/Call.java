package testsmith.symbolic;

import java.util.List;

/** One call that shadowed code makes. A model of a JDK method reads it, and fills in its result. */
final class Call {
  private static final int MAX_TEXT = 1024;

  final Path path;
  final Heap heap;
  final String owner;
  final String name;
  final String descriptor;

  /** The receiver, if any, comes first. */
  final List<Value> arguments;

  /** A shadowed method has taken the arguments. */
  boolean isEntered;

  /** What that method returned. */
  Value returned;

  /** What the caller got. For a constructor it is the receiver. */
  Value result;

  Call(Heap heap, Path path, String owner, String name, String descriptor, List<Value> arguments) {
    this.heap = heap;
    this.path = path;
    this.owner = owner;
    this.name = name;
    this.descriptor = descriptor;
    this.arguments = arguments;
  }

  int count() {
    return arguments.size();
  }

  /** Null past the last argument. */
  Object concrete(int index) {
    return index < count() ? arguments.get(index).concrete : null;
  }

  Term term(int index) {
    return arguments.get(index).term();
  }

  int intValue(int index) {
    return arguments.get(index).intValue();
  }

  /** The present value of an int, which the model needs to stay as it is. */
  int fixed(int index) {
    path.assume(term(index).is(intValue(index)));
    return intValue(index);
  }

  boolean takes(String parameters) {
    return descriptor.startsWith("(" + parameters + ")");
  }

  /** A subclass of the subject's could run any code, so only the JDK's own texts count. */
  static boolean isText(Object object) {
    boolean isBuilder = object instanceof StringBuilder || object instanceof StringBuffer;
    return (isBuilder || object instanceof String) && ((CharSequence) object).length() <= MAX_TEXT;
  }

  /** The characters of an argument that is a text. */
  Sequence text(int index) {
    Value value = arguments.get(index);
    String now = value.concrete.toString();
    if (value.text != null && (value.concrete instanceof String || now.equals(value.snapshot))) {
      return value.text;
    }
    return constant(now, value.isDependent());
  }

  Sequence constant(String text, boolean isTainted) {
    return new Sequence(
        path,
        isTainted ? Term.observed(text.length()) : Term.of(text.length()),
        text.length(),
        0,
        i -> {
          char character = i < text.length() ? text.charAt(i) : 0;
          return isTainted ? Term.observed(character) : Term.of(character);
        });
  }

  /** Sets the result, and tells whether it could. A condition stands for a boolean. */
  boolean gives(Term term) {
    Term value = term != null && term.sort == Sort.BOOL ? term.choose(Term.ONE, Term.ZERO) : term;
    if (value == null || value.sort != Sort.of(result.concrete)) {
      return false;
    }
    result.term = value.isConstant() ? null : value;
    return true;
  }

  boolean gives(Sequence text) {
    if (text == null
        || !isText(result.concrete)
        || text.size != result.concrete.toString().length()) {
      return false;
    }
    result.text = text;
    if (!(result.concrete instanceof String)) {
      result.snapshot = result.concrete.toString();
      heap.keep(result);
    }
    return true;
  }
}
