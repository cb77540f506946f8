package testsmith.symbolic;

import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/** Models of putting a text together: builders, concatenation and {@code String.valueOf}. */
final class BuilderCalls {
  private BuilderCalls() {}

  static boolean model(Call call) {
    if (!call.owner.startsWith("java/lang/")) {
      return false;
    }
    Type[] parameters = Type.getArgumentTypes(call.descriptor);
    if (call.name.equals("<init>")) {
      return parameters.length == 1
          && parameters[0].getSort() >= Type.ARRAY
          && Call.isText(call.result.concrete)
          && call.gives(piece(call, 1, parameters[0]));
    }
    if (call.name.matches("valueOf|toString|copyValueOf") && call.count() == 1) {
      Type type = parameters.length == 1 ? parameters[0] : Type.getType(Object.class);
      return call.result.concrete instanceof String && call.gives(piece(call, 0, type));
    }
    Value builder = call.arguments.get(0);
    if (!Call.isText(builder.concrete) || builder.concrete instanceof String) {
      return false;
    }
    Sequence changed = change(call, builder, parameters);
    if (changed == null) {
      return false;
    }
    call.result = builder;
    return call.gives(changed);
  }

  /** The call has already changed the builder, so its earlier text is the one that was noted. */
  private static Sequence change(Call call, Value builder, Type[] parameters) {
    String now = builder.concrete.toString();
    Sequence text = builder.text;
    if (call.name.equals("append") && parameters.length == 1) {
      Sequence piece = call.concrete(1) == builder.concrete ? null : piece(call, 1, parameters[0]);
      if (piece == null || piece.size > now.length()) {
        return null;
      }
      String before = now.substring(0, now.length() - piece.size);
      boolean isNoted = before.equals(builder.snapshot);
      return (isNoted ? text : call.constant(before, builder.isDependent())).followedBy(piece);
    } else if (text == null) {
      return null;
    }
    StringBuilder again = new StringBuilder(builder.snapshot);
    switch (call.name) {
      case "reverse":
        return now.contentEquals(again.reverse()) ? text.reversed() : null;
      case "setCharAt":
        return text.with(call.term(1), call.term(2));
      case "setLength":
        return now.length() > text.size
            ? null
            : text.slice(Term.ZERO, 0, call.term(1), now.length());
      case "deleteCharAt":
      case "insert":
        boolean inserts = call.name.equals("insert");
        Sequence piece = inserts ? piece(call, 2, parameters[1]) : call.constant("", false);
        int at = call.intValue(1);
        int gap = inserts ? 0 : 1;
        return piece == null || call.count() > 3 || at + gap > text.size
            ? null
            : text.slice(Term.ZERO, 0, call.term(1), at)
                .followedBy(piece)
                .followedBy(text.slice(call.term(1).plus(gap), at + gap, text.length, text.size));
      default:
        return null;
    }
  }

  /** The {@code +} of Java 9 and later, whose recipe has a mark for each argument and constant. */
  static boolean concatenate(Call call, InvokeDynamicInsnNode site) {
    if (!site.name.equals("makeConcatWithConstants")) {
      return false;
    }
    Type[] types = Type.getArgumentTypes(site.desc);
    Sequence text = call.constant("", false);
    int argument = 0;
    int constant = 1;
    for (String part : ((String) site.bsmArgs[0]).split("(?=[\1\2])|(?<=[\1\2])", -1)) {
      Sequence piece =
          part.equals("\1")
              ? piece(call, argument, types[argument++])
              : call.constant(part.equals("\2") ? (String) site.bsmArgs[constant++] : part, false);
      if (piece == null) {
        return false;
      }
      text = part.isEmpty() ? text : text.followedBy(piece);
    }
    return call.gives(text);
  }

  /** The text that an argument is written as, or null if that takes code which is not modelled. */
  private static Sequence piece(Call call, int index, Type type) {
    Value value = call.arguments.get(index);
    Sort sort = Sort.of(value.concrete);
    if (Call.isText(value.concrete)) {
      return call.text(index);
    } else if (type.getDescriptor().equals("[C")) {
      return call.heap.elementsOf(value);
    } else if (type.getSort() == Type.CHAR || value.concrete instanceof Character) {
      return Sequence.of(call.path, value.term());
    } else if (type.getSort() == Type.BOOLEAN || value.concrete instanceof Boolean) {
      call.path.decide(value.term().is(value.intValue()));
      return call.constant(String.valueOf(value.intValue() != 0), false);
    } else if (sort != null && sort.isMachineInteger() && value.term().hasInputs) {
      return Numerals.of(call, value.term, ((Number) value.concrete).longValue());
    }
    boolean isPlain = sort != null || value.concrete == null;
    return isPlain ? call.constant(String.valueOf(value.concrete), value.isDependent()) : null;
  }
}
