package testsmith.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The parameters of one execution of a plugin, with their expressions evaluated. */
final class Parameters {
  final MavenProject project;

  private final MojoExecution mojo;
  private final PluginParameterExpressionEvaluator evaluator;

  Parameters(MavenSession session, MojoExecution mojo) {
    this.mojo = mojo;
    project = session.getCurrentProject();
    evaluator = new PluginParameterExpressionEvaluator(session, mojo);
  }

  /** The value of the first of these parameters that has one, or null. */
  String first(String... names) {
    for (String name : names) {
      Xpp3Dom parameter = mojo.getConfiguration().getChild(name);
      String value = parameter == null ? null : evaluate(parameter.getValue());
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  List<String> list(String name) {
    List<String> items = new ArrayList<>();
    for (Xpp3Dom item : children(name)) {
      String value = evaluate(item.getValue());
      if (value != null) {
        items.add(value);
      }
    }
    return items;
  }

  List<String> folders(String name) {
    List<String> folders = list(name);
    folders.replaceAll(folder -> evaluator.alignToBaseDirectory(new File(folder)).getPath());
    return folders;
  }

  /** The first of these maps that has entries, in which {@code <Werror/>} stands for an option. */
  List<String> keysAsOptions(String... names) {
    List<String> options = new ArrayList<>();
    for (int i = 0; i < names.length && options.isEmpty(); i++) {
      for (Xpp3Dom entry : children(names[i])) {
        options.add(entry.getName().startsWith("-") ? entry.getName() : "-" + entry.getName());
      }
    }
    return options;
  }

  /** Adds items to a list. */
  void add(String name, List<String> items) {
    Xpp3Dom configuration = mojo.getConfiguration();
    for (String item : items) {
      Xpp3Dom list = configuration.getChild(name);
      Configuration.append(list == null ? Configuration.replace(configuration, name) : list, item);
    }
    mojo.setConfiguration(configuration);
  }

  private Xpp3Dom[] children(String name) {
    Xpp3Dom parameter = mojo.getConfiguration().getChild(name);
    return parameter == null ? new Xpp3Dom[0] : parameter.getChildren();
  }

  void set(String name, String value) {
    Xpp3Dom configuration = mojo.getConfiguration();
    if (configuration.getChild(name) == null) {
      configuration.addChild(new Xpp3Dom(name));
    }
    configuration.getChild(name).setValue(value);
    mojo.setConfiguration(configuration);
  }

  /** Null if the expression has no value. */
  String evaluate(String expression) {
    try {
      Object value = evaluator.evaluate(expression);
      return value == null || value.toString().trim().isEmpty() ? null : value.toString().trim();
    } catch (ExpressionEvaluationException e) {
      throw new IllegalStateException("cannot evaluate " + expression, e);
    }
  }
}
