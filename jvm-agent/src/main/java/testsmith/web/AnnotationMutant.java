package testsmith.web;

import com.grack.nanojson.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import testsmith.runtime.Mutation;

/**
 * A change to one of a handler's annotations.
 *
 * <p>Spring reads annotations once, and would take too long to start again for each mutant. So a
 * mutant changes the request instead, to the same effect: a handler that expects another name gets
 * the same as one that is sent another name.
 */
final class AnnotationMutant {
  enum Operator {
    PATH,
    PARAMETER_NAME,
    DEFAULT_VALUE,
    SWAPPED_VARIABLES,
    VALIDATION,
    CONSTRAINT,
    STATUS
  }

  private static final Pattern CONSTRAINTS =
      Pattern.compile(
          "Not(Null|Blank|Empty)|Size|Length|Pattern|Email|URL|(Decimal)?(Min|Max)|Range"
              + "|(Positive|Negative)(OrZero)?|(Past|Future)(OrPresent)?|Assert(True|False)");

  final String description;

  /** Zero until it is numbered. */
  int id;

  final Operator operator;

  /** Positions among the handler's fields. */
  int field;

  int otherField;

  /** The changed default, the name of the declared status, or a constraint and its property. */
  String value;

  /** The class that declares that property. */
  String owner;

  private AnnotationMutant(Operator operator, String description) {
    this.operator = operator;
    this.description = description;
  }

  /** Notes that a test has reached it, and tells whether it is switched on and has an effect. */
  boolean fires(boolean hasEffect) {
    return Mutation.replace(0, hasEffect ? 1 : 0, id) == 1;
  }

  /** Whether it would change a request with these values, of which those left out are null. */
  boolean affects(String[] values) {
    switch (operator) {
      case PARAMETER_NAME:
        return values[field] != null;
      case DEFAULT_VALUE:
        return values[field] == null;
      case SWAPPED_VARIABLES:
        return !Objects.equals(values[field], values[otherField]);
      case CONSTRAINT:
        // That shows only once the validator has run.
        return false;
      default:
        return true;
    }
  }

  /** Handlers that validate the same class share the mutants of its {@code constraints}. */
  static void addAll(Handler handler, Map<String, AnnotationMutant> constraints) {
    add(handler, Operator.PATH, "changed the path " + handler.path());
    List<Object> fields = handler.fields.json;
    int variable = -1;
    for (int at = 0; at < fields.size(); at++) {
      JsonObject field = (JsonObject) fields.get(at);
      String place = field.getString("place");
      if (place.equals("path")) {
        if (variable >= 0 && field.has("default") && haveOneType(field, fields.get(variable))) {
          String names = nameOf(fields.get(variable)) + " and " + nameOf(field);
          AnnotationMutant mutant =
              add(handler, Operator.SWAPPED_VARIABLES, "swapped the path variables " + names);
          mutant.field = variable;
          mutant.otherField = at;
        }
        // Only a field that an annotation declares has this key.
        variable = field.has("default") ? at : variable;
      } else if (field.has("default")) {
        addForNamed(handler, field, at);
      } else if (field.getBoolean("is_validated") && field.has("owner")) {
        addForConstraints(handler, field, constraints);
      }
    }
    if (handler.declaration.parameters.stream()
        .anyMatch(it -> Handler.isValidated(it) && handler.fields.isObject(it.signature))) {
      add(handler, Operator.VALIDATION, "removed @Valid");
    }
    String status = handler.declaration.annotated.first("ResponseStatus", "value", "code");
    if (status != null) {
      add(handler, Operator.STATUS, "changed @ResponseStatus(" + status + ")").value = status;
    }
  }

  private static void addForNamed(Handler handler, JsonObject field, int at) {
    String what = "the " + field.getString("place") + " " + nameOf(field);
    add(handler, Operator.PARAMETER_NAME, "renamed " + what).field = at;
    String preset = field.getString("default");
    if (preset != null && field.getArray("constants").isEmpty()) {
      AnnotationMutant mutant =
          add(handler, Operator.DEFAULT_VALUE, "changed the default of " + what);
      mutant.field = at;
      if (preset.matches("-?\\d{1,9}")) {
        mutant.value = String.valueOf(Integer.parseInt(preset) + 1);
      } else {
        mutant.value =
            preset.equals("true") ? "false" : preset.equals("false") ? "true" : "changed";
      }
    }
  }

  private static void addForConstraints(
      Handler handler, JsonObject field, Map<String, AnnotationMutant> constraints) {
    String owner = field.getString("owner");
    String property = field.getString("property");
    for (String name : field.getObject("annotations").keySet()) {
      boolean isIdle = name.equals("NotNull") && field.getString("descriptor").length() == 1;
      if (CONSTRAINTS.matcher(name).matches() && !isIdle) {
        String description = "removed @" + name + " from " + owner + '.' + property;
        AnnotationMutant mutant =
            constraints.computeIfAbsent(
                description, it -> new AnnotationMutant(Operator.CONSTRAINT, it));
        mutant.value = name + ' ' + property;
        mutant.owner = owner;
        if (!handler.mutants.contains(mutant)) {
          handler.mutants.add(mutant);
        }
      }
    }
  }

  private static boolean haveOneType(JsonObject field, Object other) {
    return field.get("descriptor").equals(((JsonObject) other).get("descriptor"));
  }

  private static String nameOf(Object field) {
    return ((JsonObject) field).getArray("path").getString(0);
  }

  private static AnnotationMutant add(Handler handler, Operator operator, String description) {
    AnnotationMutant mutant = new AnnotationMutant(operator, description);
    handler.mutants.add(mutant);
    return mutant;
  }
}
