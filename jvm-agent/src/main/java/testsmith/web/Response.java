package testsmith.web;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What MockMvc's matchers could say of the response to a request. */
public final class Response {
  private static final String BINDING_RESULT = "org.springframework.validation.BindingResult.";
  private static final int MAX_JSON_FACTS = 24;
  private static final int MAX_ELEMENTS = 2;
  private static final int NO_CONTENT = 204;
  private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_]\\w*");

  /** The members of an error's body that only repeat the request or the status. */
  private static final Pattern ECHO = Pattern.compile("status|instance|path");

  /** Headers that Spring or a server adds by itself. */
  private static final Pattern ROUTINE =
      Pattern.compile("(?i)Content-(Type|Length|Language)|Vary|Date|Expires|Accept.*|Set-Cookie");

  /** In the order of the controller's {@code Aspect}. */
  public enum Aspect {
    STATUS,
    REDIRECT,
    HEADER,
    VIEW,
    FIELD_ERROR,
    OBJECT_ERROR,
    MODEL,
    MODEL_SIZE,
    ATTRIBUTE,
    FLASH,
    JSON,
    CONTENT
  }

  /** One thing that holds of a response. */
  public static final class Fact {
    public final Aspect aspect;
    public final String name;
    public final Object value;

    Fact(Aspect aspect, String name, Object value) {
      this.aspect = aspect;
      this.name = name;
      this.value = value;
    }
  }

  public final List<Fact> facts = new ArrayList<>();
  private final Calls calls;
  final int status;
  private int jsonFacts;

  /** {@code changedStatus} names the status that a mutant replaces, or is null. */
  Response(Server server, Object result, String changedStatus) throws Throwable {
    calls = server.calls;
    Object response = calls.call(result, "getResponse");
    status = calls.call(response, "getStatus");
    add(Aspect.STATUS, "", isNamed(changedStatus) ? 0 : status);
    String redirect = status / 100 == 3 ? calls.call(response, "getRedirectedUrl") : null;
    if (redirect != null) {
      add(Aspect.REDIRECT, "", redirect);
    }
    for (String name : calls.<Collection<String>>call(response, "getHeaderNames")) {
      if (!ROUTINE.matcher(name).matches() && (redirect == null || !name.equals("Location"))) {
        add(Aspect.HEADER, name, calls.call(response, "getHeader", name));
      }
    }
    Object shown = calls.call(result, "getModelAndView");
    if (shown != null && redirect == null) {
      addView(shown);
      addAttributes(calls.call(result, "getRequest"), calls.call(shown, "getModel"));
    }
    new TreeMap<>(calls.<Map<String, Object>>call(result, "getFlashMap"))
        .forEach((name, value) -> add(Aspect.FLASH, name, value));
    // A real server sends no body with this status, whatever the handler gives.
    if (status != NO_CONTENT) {
      addBody(response, server.controller.hasJsonPath);
    }
  }

  private boolean isNamed(String name) throws Throwable {
    if (name == null) {
      return false;
    }
    Object named = calls.call(calls.type("org.springframework.http.HttpStatus"), "valueOf", name);
    return calls.<Integer>call(named, "value") == status;
  }

  private void addView(Object shown) throws Throwable {
    String view = calls.call(shown, "getViewName");
    if (view != null) {
      add(Aspect.VIEW, "", view);
    }
    Map<String, Object> model = calls.call(shown, "getModel");
    for (Map.Entry<String, Object> attribute : model.entrySet()) {
      Object value = attribute.getValue();
      if (attribute.getKey().startsWith(BINDING_RESULT)) {
        addErrors(attribute.getKey().substring(BINDING_RESULT.length()), value);
      } else if (value instanceof Collection && value.getClass().getClassLoader() == null) {
        add(Aspect.MODEL_SIZE, attribute.getKey(), ((Collection<?>) value).size());
      } else if (value != null) {
        add(Aspect.MODEL, attribute.getKey(), value);
      }
    }
  }

  /** Some handlers give a view its data through the request. Spring's own names have dots. */
  private void addAttributes(Object request, Map<String, Object> model) throws Throwable {
    for (String name :
        Collections.list(calls.<Enumeration<String>>call(request, "getAttributeNames"))) {
      if (IDENTIFIER.matcher(name).matches() && !name.startsWith("_") && !model.containsKey(name)) {
        add(Aspect.ATTRIBUTE, name, calls.call(request, "getAttribute", name));
      }
    }
  }

  /** A field's errors come in no fixed order, so only a lone one has its code stated. */
  private void addErrors(String form, Object errors) throws Throwable {
    Map<String, String> codes = new TreeMap<>();
    for (Object error : calls.<List<?>>call(errors, "getFieldErrors")) {
      String field = calls.call(error, "getField");
      codes.put(field, codes.containsKey(field) ? null : calls.call(error, "getCode"));
    }
    codes.forEach((field, code) -> add(Aspect.FIELD_ERROR, form + ' ' + field, code));
    if (calls.<Boolean>call(errors, "hasGlobalErrors")) {
      add(Aspect.OBJECT_ERROR, form, null);
    }
  }

  private void addBody(Object response, boolean hasJsonPath) throws Throwable {
    String body =
        new String(calls.<byte[]>call(response, "getContentAsByteArray"), StandardCharsets.UTF_8);
    String type = calls.call(response, "getContentType");
    if (hasJsonPath && type != null && type.contains("json") && body.matches("(?s)[\\[{].*")) {
      try {
        addJson("$", JsonParser.any().from(body));
        return;
      } catch (JsonParserException malformed) {
        // It is stated as the text that it is.
      }
    }
    // The matcher decodes the body by the response's charset, which may be another.
    if (!body.isEmpty() && StandardCharsets.US_ASCII.newEncoder().canEncode(body)) {
      add(Aspect.CONTENT, "", body);
    }
  }

  private void addJson(String path, Object json) {
    if (json instanceof JsonObject) {
      // An object's own values come before those of the objects in it, in case there are too many.
      for (boolean nested : new boolean[] {false, true}) {
        for (Map.Entry<String, Object> member : ((JsonObject) json).entrySet()) {
          Object value = member.getValue();
          if (nested == (value instanceof JsonObject || value instanceof JsonArray)
              && IDENTIFIER.matcher(member.getKey()).matches()
              && !(status >= 400 && path.equals("$") && ECHO.matcher(member.getKey()).matches())) {
            addJson(path + '.' + member.getKey(), value);
          }
        }
      }
    } else if (json instanceof JsonArray) {
      JsonArray array = (JsonArray) json;
      if (!array.isEmpty() || path.equals("$")) {
        addJson(path + ".length()", array.size());
      }
      // A validator reports its violations in no fixed order.
      int shown = status >= 400 && array.size() > 1 ? 0 : Math.min(array.size(), MAX_ELEMENTS);
      for (int i = 0; i < shown; i++) {
        addJson(path + '[' + i + ']', array.get(i));
      }
    } else if (json != null && jsonFacts++ < MAX_JSON_FACTS) {
      add(Aspect.JSON, path, json);
    }
  }

  private void add(Aspect aspect, String name, Object value) {
    facts.add(new Fact(aspect, name, value));
  }
}
