package testsmith.maven;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.maven.model.Build;
import org.apache.maven.model.BuildBase;
import org.apache.maven.model.Model;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Profile;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * What a module's POM and its parents say themselves, before Maven fills in values from the
 * environment, the user's settings and the command line. A value may be shown to the subject and
 * recorded only if it can be derived from this.
 */
final class Written {
  /** Stands for a value that the POMs do not hold. No real option or variable contains it. */
  static final String UNKNOWN = "\0";

  private final Map<String, String> properties = new HashMap<>();
  private final List<BuildBase> builds = new ArrayList<>();

  Written(MavenProject project) {
    addCoordinatesAndFolders(project);
    for (MavenProject pom = project; pom != null; pom = pom.getParent()) {
      Model model = pom.getOriginalModel();
      if (model == null) {
        continue;
      }
      // A later profile overrides an earlier one, and any profile overrides its POM.
      for (int i = model.getProfiles().size() - 1; i >= 0; i--) {
        Profile profile = model.getProfiles().get(i);
        if (isActive(profile, project) || isActive(profile, pom)) {
          add(profile.getProperties(), profile.getBuild());
        }
      }
      add(model.getProperties(), model.getBuild());
    }
  }

  /** Fills in the POMs' own properties, and {@link #UNKNOWN} for all others. */
  String resolve(String text) {
    return Expressions.resolve(text, name -> properties.getOrDefault(name, UNKNOWN));
  }

  /** Every configuration that the POMs write for a plugin. */
  List<Xpp3Dom> configurations(String artifact) {
    List<Plugin> plugins = new ArrayList<>();
    for (BuildBase build : builds) {
      plugins.addAll(build.getPlugins());
      if (build.getPluginManagement() != null) {
        plugins.addAll(build.getPluginManagement().getPlugins());
      }
    }
    List<Xpp3Dom> found = new ArrayList<>();
    for (Plugin plugin : plugins) {
      if (artifact.equals(plugin.getArtifactId())) {
        found.add(Configuration.orEmpty(plugin.getConfiguration()));
        for (PluginExecution execution : plugin.getExecutions()) {
          found.add(Configuration.orEmpty(execution.getConfiguration()));
        }
      }
    }
    return found;
  }

  private static boolean isActive(Profile profile, MavenProject project) {
    return project.getInjectedProfileIds().entrySet().stream()
        .anyMatch(
            source ->
                !source.getKey().equals("external") && source.getValue().contains(profile.getId()));
  }

  private void add(Properties declared, BuildBase build) {
    for (String name : declared.stringPropertyNames()) {
      properties.putIfAbsent(name, declared.getProperty(name));
    }
    if (build != null) {
      builds.add(build);
    }
  }

  private void addCoordinatesAndFolders(MavenProject project) {
    Build build = project.getBuild();
    properties.put("basedir", project.getBasedir().getPath());
    properties.put("project.basedir", project.getBasedir().getPath());
    properties.put("project.groupId", project.getGroupId());
    properties.put("project.artifactId", project.getArtifactId());
    properties.put("project.version", project.getVersion());
    properties.put("project.build.directory", build.getDirectory());
    properties.put("project.build.outputDirectory", build.getOutputDirectory());
    properties.put("project.build.testOutputDirectory", build.getTestOutputDirectory());
    properties.put("project.build.sourceDirectory", build.getSourceDirectory());
    properties.put("project.build.testSourceDirectory", build.getTestSourceDirectory());
    MavenProject parent = project.getParent();
    if (parent != null && parent.getBasedir() != null) {
      properties.put("project.parent.basedir", parent.getBasedir().getPath());
    }
    String root = System.getProperty("maven.multiModuleProjectDirectory");
    if (root != null) {
      properties.put("maven.multiModuleProjectDirectory", root);
    }
  }
}
