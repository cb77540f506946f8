package testsmith.maven;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The plugins that format sources, and how each is told to format only some files. */
enum Formatter {
  SPOTLESS("spotless-maven-plugin", "apply"),
  SPRING("spring-javaformat-maven-plugin", "apply"),
  FMT("fmt-maven-plugin", "format"),
  ECLIPSE("formatter-maven-plugin", "format"),
  IMPORTS("impsort-maven-plugin", "sort");

  private final String artifact;
  private final String goal;

  Formatter(String artifact, String goal) {
    this.artifact = artifact;
    this.goal = goal;
  }

  /** Null for a plugin that is no formatter. */
  static Formatter of(Plugin plugin) {
    for (Formatter formatter : values()) {
      if (formatter.artifact.equals(plugin.getArtifactId())) {
        return formatter;
      }
    }
    return null;
  }

  /** Executions for the first phase that format these files, with each of the plugin's settings. */
  List<PluginExecution> executions(Plugin plugin, MavenProject project, List<Path> files) {
    List<Xpp3Dom> configurations = new ArrayList<>();
    for (PluginExecution execution : plugin.getExecutions()) {
      Xpp3Dom configuration = Configuration.orEmpty(execution.getConfiguration());
      if (!"none".equals(execution.getPhase()) && !configurations.contains(configuration)) {
        configurations.add(configuration);
      }
    }
    if (plugin.getExecutions().isEmpty()) {
      configurations.add(Configuration.orEmpty(plugin.getConfiguration()));
    }
    List<PluginExecution> executions = new ArrayList<>();
    for (Xpp3Dom configuration : configurations) {
      PluginExecution execution = new PluginExecution();
      execution.setId("testsmith-" + executions.size());
      execution.setPhase("validate");
      execution.setGoals(Collections.singletonList(goal));
      execution.setConfiguration(restricted(new Xpp3Dom(configuration), project, files));
      executions.add(execution);
    }
    return executions;
  }

  private Xpp3Dom restricted(Xpp3Dom configuration, MavenProject project, List<Path> files) {
    if (this == SPOTLESS) {
      Configuration.replace(configuration, "filePatterns").setValue(anyOf(files));
    } else if (this == FMT) {
      Configuration.replace(configuration, "filesPathPattern").setValue(anyOf(files));
      // Old versions know only this parameter.
      List<Path> names = files.stream().map(Path::getFileName).collect(Collectors.toList());
      Configuration.replace(configuration, "filesNamePattern").setValue(anyOf(names));
    } else {
      Xpp3Dom includes = Configuration.replace(configuration, "includes");
      for (String path : Module.belowTestRoots(project, files)) {
        Configuration.append(includes, "**/" + path);
      }
    }
    return configuration;
  }

  /** A regular expression without commas, at which Spotless would split it. */
  private static String anyOf(List<Path> files) {
    return files.stream()
        .map(file -> Pattern.quote(file.toString()).replace(",", "\\E\\x2c\\Q"))
        .collect(Collectors.joining("|"));
  }
}
