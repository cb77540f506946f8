package testsmith.maven;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** A plugin's configuration in the model, which can be read although the plugin has not run. */
final class Configuration {
  private final Xpp3Dom root;
  private final UnaryOperator<String> resolve;

  Configuration(Object configuration, UnaryOperator<String> resolve) {
    this.root = orEmpty(configuration);
    this.resolve = resolve;
  }

  static Xpp3Dom orEmpty(Object configuration) {
    return configuration == null ? new Xpp3Dom("configuration") : (Xpp3Dom) configuration;
  }

  /** Gives a configuration a new and empty parameter, in place of any that has this name. */
  static Xpp3Dom replace(Xpp3Dom configuration, String name) {
    for (int i = configuration.getChildCount() - 1; i >= 0; i--) {
      if (configuration.getChild(i).getName().equals(name)) {
        configuration.removeChild(i);
      }
    }
    Xpp3Dom parameter = new Xpp3Dom(name);
    configuration.addChild(parameter);
    return parameter;
  }

  static void append(Xpp3Dom list, String value) {
    Xpp3Dom item = new Xpp3Dom("item");
    item.setValue(value);
    list.addChild(item);
  }

  /** A parameter, else the property that the plugin reads in its place, else an empty string. */
  String text(String name, String property) {
    Xpp3Dom parameter = root.getChild(name);
    if (parameter != null && parameter.getValue() != null) {
      return resolve.apply(parameter.getValue()).trim();
    }
    return property == null ? "" : resolve.apply("${" + property + "}").trim();
  }

  /** The items of a list, which may also be given as one text with commas. */
  List<String> list(String name, String property) {
    List<String> items = new ArrayList<>();
    for (Xpp3Dom item : children(name)) {
      items.add(resolve.apply(item.getValue()).trim());
    }
    if (items.isEmpty()) {
      for (String item : text(name, property).split(",", -1)) {
        items.add(item.trim());
      }
    }
    items.removeIf(String::isEmpty);
    return items;
  }

  /** The entries of a map, or of a list of properties that each have a name and a value. */
  Map<String, String> map(String name) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (Xpp3Dom entry : children(name)) {
      if (entry.getChild("name") == null) {
        entries.put(entry.getName(), resolve.apply(entry.getValue()));
      } else {
        Configuration property = new Configuration(entry, resolve);
        entries.put(property.text("name", null), property.text("value", null));
      }
    }
    return entries;
  }

  private Xpp3Dom[] children(String name) {
    Xpp3Dom parameter = root.getChild(name);
    return parameter == null ? new Xpp3Dom[0] : parameter.getChildren();
  }
}
