package testsmith.symbolic;

import java.util.regex.Matcher;

/**
 * Models of regular expressions. The search is good at finding a match, so the solver only keeps
 * one: a text keeps its form, and its groups and fields are followed.
 */
final class PatternCalls {
  private PatternCalls() {}

  static boolean model(Call call) {
    int last = call.count() - 1;
    switch (call.owner + '.' + call.name) {
      case "java/lang/String.matches":
      case "java/util/regex/Pattern.matches":
        int index = call.owner.endsWith("String") ? 0 : last;
        if (Call.isText(call.concrete(index)) && call.result.intValue() != 0) {
          keepForm(call, index, true);
        }
        return false;
      case "java/util/regex/Pattern.matcher":
        if (Call.isText(call.concrete(last))) {
          call.result.text = call.text(last);
          call.result.snapshot = call.concrete(last).toString();
          call.heap.keep(call.result);
        }
        return false;
      case "java/util/regex/Matcher.matches":
      case "java/util/regex/Matcher.find":
      case "java/util/regex/Matcher.lookingAt":
        Value matcher = call.arguments.get(0);
        if (matcher.text != null && call.result.intValue() != 0) {
          keepForm(call.path, matcher.text, matcher.snapshot, true);
        }
        return false;
      case "java/util/regex/Matcher.group":
        return call.result.concrete != null && call.gives(group(call));
      case "java/lang/String.split":
        return Call.isText(call.concrete(0)) && split(call);
      default:
        return false;
    }
  }

  static void keepForm(Call call, int index, boolean keepsLength) {
    keepForm(call.path, call.text(index), call.concrete(index).toString(), keepsLength);
  }

  /** Each digit stays a digit, each letter a letter of its case, and the rest as it is. */
  private static void keepForm(Path path, Sequence text, String now, boolean keepsLength) {
    path.assume(keepsLength ? text.length.is(text.size) : text.length.atMost(Term.of(text.size)));
    for (int i = 0; i < text.size; i++) {
      char character = now.charAt(i);
      Term form = text.at(i).is(character);
      for (String range : new String[] {"09", "AZ", "az"}) {
        if (character >= range.charAt(0) && character <= range.charAt(1)) {
          form = text.at(i).isBetween(range.charAt(0), range.charAt(1));
        }
      }
      path.assume(form);
    }
  }

  private static Sequence group(Call call) {
    Sequence text = call.arguments.get(0).text;
    Matcher matcher = (Matcher) call.concrete(0);
    int start =
        call.concrete(1) instanceof String
            ? matcher.start((String) call.concrete(1))
            : matcher.start(call.count() == 1 ? 0 : call.fixed(1));
    int end = start + ((String) call.result.concrete).length();
    return text == null || end > text.size ? null : text.slice(start, end);
  }

  /** A split at one character. The fields keep their number, and their lengths may change. */
  private static boolean split(Call call) {
    String pattern = (String) call.concrete(1);
    if (!pattern.matches("[^.$|()\\[{^?*+\\\\]|\\\\\\W")) {
      return false;
    }
    String[] fields = (String[]) call.result.concrete;
    String separator = pattern.substring(pattern.length() - 1);
    if (!String.join(separator, fields).equals(call.concrete(0))
        || fields[fields.length - 1].contains(separator)) {
      return false;
    }
    Sequence text = call.text(0);
    Term from = Term.ZERO;
    for (int i = 0, at = 0; i < fields.length; at += fields[i++].length() + 1) {
      Term next = text.indexOf(call.constant(separator, false), from, true);
      boolean isLast = i == fields.length - 1;
      call.path.decide(isLast ? next.isNegative() : next.isNegative().not());
      Value field = new Value(fields[i], 1);
      field.text = text.slice(from, at, isLast ? text.length : next, at + fields[i].length());
      // An empty field at the end would be dropped.
      call.path.assume(isLast && !fields[i].isEmpty() ? field.text.has(0) : Term.TRUE);
      call.heap.store(call.result, i, field);
      from = next.plus(1);
    }
    call.result.length = Term.observed(fields.length);
    return true;
  }
}
