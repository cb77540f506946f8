package testsmith.web;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.tree.AnnotationNode;

/**
 * The annotations of one declaration and of those that it overrides, by their simple names, since
 * {@code javax} and {@code jakarta} have the same ones.
 */
final class Annotated {
  /** For each annotation, an array of texts for each of its attributes. */
  final JsonObject json = new JsonObject();

  /** Adds those that it does not have yet. The list may be null. */
  Annotated with(List<AnnotationNode> annotations) {
    for (int i = 0; annotations != null && i < annotations.size(); i++) {
      AnnotationNode annotation = annotations.get(i);
      JsonObject attributes = new JsonObject();
      for (int pair = 0; annotation.values != null && pair < annotation.values.size(); pair += 2) {
        attributes.put(
            (String) annotation.values.get(pair), texts(annotation.values.get(pair + 1)));
      }
      String name = annotation.desc.substring(annotation.desc.lastIndexOf('/') + 1);
      json.putIfAbsent(name.replace(";", ""), attributes);
    }
    return this;
  }

  /** A copy with no annotations but these. */
  Annotated only(String... annotations) {
    Annotated copy = new Annotated();
    copy.json.putAll(json);
    copy.json.keySet().retainAll(Arrays.asList(annotations));
    return copy;
  }

  boolean has(String annotation) {
    return json.has(annotation);
  }

  /** The first of these annotations that it has, or null. */
  String among(String... annotations) {
    for (String annotation : annotations) {
      if (has(annotation)) {
        return annotation;
      }
    }
    return null;
  }

  /** The values of the first of these attributes that has any. */
  JsonArray all(String annotation, String... aliases) {
    JsonObject attributes = json.getObject(annotation, new JsonObject());
    for (String alias : aliases) {
      if (!attributes.getArray(alias, new JsonArray()).isEmpty()) {
        return attributes.getArray(alias);
      }
    }
    return new JsonArray();
  }

  /** The first such value, or null. */
  String first(String annotation, String... aliases) {
    return all(annotation, aliases).getString(0);
  }

  private static JsonArray texts(Object value) {
    JsonArray texts = new JsonArray();
    if (value instanceof List) {
      ((List<?>) value).forEach(element -> texts.addAll(texts(element)));
    } else if (value instanceof String[]) {
      // ASM gives a constant of an enum as its type and its name.
      texts.add(((String[]) value)[1]);
    } else if (!(value instanceof AnnotationNode) && !value.getClass().isArray()) {
      texts.add(value.toString());
    }
    return texts;
  }
}
