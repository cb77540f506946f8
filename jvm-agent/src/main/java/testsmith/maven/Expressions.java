package testsmith.maven;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Replaces references to properties in a text. */
final class Expressions {
  /** Surefire's form with an at sign is for properties that a plugin sets during the build. */
  private static final Pattern REFERENCE = Pattern.compile("[@$]\\{([^}]*)}");

  /** Properties may name each other, and this ends a cycle. */
  private static final int MAX_DEPTH = 8;

  private Expressions() {}

  static String resolve(String text, UnaryOperator<String> lookUp) {
    return resolve(text == null ? "" : text, lookUp, 0);
  }

  private static String resolve(String text, UnaryOperator<String> lookUp, int depth) {
    Matcher reference = REFERENCE.matcher(text);
    StringBuilder resolved = new StringBuilder();
    int end = 0;
    for (; reference.find(); end = reference.end()) {
      resolved.append(text, end, reference.start());
      String value = depth < MAX_DEPTH ? lookUp.apply(reference.group(1)) : null;
      resolved.append(value == null ? "" : resolve(value, lookUp, depth + 1));
    }
    return resolved.append(text.substring(end)).toString();
  }
}
