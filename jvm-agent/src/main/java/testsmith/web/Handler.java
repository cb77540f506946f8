package testsmith.web;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;
import testsmith.describe.ClassFiles;
import testsmith.describe.CodeFacts;

/** A method that handles requests, and what a request for it is made of. */
final class Handler {
  static final String[] MAPPINGS = {
    "GetMapping", "PostMapping", "PutMapping", "PatchMapping", "DeleteMapping", "RequestMapping"
  };
  private static final String TEXT = "Ljava/lang/String;";

  /** A variable in a path, whose regular expression may have braces of its own. */
  private static final Pattern VARIABLE =
      Pattern.compile("\\{\\*?([^:{}]+)(?::((?:[^{}]|\\{[^{}]*\\})*))?\\}");

  /** An innermost placeholder, which a standalone MockMvc replaces by its default. */
  private static final Pattern DEFAULTED = Pattern.compile("\\$\\{[^:{}]*:([^{}]*)\\}");

  /** The parameters that Spring supplies with no help from the request. */
  private static final Pattern SUPPLIED =
      Pattern.compile(
          "L(org/springframework/(ui/\\w+|validation/(BindingResult|Errors)|http/HttpMethod"
              + "|web/.*/(RedirectAttributes|SessionStatus|\\w*UriComponentsBuilder|\\w*WebRequest"
              + "|ModelAndView|WebDataBinder))"
              + "|(javax|jakarta)/servlet/(http/Http)?(ServletRequest|ServletResponse|Session)"
              + "|java/util/(Map<.*|Locale)|java/io/(Writer|OutputStream));");

  /** Results that come later, or on another thread. */
  private static final Pattern DEFERRED =
      Pattern.compile(
          ".*\\).*/(Callable|\\w*Future|CompletionStage|DeferredResult|WebAsyncTask|\\w*Emitter"
              + "|StreamingResponseBody|Mono|Flux|Publisher)[<;].*");

  private static final Pattern RAW =
      Pattern.compile(
          ".*((javax|jakarta)/servlet|org/springframework/web)/[\\w/]*(Request|Session)\\b.*");

  /** Calls that read what no annotation names. Only a direct call lets a test vary that. */
  private static final Pattern UNDECLARED =
      Pattern.compile("is\\w+|get(?!Method|RequestUR[IL]|ContextPath|Session|Description)\\w+");

  final List<AnnotationMutant> mutants = new ArrayList<>();
  final Declaration declaration;
  final Fields fields;

  /** The names of the classes that forms are bound to. */
  final List<String> forms = new ArrayList<>();

  boolean takesPageable;
  private final String mapping;
  private final Annotated ofClass;
  private final Map<String, String> patterns = new LinkedHashMap<>();
  private final String path;
  private boolean hasJson;

  private Handler(Declaration declaration, Annotated ofClass, ClassFiles classFiles) {
    this.declaration = declaration;
    this.ofClass = ofClass;
    fields = new Fields(classFiles);
    mapping = declaration.annotated.among(MAPPINGS);
    path = withPlainVariables(joinedPath());
  }

  /**
   * Null if no request can be built for the method. {@code preparers} are the methods with {@code
   * ModelAttribute}, which run before it.
   */
  static Handler of(
      Declaration method, Annotated ofClass, List<Declaration> preparers, ClassFiles classFiles) {
    String signature =
        method.method.signature != null ? method.method.signature : method.method.desc;
    if (DEFERRED.matcher(signature).matches()) {
      return null;
    }
    Handler handler = new Handler(method, ofClass, classFiles);
    for (Declaration.Parameter parameter : method.parameters) {
      if (!handler.add(parameter, preparers)) {
        return null;
      }
    }
    for (Declaration preparer : preparers) {
      preparer.parameters.forEach(parameter -> handler.add(parameter, preparers));
    }
    handler.addUnboundVariables();
    handler.addConditions("params", "parameter");
    handler.addConditions("headers", "header");
    return handler;
  }

  /** Its name and its descriptor. */
  String key() {
    return declaration.method.name + declaration.method.desc;
  }

