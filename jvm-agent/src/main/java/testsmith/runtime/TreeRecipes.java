package testsmith.runtime;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.Method;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * How a person would make the tree of a document: by parsing its text. The libraries are the
 * project's, so their recipes go by reflection and name the class that they give.
 */
public final class TreeRecipes {
  private static final String JACKSON_2 = "com.fasterxml.jackson.databind";
  private static final String JACKSON_3 = "tools.jackson.databind";
  private static final String READ_2 = "new {" + JACKSON_2 + ".ObjectMapper}().readTree($0)";
  private static final String READ_3 = "new {" + JACKSON_3 + ".ObjectMapper}().readTree($0)";
  private static final String GSON = "{com.google.gson.JsonParser}.parseString($0)";
  private static final String JSON_P = ".json.Json}.createReader(new {java.io.StringReader}($0))";
  private static final String DOM =
      "{javax.xml.parsers.DocumentBuilderFactory}.newInstance().newDocumentBuilder()"
          + ".parse(new {org.xml.sax.InputSource}(new {java.io.StringReader}($0)))";

  private static DocumentBuilder builder;

  private TreeRecipes() {}

  /** A mapper of some class, as the controller writes it for a subject that has one injected. */
  public static Object mapper(String className) {
    Object mapper = construct(className);
    boolean hasModules = className.equals(JACKSON_2 + ".ObjectMapper");
    return hasModules ? call(mapper, "findAndRegisterModules") : mapper;
  }

  @Source(value = "new {" + JACKSON_2 + ".ObjectMapper}()", gives = JACKSON_2 + ".ObjectMapper")
  public static Object jackson2Mapper() {
    return construct(JACKSON_2 + ".ObjectMapper");
  }

  @Source(value = "new {" + JACKSON_3 + ".ObjectMapper}()", gives = JACKSON_3 + ".ObjectMapper")
  public static Object jackson3Mapper() {
    return construct(JACKSON_3 + ".ObjectMapper");
  }

  @Source(value = "new {com.google.gson.Gson}()", gives = "com.google.gson.Gson")
  public static Object gsonMapper() {
    return construct("com.google.gson.Gson");
  }

  @Source(value = READ_2, gives = JACKSON_2 + ".JsonNode")
  public static Object jackson2(String json) throws IOException {
    return call(jackson2Mapper(), "readTree", json);
  }

  @Source(
      value = "({" + JACKSON_2 + ".node.ObjectNode}) " + READ_2,
      gives = JACKSON_2 + ".node.ObjectNode",
      only = "java")
  public static Object jackson2Object(String json) throws IOException {
    return jackson2(starting("{", json));
  }

  @Source(
      value = "({" + JACKSON_2 + ".node.ArrayNode}) " + READ_2,
      gives = JACKSON_2 + ".node.ArrayNode",
      only = "java")
  public static Object jackson2Array(String json) throws IOException {
    return jackson2(starting("[", json));
  }

  @Source(value = READ_3, gives = JACKSON_3 + ".JsonNode")
  public static Object jackson3(String json) {
    return call(jackson3Mapper(), "readTree", json);
  }

  @Source(value = READ_3 + ".asObject()", gives = JACKSON_3 + ".node.ObjectNode")
  public static Object jackson3Object(String json) {
    return call(jackson3(json), "asObject");
  }

  @Source(value = READ_3 + ".asArray()", gives = JACKSON_3 + ".node.ArrayNode")
  public static Object jackson3Array(String json) {
    return call(jackson3(json), "asArray");
  }

  @Source(value = GSON, gives = "com.google.gson.JsonElement")
  public static Object gson(String json) {
    return call(load("com.google.gson.JsonParser"), "parseString", starting("{[", json));
  }

  @Source(value = GSON + ".getAsJsonObject()", gives = "com.google.gson.JsonObject")
  public static Object gsonObject(String json) {
    return call(gson(json), "getAsJsonObject");
  }

  @Source(value = GSON + ".getAsJsonArray()", gives = "com.google.gson.JsonArray")
  public static Object gsonArray(String json) {
    return call(gson(json), "getAsJsonArray");
  }

  @Source(value = "new {org.json.JSONObject}($0)", gives = "org.json.JSONObject")
  public static Object orgObject(String json) {
    return construct("org.json.JSONObject", json);
  }

  @Source(value = "new {org.json.JSONArray}($0)", gives = "org.json.JSONArray")
  public static Object orgArray(String json) {
    return construct("org.json.JSONArray", json);
  }

  @Source(value = "{jakarta" + JSON_P + ".readObject()", gives = "jakarta.json.JsonObject")
  public static Object jakartaObject(String json) {
    return readWithJsonP("jakarta", "readObject", json);
  }

  @Source(value = "{jakarta" + JSON_P + ".readArray()", gives = "jakarta.json.JsonArray")
  public static Object jakartaArray(String json) {
    return readWithJsonP("jakarta", "readArray", json);
  }

  @Source(value = "{javax" + JSON_P + ".readObject()", gives = "javax.json.JsonObject")
  public static Object javaxObject(String json) {
    return readWithJsonP("javax", "readObject", json);
  }

  @Source(value = "{javax" + JSON_P + ".readArray()", gives = "javax.json.JsonArray")
  public static Object javaxArray(String json) {
    return readWithJsonP("javax", "readArray", json);
  }

  @Source(DOM)
  public static Document document(String xml) throws IOException {
    // A declaration of the document's type could name a file or an address to load.
    if (starting("<", xml).contains("<!")) {
      throw new Unwritable("not a plain document");
    }
    // Finding and making a parser is slow, and is no act of the subject's.
    Guard.pause();
    try {
      if (builder == null) {
        builder = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        builder.setErrorHandler(new DefaultHandler());
      }
      return builder.parse(new InputSource(new StringReader(xml)));
    } catch (ParserConfigurationException | SAXException malformed) {
      throw new Unwritable("not a document");
    } finally {
      Guard.resume();
    }
  }

  @Source(DOM + ".getDocumentElement()")
  public static Element element(String xml) throws IOException {
    return document(xml).getDocumentElement();
  }

  private static Object readWithJsonP(String root, String method, String json) {
    Reader text = new StringReader(json);
    Object reader = call(load(root + ".json.Json"), "createReader", text);
    return invoke(load(root + ".json.JsonReader"), reader, method);
  }

  private static String starting(String characters, String text) {
    if (text == null || text.isEmpty() || characters.indexOf(text.charAt(0)) < 0) {
      throw new Unwritable("not a document");
    }
    return text;
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name, true, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException missing) {
      throw new Unwritable("the library lacks " + name);
    }
  }

  private static Object construct(String name, Object... arguments) {
    try {
      return load(name).getConstructor(typesOf(arguments)).newInstance(arguments);
    } catch (ReflectiveOperationException malformed) {
      throw new Unwritable("not a document");
    }
  }

  /** The target of a static method is its class. */
  private static Object call(Object target, String name, Object... arguments) {
    Class<?> owner = target instanceof Class ? (Class<?>) target : target.getClass();
    return invoke(owner, target, name, arguments);
  }

  private static Object invoke(Class<?> owner, Object target, String name, Object... arguments) {
    try {
      Method method = owner.getMethod(name, typesOf(arguments));
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException malformed) {
      throw new Unwritable("not a document");
    }
  }

  private static Class<?>[] typesOf(Object[] arguments) {
    Class<?>[] types = new Class<?>[arguments.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = arguments[i] instanceof Reader ? Reader.class : String.class;
    }
    return types;
  }
}
