package testsmith.symbolic;

import java.lang.reflect.Array;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Models of the JDK's methods that copy, compare or make arrays of primitives. */
final class ArrayCalls {
  private ArrayCalls() {}

  static boolean model(Call call) {
    if (call.owner.equals("java/lang/String") && Call.isText(call.concrete(0))) {
      boolean isAscii =
          call.name.equals("getBytes") && call.concrete(0).toString().matches("\\p{ASCII}*");
      return isAscii
          ? gives(call, TextCalls.ascii(call, call.text(0)))
          : call.name.equals("toCharArray") && gives(call, call.text(0));
    }
    boolean isKnown = call.owner.matches("java/util/Arrays|java/lang/System|\\[.");
    Sequence elements = isKnown ? call.heap.elementsOf(call.arguments.get(0)) : null;
    if (elements == null) {
      return false;
    }
    switch (call.name) {
      case "clone":
        return gives(call, elements);
      case "copyOf":
        return gives(call, elements.padded().slice(Term.ZERO, 0, call.term(1), call.intValue(1)));
      case "copyOfRange":
        call.path.require(call.term(1).atMost(elements.length));
        return gives(call, elements.padded().slice(call.fixed(1), call.fixed(2)));
      case "arraycopy":
        // Within one array, the elements that were copied have already been overwritten.
        if (call.concrete(0) == call.concrete(2)) {
          return false;
        }
        call.path.require(call.term(1).plus(call.term(4)).atMost(elements.length));
        call.heap.copy(
            elements, call.fixed(1), call.arguments.get(2), call.fixed(3), call.fixed(4));
        return true;
      case "equals":
        Sequence other = call.count() == 2 ? call.heap.elementsOf(call.arguments.get(1)) : null;
        return other != null
            && !elements.at(0).sort.isFloat()
            && call.gives(elements.isEqualTo(other));
      case "hashCode":
        return call.descriptor.matches("\\(\\[[BCSI]\\)I")
            && call.gives(elements.polynomial(Term.ONE, 31));
      case "sort":
        return call.count() == 1 && sort(call, call.arguments.get(0));
      default:
        return false;
    }
  }

  private static boolean gives(Call call, Sequence elements) {
    if (call.result.concrete == null || Array.getLength(call.result.concrete) != elements.size) {
      return false;
    }
    call.heap.fill(call.result, elements);
    return true;
  }

  /** The elements keep their order. Only an array whose every element was noted can be followed. */
  private static boolean sort(Call call, Value array) {
    int size = Array.getLength(array.concrete);
    if (array.parts == null || array.parts.size() != size) {
      return false;
    }
    Value[] sorted =
        IntStream.range(0, size)
            .mapToObj(array.parts::get)
            .sorted(Comparator.comparingDouble(it -> Term.number(it.concrete).doubleValue()))
            .toArray(Value[]::new);
    call.path.assume(call.heap.lengthOf(array).is(size));
    for (int i = 0; i < size; i++) {
      call.path.assume(i == 0 ? Term.TRUE : sorted[i - 1].term().atMost(sorted[i].term()));
      call.heap.store(array, i, sorted[i]);
    }
    return true;
  }
}