  String path() {
    return path;
  }

  JsonObject toJson() {
    JsonObject json = new JsonObject();
    json.put("name", declaration.method.name);
    json.put("descriptor", declaration.method.desc);
    json.put("verb", verb());
    json.put("path", path);
    json.put("content_type", contentType());
    json.put("has_json", hasJson);
    json.put("fields", fields.json);
    return json;
  }

  private String verb() {
    if (!mapping.equals("RequestMapping")) {
      return mapping.replace("Mapping", "").toUpperCase(Locale.ROOT);
    }
    return attribute("method").getString(0, hasJson ? "POST" : "GET");
  }

  /** Null for a request that needs none. */
  private String contentType() {
    String consumed = attribute("consumes").getString(0);
    boolean isConcrete = consumed != null && !consumed.matches(".*[*!].*");
    return isConcrete ? consumed : hasJson ? "application/json" : null;
  }

  private JsonArray attribute(String name) {
    JsonArray own = declaration.annotated.all(mapping, name);
    return own.isEmpty() ? ofClass.all("RequestMapping", name) : own;
  }

  private String joinedPath() {
    String start = ofClass.all("RequestMapping", "value", "path").getString(0, "");
    String end = declaration.annotated.all(mapping, "value", "path").getString(0, "");
    String joined = "/" + start + (end.isEmpty() ? "" : "/" + end);
    while (DEFAULTED.matcher(joined).find()) {
      joined = DEFAULTED.matcher(joined).replaceAll("$1");
    }
    return joined.replaceAll("/+", "/");
  }

  private String withPlainVariables(String template) {
    Matcher variable = VARIABLE.matcher(template);
    while (variable.find()) {
      patterns.put(variable.group(1), variable.group(2));
    }
    return variable.replaceAll("{$1}").replaceAll("\\*+", "any").replace('?', 'a');
  }

  /** Tells whether a request can supply the parameter. */
  private boolean add(Declaration.Parameter parameter, List<Declaration> preparers) {
    Annotated annotated = parameter.annotated;
    String signature = parameter.signature;
    String source = annotated.among("PathVariable", "RequestParam", "RequestHeader", "CookieValue");
    if (annotated.has("RequestBody")) {
      return addBody(parameter);
    } else if (source != null) {
      return addNamed(parameter, source);
    } else if (annotated.json.keySet().stream()
        .anyMatch(
            name -> name.matches("(Request|Session)(Part|Attribute)|.*Principal|Current.*"))) {
      return false;
    } else if (SUPPLIED.matcher(signature).matches()) {
      return true;
    } else if (signature.equals("Lorg/springframework/data/domain/Pageable;")) {
      takesPageable = true;
      addSingle("parameter", "page", "I", false);
      addSingle("parameter", "size", "I", false);
      return true;
    } else if (signature.equals("Ljava/security/Principal;")) {
      addSingle("principal", "username", TEXT, true);
      return true;
    } else if (fields.isScalar(signature)) {
      return addNamed(parameter, "RequestParam");
    }
    return fields.isObject(signature) && addForm(parameter, preparers);
  }

  private boolean addBody(Declaration.Parameter parameter) {
    if (parameter.signature.equals(TEXT)) {
      addSingle("text", "body", TEXT, true);
      return true;
    }
    hasJson = true;
    fields.add(common("json", true), new ArrayList<>(), parameter.signature, parameter.annotated);
    return contentType().contains("json")
        && (fields.isObject(parameter.signature) || fields.isScalar(parameter.signature));
  }

