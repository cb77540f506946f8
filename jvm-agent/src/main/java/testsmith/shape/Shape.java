package testsmith.shape;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What code reads at one place in a document. In XML, a key leads to the list of the elements of
 * that name, an attribute's key starts with {@code @}, and the key of the text is {@code #text}.
 */
final class Shape {
  /** The key that stands for those which the code computes or iterates over. */
  static final String ANY = "*";

  static final String TEXT = "#text";

  private static final int MAX_DEPTH = 10;

  enum Format {
    JSON,
    XML,
    PROPERTIES
  }

  enum Scalar {
    TEXT,
    INTEGER,
    DECIMAL,
    BOOLEAN
  }

  final Set<Scalar> scalars = EnumSet.noneOf(Scalar.class);

  /** Texts that the code compares the value with, or that its type accepts. */
  final Set<String> samples = new LinkedHashSet<>();

  /** Alternatives, such as the subclasses of a polymorphic type. */
  final List<Shape> variants = new ArrayList<>();

  private final Map<String, Shape> keys = new TreeMap<>();
  private final Shape root;
  private final int depth;
  private Shape element;
  private Shape name;

  /** Of a root. It is null until the document is known to be parsed, and not built. */
  Format format;

  Shape() {
    root = this;
    depth = 0;
  }

  private Shape(Shape parent) {
    root = parent.root;
    depth = parent.depth + 1;
  }

  /** A loop or a recursion that descends for ever stops where this is true. */
  boolean isDeepest() {
    return depth >= MAX_DEPTH;
  }

  boolean isXml() {
    return root.format == Format.XML;
  }

  boolean isRoot() {
    return depth == 0;
  }

  Shape key(String key) {
    return isDeepest() ? this : keys.computeIfAbsent(key, absent -> new Shape(this));
  }

  Shape element() {
    if (element == null && !isDeepest()) {
      element = new Shape(this);
    }
    return element == null ? this : element;
  }

  /** The first element of XML with this name. */
  Shape child(String key) {
    return key(key).element();
  }

  /** The key or the tag under which the value stands, as a text that code may compare. */
  Shape name() {
    if (name == null && !isDeepest()) {
      name = new Shape(this);
    }
    return name == null ? this : name;
  }

  Shape variant() {
    Shape variant = new Shape(this);
    variants.add(variant);
    return variant;
  }

  JsonObject toJson() {
    JsonObject json = new JsonObject();
    if (format != null) {
      json.put("format", format.name().toLowerCase(Locale.ROOT));
    }
    JsonArray kinds = new JsonArray();
    scalars.forEach(scalar -> kinds.add(scalar.name().toLowerCase(Locale.ROOT)));
    json.put("scalars", kinds);
    json.put("samples", printable(samples));
    json.put("names", name == null ? new JsonArray() : printable(name.samples));
    JsonObject members = new JsonObject();
    printable(keys.keySet()).forEach(key -> members.put((String) key, keys.get(key).toJson()));
    json.put("keys", members);
    json.put("element", element == null ? null : element.toJson());
    JsonArray alternatives = new JsonArray();
    variants.forEach(variant -> alternatives.add(variant.toJson()));
    json.put("variants", alternatives);
    return json;
  }

  /** Documents keep to ASCII, so that they mean the same as text and as bytes. */
  private static JsonArray printable(Set<String> texts) {
    JsonArray kept = new JsonArray();
    texts.stream().filter(text -> text.matches("[ -~]{0,80}")).forEach(kept::add);
    return kept;
  }
}
