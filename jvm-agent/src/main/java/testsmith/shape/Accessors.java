package testsmith.shape;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;
import testsmith.shape.Shape.Scalar;

/**
 * What a call on a node of a tree reads. The libraries name their methods much alike, and so do the
 * maps and lists that they bind to, so one set of rules serves them all.
 */
final class Accessors {
  private static final String BY_KEY = "(get|opt|has|find|with|required).*|path|containsKey|isNull";
  private static final String BY_POINTER = "at|requiredAt|(opt)?[qQ]uery|getValue";
  private static final String ELEMENTS =
      "iterator|elements|(value|parallel)?[sS]tream|spliterator|forEach";
  private static final String ENTRIES = "fields|properties|entrySet|propertyStream";
  private static final String NAMES = "(field|property)Names|keys|keySet|stringPropertyNames";

  private Accessors() {}

  /** {@code arguments} start with the node. */
  static Origin ofJson(MethodInsnNode call, List<Origin> arguments) {
    Origin node = arguments.get(0);
    String name = call.name;
    boolean takesKey = call.desc.matches("\\(Ljava/lang/(String|Object);.*");
    if (takesKey && name.matches(BY_POINTER)) {
      return Origin.at(byKey(node, arguments.get(1), Accessors::followPointer));
    } else if (takesKey && name.matches(BY_KEY)) {
      node = Origin.at(byKey(node, arguments.get(1), Shape::key));
    } else if (call.desc.startsWith("(I") && name.matches(BY_KEY)) {
      node = Origin.at(node.step(Shape::element));
    } else if (name.matches(ELEMENTS) || (name.equals("values") && !Binder.isMap(call.owner))) {
      return Origin.holding(node.step(Shape::element));
    } else if (name.matches(ENTRIES + "|values")) {
      return Origin.holding(node.step(place -> place.key(Shape.ANY)));
    } else if (name.matches(NAMES)) {
      return Origin.holding(node.step(place -> place.key(Shape.ANY).name()));
    } else if (name.equals("getKey")) {
      return Origin.at(node.step(Shape::name));
    }
    Scalar scalar = scalarReadBy(name);
    for (Shape place : node.places) {
      if (scalar != null) {
        place.scalars.add(scalar);
      } else if (name.matches(".*Array|size|length") && !Binder.isMap(call.owner)) {
        place.element();
      }
      if (name.equals("getProperty") && arguments.size() > 2) {
        place.samples.addAll(arguments.get(2).constantsOf(String.class));
      }
    }
    return node;
  }

  /** {@code arguments} start with the node, or the list of nodes. */
  static Origin ofDom(MethodInsnNode call, List<Origin> arguments) {
    Origin node = arguments.get(0);
    Origin last = arguments.get(arguments.size() - 1);
    switch (call.name.replaceFirst("NS$", "")) {
      case "getDocumentElement":
        return Origin.at(node.step(Accessors::asElement));
      case "getElementsByTagName":
        return Origin.at(byKey(node, last, (place, tag) -> asElement(place).key(tag)));
      case "getChildNodes":
        return Origin.at(node.step(place -> place.key(Shape.ANY)));
      case "getFirstChild":
      case "getLastChild":
        // It is the text as often as an element, and either is read in the same way.
        return node.or(Origin.at(node.step(place -> place.child(Shape.ANY))));
      case "item":
        return Origin.at(node.step(Shape::element));
      case "getAttribute":
      case "hasAttribute":
      case "getAttributeNode":
      case "getNamedItem":
        return text(byKey(node, last, (place, name) -> place.key('@' + name)));
      case "getTextContent":
      case "getNodeValue":
        return text(node.step(place -> place.scalars.isEmpty() ? place.key(Shape.TEXT) : place));
      case "getTagName":
      case "getNodeName":
      case "getLocalName":
        return Origin.at(node.step(Shape::name));
      default:
        return node;
    }
  }

  /** Follows the names in an expression, and leaves out its predicates and functions. */
  static Origin ofXpath(MethodInsnNode call, Origin expression, Origin start) {
    List<Shape> reached = byKey(start, expression, Accessors::followXpath);
    if (Type.getReturnType(call.desc).getInternalName().equals("java/lang/String")) {
      return text(Origin.at(reached).step(Accessors::textOf));
    }
    // The result is a list of nodes or, as code that casts it to a node will show, the first.
    return Origin.at(reached);
  }

  private static Shape followXpath(Shape start, String expression) {
    String path = expression.replaceAll("\\[.*?]|^\\w+\\(|\\)$|/text\\(", "");
    Shape node = path.startsWith("//") ? asElement(start) : start;
    Shape reached = node;
    for (String step : path.split("/", -1)) {
      if (step.matches("@?[\\w*:-]+")) {
        reached = node.key(step);
        node = step.startsWith("@") ? reached : reached.element();
        if (step.startsWith("@")) {
          reached.scalars.add(Scalar.TEXT);
        }
      }
    }
    return reached;
  }

  private static Shape textOf(Shape attributeOrList) {
    return attributeOrList.scalars.isEmpty()
        ? attributeOrList.element().key(Shape.TEXT)
        : attributeOrList;
  }

  private static Shape followPointer(Shape start, String pointer) {
    Shape place = start;
    for (String step : pointer.replaceFirst("^/", "").split("/", -1)) {
      place = step.matches("\\d+") ? place.element() : place.key(step);
    }
    return place;
  }

  /** A document stands for its one element. */
  static Shape asElement(Shape place) {
    return place.isRoot() ? place.child(Shape.ANY) : place;
  }

  private static Origin text(List<Shape> places) {
    places.forEach(place -> place.scalars.add(Scalar.TEXT));
    return Origin.at(places);
  }

  private static List<Shape> byKey(Origin node, Origin key, BiFunction<Shape, String, Shape> step) {
    List<String> keys = key.constantsOf(String.class);
    List<Shape> reached = new ArrayList<>();
    for (String each : keys.isEmpty() ? Collections.singletonList(Shape.ANY) : keys) {
      reached.addAll(node.step(place -> step.apply(place, each)));
    }
    return reached;
  }

  private static Scalar scalarReadBy(String method) {
    if (method.matches(".*[bB]oolean.*")) {
      return Scalar.BOOLEAN;
    } else if (method.matches(".*([dD]ouble|[fF]loat|[dD]ecimal).*")) {
      return Scalar.DECIMAL;
    } else if (method.matches("(.*Int|int|.*[lL]ong|.*[sS]hort|.*[nN]umber).*")) {
      return Scalar.INTEGER;
    }
    return method.matches("(?!to).*([tT]ext|[sS]tring|Property).*") ? Scalar.TEXT : null;
  }
}
