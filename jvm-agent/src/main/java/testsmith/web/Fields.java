package testsmith.web;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;

/** The fields of a request: each single value that it can carry, with forms and JSON flattened. */
final class Fields {
  /** In a field's path, the only element of an array. As a type, a whole array. */
  static final String ELEMENT = "[]";

  private static final int MAX_FIELDS = 60;
  private static final int MAX_NESTING = 3;

  /** Objects that are nested more deeply are sent only if they are required. */
  private static final int FILLED_NESTING = 2;

  private static final Pattern SCALAR =
      Pattern.compile(
          "[ZBSIJFD]|Ljava/(lang/(String|Boolean|Byte|Short|Integer|Long|Float|Double)"
              + "|math/Big(Decimal|Integer)|util/UUID"
              + "|time/(Local(Date|Time|DateTime)|(Offset|Zoned)DateTime|Instant));");
  private static final Pattern WRAPPER =
      Pattern.compile("Ljava/util/(List|Set|Collection|Optional)<\\+?(L.*;)>;|\\[(L.*;)");

  final JsonArray json = new JsonArray();
  private final ClassFiles classFiles;

  /** The classes whose properties are being added, so that a cycle ends. */
  private final List<String> open = new ArrayList<>();

  Fields(ClassFiles classFiles) {
    this.classFiles = classFiles;
  }

  /** An empty list of fields, for the same class path. */
  Fields another() {
    return new Fields(classFiles);
  }

  /** Whether a value of the type with this signature is written as one text, or as several. */
  boolean isScalar(String signature) {
    Matcher wrapper = WRAPPER.matcher(signature);
    return wrapper.matches()
        ? isScalar(content(wrapper))
        : SCALAR.matcher(signature).matches() || !constants(signature).isEmpty();
  }

  /** Whether it is a class that has properties, or a collection of one. */
  boolean isObject(String signature) {
    Matcher wrapper = WRAPPER.matcher(signature);
    if (wrapper.matches()) {
      return isObject(content(wrapper));
    }
    ClassNode type = classOf(signature);
    return type != null
        && (type.access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_ENUM)) == 0
        && !type.name.startsWith("org/springframework/web/")
        && !type.name.startsWith("org/springframework/http/")
        && !type.name.startsWith("org/springframework/data/");
  }

  /**
   * Adds the fields of a value. Each is a copy of {@code common}, with its own path, type and
   * annotations.
   */
  void add(JsonObject common, List<String> path, String signature, Annotated annotated) {
    boolean isJson = common.getString("place").equals("json");
    Matcher wrapper = WRAPPER.matcher(signature);
    if (wrapper.matches()) {
      boolean isOptional = "Optional".equals(wrapper.group(1));
      if (isOptional || isJson || isScalar(signature)) {
        JsonObject inner = new JsonObject(common);
        inner.put("is_required", inner.getBoolean("is_required") && !isOptional);
        if (isJson && !isOptional && !open.contains(content(wrapper))) {
          addField(common, path, ELEMENT, new Annotated());
        }
        List<String> longer = isJson && !isOptional ? joined(path, ELEMENT) : path;
        add(
            inner,
            longer,
            content(wrapper),
            isOptional ? annotated : annotated.only("NotNull", "NotEmpty", "Valid"));
      }
    } else if (isScalar(signature)) {
      addField(common, path, signature, annotated);
    } else if (isObject(signature) && open.size() < MAX_NESTING && !open.contains(signature)) {
      JsonObject inner = within(common, annotated);
      open.add(signature);
      addProperties(inner, path, classOf(signature));
      open.remove(signature);
    }
  }

  private void addField(JsonObject common, List<String> path, String type, Annotated annotated) {
    if (json.size() < MAX_FIELDS) {
      JsonObject field = new JsonObject(common);
      field.put("path", new JsonArray(path));
      field.put("descriptor", type);
      field.put("constants", constants(type));
      field.put("annotations", annotated.json);
      json.add(field);
    }
  }

  /** What lies within a property is needed, or validated, only if the property is. */
  private JsonObject within(JsonObject common, Annotated holder) {
    JsonObject inner = new JsonObject(common);
    boolean isNeeded = open.size() < FILLED_NESTING || holder.among("NotNull", "NotEmpty") != null;
    boolean isReached = open.isEmpty() ? hasValidator() : common.getBoolean("is_validated");
    inner.put("is_validated", isReached && holder.among("Valid", "Validated") != null);
    inner.put("is_in_optional", common.getBoolean("is_in_optional") || !isNeeded);
    return inner;
  }

  private boolean hasValidator() {
    return classFiles.header("org/hibernate/validator/HibernateValidator") != null;
  }

  private void addProperties(JsonObject common, List<String> path, ClassNode owner) {
    if (owner == null) {
      return;
    }
    addProperties(common, path, classFiles.header(owner.superName));
    boolean isJson = common.getString("place").equals("json");
    String naming = new Annotated().with(owner.visibleAnnotations).first("JsonNaming", "value");
    for (FieldNode field : owner.fields) {
      Annotated annotated = new Annotated().with(field.visibleAnnotations);
      boolean isBound =
          isJson || ((field.access & Opcodes.ACC_FINAL) != 0 && field.signature == null);
      for (MethodNode method : owner.methods) {
        if (method.name.matches("(?i)(get|is|set)?" + Pattern.quote(field.name))) {
          annotated.with(method.visibleAnnotations);
          isBound |= method.name.startsWith("set");
        }
      }
      String name = field.name;
      if (isJson && annotated.first("JsonProperty", "value") != null) {
        name = annotated.first("JsonProperty", "value");
      } else if (isJson && naming != null && naming.contains("SnakeCase")) {
        name = name.replaceAll("(?<=[a-z0-9])([A-Z])", "_$1").toLowerCase(Locale.ROOT);
      }
      int hidden = Opcodes.ACC_STATIC | Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC;
      if (isBound && (field.access & hidden) == 0 && !(isJson && annotated.has("JsonIgnore"))) {
        String signature = field.signature != null ? field.signature : field.desc;
        JsonObject own = new JsonObject(common);
        if ("READ_ONLY".equals(annotated.first("Schema", "accessMode"))
            && !annotated.has("NotNull")) {
          own.put("is_in_optional", true);
          own.put("is_validated", false);
        }
        own.put("owner", owner.name.replace('/', '.'));
        own.put("property", field.name);
        add(own, joined(path, name), signature, annotated);
      }
    }
  }

  /** The names of an enum's constants. Empty for any other type. */
  private JsonArray constants(String signature) {
    JsonArray names = new JsonArray();
    ClassNode type = classOf(signature);
    if (type != null) {
      type.fields.stream()
          .filter(field -> (field.access & Opcodes.ACC_ENUM) != 0)
          .forEach(field -> names.add(field.name));
    }
    return names;
  }

  private ClassNode classOf(String signature) {
    return signature.startsWith("L")
        ? classFiles.header(signature.split("[<;]", -1)[0].substring(1))
        : null;
  }

  private static String content(Matcher wrapper) {
    return wrapper.group(2) != null ? wrapper.group(2) : wrapper.group(3);
  }

  private static List<String> joined(List<String> path, String last) {
    List<String> longer = new ArrayList<>(path);
    longer.add(last);
    return longer;
  }
}
