package testsmith.web;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import java.lang.annotation.Annotation;
import java.security.Principal;
import java.time.LocalDate;
import java.util.List;
import java.util.regex.Pattern;
import testsmith.runtime.Invoker;
import testsmith.runtime.Requests;
import testsmith.runtime.Steps;
import testsmith.runtime.Unwritable;
import testsmith.web.AnnotationMutant.Operator;

/**
 * Sends a controller one request through MockMvc, and gives the {@link Response}. The controller's
 * {@code catalog/web/request.rs} derives the written request from the same inputs.
 */
public final class Request extends Invoker {
  private static final Pattern PLAIN = Pattern.compile("[ -~]{0,300}");

  /** Any other text might lead to another handler, or to none. */
  private static final Pattern SEGMENT = Pattern.compile("[\\w-]{1,300}");

  private final Server server;
  private final Calls calls;
  private final Handler handler;
  private final JsonObject plan;
  private final JsonArray fields;

  public Request(JsonObject plan, Server server) {
    this.plan = plan;
    this.server = server;
    calls = server.calls;
    fields = plan.getArray("fields");
    handler =
        server.controller.handlers.stream()
            .filter(it -> it.key().equals(plan.getString("handler")))
            .findFirst()
            .orElseThrow(() -> new NoSuchMethodError(plan.getString("handler")));
  }

  @Override
  @SuppressWarnings("JavaTimeDefaultTimeZone")
  public Object invoke(Object[] inputs) throws Throwable {
    // Every such request reads the clock, or the search would prefer those that leave a date out.
    LocalDate today = plan.getBoolean("has_dates") ? LocalDate.now() : null;
    String[] values = new String[fields.size()];
    for (int at = 0; at < values.length; at++) {
      values[at] = value(fields.getObject(at), inputs);
      if (values[at] != null && fields.getObject(at).getBoolean("is_relative")) {
        values[at] = today.plusYears(Integer.parseInt(values[at])).toString();
      }
    }
    AnnotationMutant active = null;
    for (AnnotationMutant mutant : handler.mutants) {
      active = mutant.fires(mutant.affects(values)) ? mutant : active;
    }
    Steps.enterRequest();
    Requests.isUnvalidated = is(active, Operator.VALIDATION);
    Requests.isExcused = this::isExcused;
    try {
      Object result = server.perform(inputs[0], build(values, active));
      if (active == null && calls.call(result, "getHandler") == null) {
        throw new Unwritable("a request that no handler takes");
      }
      Response response = respond(result, is(active, Operator.STATUS) ? active.value : null);
      Requests.rejection = response.status / 100 == 4 ? response.status : 0;
      return response;
    } finally {
      Requests.isUnvalidated = false;
      Requests.isExcused = null;
      Steps.exitRequest();
    }
  }

  /** A violation infects the mutant that removes its constraint. */
  private boolean isExcused(Object violation) {
    try {
      Object descriptor = calls.call(violation, "getConstraintDescriptor");
      Annotation constraint = calls.call(descriptor, "getAnnotation");
      String path = calls.<Object>call(violation, "getPropertyPath").toString();
      String name =
          constraint.annotationType().getSimpleName()
              + ' '
              + path.substring(path.lastIndexOf('.') + 1);
      for (AnnotationMutant mutant : handler.mutants) {
        if (is(mutant, Operator.CONSTRAINT)
            && mutant.value.equals(name)
            && calls.type(mutant.owner).isInstance(calls.call(violation, "getLeafBean"))) {
          return mutant.fires(true);
        }
      }
      return false;
    } catch (Throwable failure) {
      throw new LinkageError("cannot read a violation", failure);
    }
  }

  private Response respond(Object result, String changedStatus) throws Throwable {
    // Advice that catches everything would make a stub that the test left out look like a response.
    Throwable handled = calls.call(result, "getResolvedException");
    if (handled instanceof NullPointerException || handled instanceof ClassCastException) {
      throw handled;
    }
    return new Response(server, result, changedStatus);
  }

