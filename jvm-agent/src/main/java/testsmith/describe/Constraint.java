package testsmith.describe;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** What Bean Validation and JPA demand of one field. */
public final class Constraint {
  private static final Pattern KNOWN =
      Pattern.compile(
          "L((javax|jakarta)/(validation/constraints|persistence)"
              + "|org/hibernate/validator/constraints)/\\w+;");

  /** The persistence provider assigns such a field, so a new entity need not have it. */
  private static final Pattern GENERATED =
      Pattern.compile("L.*/(GeneratedValue|Version|Created\\w+|LastModified\\w+|\\w+Timestamp);");

  private static final int MAX_EXAMPLE = 64;

  public final String owner;
  public final FieldNode field;
  private boolean isRequired;
  private final List<Predicate<Object>> rules = new ArrayList<>();

  /** The bounds that the annotations name. One of them, or a neighbour, is likely to be valid. */
  private final List<BigDecimal> bounds = new ArrayList<>();

  private Constraint(ClassNode owner, FieldNode field) {
    this.owner = owner.name;
    this.field = field;
  }

  /** Those of a class's own instance fields that have any. */
  public static List<Constraint> allOf(ClassNode owner) {
    List<Constraint> found = new ArrayList<>();
    for (FieldNode field : Stereotypes.instanceFields(owner)) {
      MethodNode getter = Stereotypes.getter(owner, field);
      List<AnnotationNode> annotations =
          Annotations.both(
              field.visibleAnnotations, getter == null ? null : getter.visibleAnnotations);
      Constraint constraint = new Constraint(owner, field);
      annotations.stream().filter(it -> KNOWN.matcher(it.desc).matches()).forEach(constraint::add);
      if ((constraint.isRequired || !constraint.rules.isEmpty())
          && !Annotations.has(annotations, GENERATED)) {
        found.add(constraint);
      }
    }
    return found;
  }

  /** Runs none of the subject's code. */
  public boolean allows(Object value) {
    return value == null ? !isRequired : rules.stream().allMatch(it -> it.test(value));
  }

  /** Whether the value that the field has when nobody sets it breaks the constraint. */
  boolean needsValue() {
    return !allows(field.desc.matches("[SIJFD]") ? (Object) 0 : null);
  }

  /** A valid text or number, or null if the plain ones all fail. */
  String example() {
    if (field.desc.equals("Ljava/lang/String;")) {
      String name = field.name;
      List<String> texts = new ArrayList<>(Collections.singleton(name));
      for (String filler : Arrays.asList(name, "1234567890", "ABCDEFGHIJ")) {
        String repeated = String.join("", Collections.nCopies(MAX_EXAMPLE, filler));
        for (int length = 1; length <= MAX_EXAMPLE; length++) {
          texts.add(repeated.substring(0, length));
        }
      }
      texts.add(
          name.toLowerCase(Locale.ROOT).endsWith("email") ? 0 : texts.size(),
          name + "@example.com");
      return texts.stream().filter(this::allows).findFirst().orElse(null);
    }
    boolean isWhole = field.desc.matches("[IJ]|Ljava/lang/(Integer|Long);");
    List<BigDecimal> numbers = new ArrayList<>(Arrays.asList(BigDecimal.TEN, BigDecimal.ONE));
    for (BigDecimal bound : bounds) {
      numbers.addAll(
          Arrays.asList(bound, bound.add(BigDecimal.ONE), bound.subtract(BigDecimal.ONE)));
    }
    numbers.removeIf(it -> (isWhole && it.scale() > 0) || !allows(it));
    return numbers.isEmpty() ? null : numbers.get(0).toPlainString();
  }

  private void add(AnnotationNode annotation) {
    String name = annotation.desc.replaceAll(".*/|;", "");
    boolean isInclusive = Annotations.value(annotation, "inclusive", true);
    switch (name) {
      case "NotNull":
        isRequired = true;
        break;
      case "NotBlank":
      case "NotEmpty":
        isRequired = true;
        rules.add(it -> size(it) != 0 && !(it instanceof String && ((String) it).trim().isEmpty()));
        break;
      case "Size":
      case "Length":
        limitSize(annotation, "min", "max");
        break;
      case "Column":
      case "JoinColumn":
      case "Basic":
      case "ManyToOne":
      case "OneToOne":
        isRequired |= !Annotations.<Boolean>value(annotation, "nullable", true);
        isRequired |= !Annotations.<Boolean>value(annotation, "optional", true);
        if (Annotations.value(annotation, "length", null) != null) {
          limitSize(annotation, "", "length");
        }
        break;
      case "Min":
      case "DecimalMin":
        limit(Annotations.value(annotation, "value", (Object) 0), 1, isInclusive);
        break;
      case "Max":
      case "DecimalMax":
        limit(Annotations.value(annotation, "value", (Object) 0), -1, isInclusive);
        break;
      case "Positive":
      case "PositiveOrZero":
      case "Negative":
      case "NegativeOrZero":
        limit(0, name.startsWith("Positive") ? 1 : -1, name.endsWith("Zero"));
        break;
      case "Digits":
        int digits = Annotations.value(annotation, "integer", 1);
        match("-?\\d{1," + Math.max(digits, 1) + "}(\\.\\d+)?");
        break;
      case "Email":
        match("[\\w.]+@[\\w.]+");
        break;
      case "Pattern":
        match(Annotations.value(annotation, "regexp", ".*"));
        break;
      default:
        break;
    }
  }

  private void limitSize(AnnotationNode annotation, String least, String most) {
    int min = Annotations.value(annotation, least, 0);
    int max = Annotations.value(annotation, most, Integer.MAX_VALUE);
    rules.add(it -> size(it) < 0 || (size(it) >= min && size(it) <= max));
  }

  /** {@code side} is 1 for a lower bound, and -1 for an upper one. */
  private void limit(Object written, int side, boolean isInclusive) {
    BigDecimal bound = number(written);
    if (bound != null) {
      bounds.add(bound);
      rules.add(
          it -> number(it) == null || number(it).compareTo(bound) * side >= (isInclusive ? 0 : 1));
    }
  }

  private void match(String regex) {
    try {
      Pattern pattern = Pattern.compile(regex);
      rules.add(it -> !(it instanceof String) || pattern.matcher((String) it).matches());
    } catch (PatternSyntaxException malformed) {
      // No validator could check it either.
    }
  }

  /** Negative for anything but a text or one of the JDK's collections. */
  private static int size(Object value) {
    if (value instanceof Collection && value.getClass().getClassLoader() == null) {
      return ((Collection<?>) value).size();
    }
    return value instanceof String ? ((String) value).length() : -1;
  }

  /** Null for anything but one of the JDK's numbers, or the text of one. */
  private static BigDecimal number(Object value) {
    try {
      boolean isPlain = value instanceof Number && value.getClass().getClassLoader() == null;
      return isPlain || value instanceof String ? new BigDecimal(value.toString()) : null;
    } catch (NumberFormatException notFinite) {
      return null;
    }
  }
}