  private boolean addNamed(Declaration.Parameter parameter, String source) {
    Annotated annotated = parameter.annotated;
    String name = annotated.all(source, "value", "name").getString(0, parameter.name);
    String place =
        source.equals("PathVariable")
            ? "path"
            : source.equals("RequestParam")
                ? "parameter"
                : source.equals("RequestHeader") ? "header" : "cookie";
    if (name == null || !fields.isScalar(parameter.signature)) {
      return false;
    }
    if (has(place, name) || (place.equals("path") && !patterns.containsKey(name))) {
      return true;
    }
    String preset = annotated.first(source, "defaultValue");
    boolean isRequired =
        annotated.has(source)
            ? preset == null && !"false".equals(annotated.first(source, "required"))
            : parameter.signature.length() == 1;
    JsonObject common = common(place, isRequired);
    common.put("default", preset);
    common.put("pattern", place.equals("path") ? patterns.get(name) : null);
    fields.add(common, Collections.singletonList(name), parameter.signature, annotated);
    return true;
  }

  /** An object that a preparer loads may be only the context of what a user submits. */
  private boolean addForm(Declaration.Parameter parameter, List<Declaration> preparers) {
    boolean isLoaded =
        preparers.stream().anyMatch(it -> it.method.desc.endsWith(")" + parameter.signature));
    if (!parameter.signature.contains("<")) {
      forms.add(Type.getType(parameter.signature).getClassName());
    }
    if (!isLoaded || isValidated(parameter) || countObjects() == 1) {
      Fields form = fields.another();
      form.add(common("form", true), new ArrayList<>(), parameter.signature, parameter.annotated);
      for (Object element : form.json) {
        JsonObject field = (JsonObject) element;
        if (field.getArray("path").size() > 1 || !has(null, field.getArray("path").getString(0))) {
          fields.json.add(field);
        }
      }
    }
    return true;
  }

  private long countObjects() {
    return declaration.parameters.stream()
        .filter(it -> fields.isObject(it.signature) && !SUPPLIED.matcher(it.signature).matches())
        .count();
  }

  static boolean isValidated(Declaration.Parameter parameter) {
    return parameter.annotated.among("Valid", "Validated") != null;
  }

  private void addUnboundVariables() {
    for (Map.Entry<String, String> variable : patterns.entrySet()) {
      if (!has("path", variable.getKey())) {
        String type = variable.getKey().matches("id|.*Id") ? "I" : TEXT;
        addSingle("path", variable.getKey(), type, true).put("pattern", variable.getValue());
      }
    }
  }

  /** A mapping may demand a parameter or a header, as {@code name} or as {@code name=value}. */
  private void addConditions(String attribute, String place) {
    for (Object condition : attribute(attribute)) {
      String[] sides = ((String) condition).split("=", 2);
      if (!sides[0].contains("!") && (sides.length > 1 || !has(place, sides[0]))) {
        JsonObject field = addSingle(place, sides[0], TEXT, true);
        field.put("fixed", sides.length > 1 ? sides[1] : "");
      } else if (find(place, sides[0]) != null) {
        find(place, sides[0]).put("is_required", true);
      }
    }
  }

  private JsonObject addSingle(String place, String name, String type, boolean isRequired) {
    if (!has(place, name)) {
      fields.add(common(place, isRequired), Collections.singletonList(name), type, new Annotated());
    }
    return has(place, name) ? find(place, name) : new JsonObject();
  }

  private boolean has(String place, String name) {
    return find(place, name) != null;
  }

  /** With a null place, it looks among the parameters and the variables, which forms bind too. */
  private JsonObject find(String place, String name) {
    for (Object element : fields.json) {
      JsonObject field = (JsonObject) element;
      if (field.getString("place").matches(place == null ? "path|parameter|form" : place)
          && field.getArray("path").equals(Collections.singletonList(name))) {
        return field;
      }
    }
    return null;
  }

  private static JsonObject common(String place, boolean isRequired) {
    return JsonObject.builder().value("place", place).value("is_required", isRequired).done();
  }

  /** Whether the method takes the request or the session, and some code of the class reads one. */
  static boolean readsUndeclared(Declaration handler, List<Declaration> all) {
    return RAW.matcher(handler.method.desc).matches()
        && all.stream()
            .flatMap(it -> new CodeFacts(it.method).callees().stream())
            .anyMatch(
                call ->
                    RAW.matcher(call.getOwner()).matches()
                        && UNDECLARED.matcher(call.getName()).matches());
  }
}