  /** Null for a field that the request leaves out. */
  private static String value(JsonObject field, Object[] inputs) {
    Object fault = field.isNumber("fault") ? inputs[field.getInt("fault")] : null;
    if (fault instanceof Integer) {
      return pick(field.getArray("faults"), (Integer) fault);
    }
    Object input = field.isNumber("input") ? inputs[field.getInt("input")] : null;
    JsonArray choices = field.getArray("choices");
    if (input instanceof Integer && !choices.isEmpty()) {
      return pick(choices, (Integer) input);
    }
    if (!(input instanceof String || input instanceof Number || input instanceof Boolean)) {
      return field.getString("usual");
    }
    if (!(field.getString("place").equals("path") ? SEGMENT : PLAIN)
        .matcher(input.toString())
        .matches()) {
      throw new Unwritable("a text that does not belong in a request");
    }
    return input.toString();
  }

  private static String pick(JsonArray choices, int number) {
    return choices.getObject(Math.floorMod(number, choices.size())).getString("text");
  }

  private Object build(String[] values, AnnotationMutant mutant) throws Throwable {
    String path = (is(mutant, Operator.PATH) ? "/changed" : "") + plan.getString("path");
    if (is(mutant, Operator.DEFAULT_VALUE)) {
      values[mutant.field] = mutant.value;
    } else if (is(mutant, Operator.PARAMETER_NAME)) {
      values[mutant.field] = null;
    } else if (is(mutant, Operator.SWAPPED_VARIABLES)) {
      String first = values[mutant.field];
      values[mutant.field] = values[mutant.otherField];
      values[mutant.otherField] = first;
    }
    for (int at = 0; at < values.length; at++) {
      if (fields.getObject(at).getString("place").equals("path")) {
        path = path.replace('{' + fields.getObject(at).getString("name") + '}', values[at]);
      }
    }
    Object verb =
        calls.call(calls.type("org.springframework.http.HttpMethod"), "valueOf", plan.get("verb"));
    Class<?> builders = calls.type(Server.SERVLET + "request.MockMvcRequestBuilders");
    Object request = calls.call(builders, "request", verb, path, new Object[0]);
    Object json = null;
    for (int at = 0; at < values.length; at++) {
      JsonObject field = fields.getObject(at);
      if (values[at] != null && field.getString("place").equals("json")) {
        json =
            with(
                json,
                field.getArray("path"),
                field.getBoolean("is_text") ? values[at] : parsed(values[at]));
      } else if (values[at] != null) {
        add(request, field.getString("place"), field.getString("name"), values[at]);
      }
    }
    if (plan.isString("content_type")) {
      calls.call(request, "contentType", plan.getString("content_type"));
    }
    if (plan.isString("empty_json")) {
      calls.call(
          request, "content", json == null ? plan.get("empty_json") : JsonWriter.string(json));
    }
    return request;
  }

  private void add(Object request, String place, String name, String value) throws Throwable {
    switch (place) {
      case "parameter":
      case "form":
        calls.call(request, "param", name, new String[] {value});
        break;
      case "header":
        calls.call(request, "header", name, new String[] {value});
        break;
      case "cookie":
        Object cookie = calls.construct("org.springframework.mock.web.MockCookie", name, value);
        calls.call(request, "cookie", Calls.arrayOf(cookie));
        break;
      case "principal":
        calls.call(request, "principal", (Principal) () -> value);
        break;
      case "text":
        calls.call(request, "content", value);
        break;
      default:
        break;
    }
  }

  /** The JSON, which is null at first, with a value put at the end of a path. */
  private static Object with(Object json, List<Object> path, Object value) {
    if (path.isEmpty()) {
      return value;
    }
    if (json instanceof JsonArray && ((JsonArray) json).isEmpty()) {
      // The test has emptied this array, so its element is left out.
      return json;
    }
    List<Object> rest = path.subList(1, path.size());
    if (path.get(0).equals(Fields.ELEMENT)) {
      return JsonArray.from(with(json == null ? null : ((JsonArray) json).get(0), rest, value));
    }
    JsonObject object = json == null ? new JsonObject() : (JsonObject) json;
    object.put((String) path.get(0), with(object.get((String) path.get(0)), rest, value));
    return object;
  }

  private static Object parsed(String value) {
    try {
      return JsonParser.any().from(value);
    } catch (JsonParserException malformed) {
      throw new Unwritable("a value that JSON cannot hold");
    }
  }

  private static boolean is(AnnotationMutant mutant, Operator operator) {
    return mutant != null && mutant.operator == operator;
  }
}
