package testsmith.maven;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.SelectorUtils;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** How a module runs its tests. It is read from the model, as the tests need not have run. */
final class Surefire {
  static final String ARTIFACT = "maven-surefire-plugin";

  /** The properties that testsmith itself gives Maven, which an ordinary build would not have. */
  private static final List<String> OUR_PROPERTIES =
      Arrays.asList(
          "jacoco.skip", "maven.ext.class.path", "maven.test.skip", "maven.test.failure.ignore");

  private final MavenSession session;
  private final MavenProject project;
  private final Plugin plugin;

  /** The executions that run tests. There is always one, and the usual one comes first. */
  private final List<Configuration> executions = new ArrayList<>();

  Surefire(MavenSession session, MavenProject project) {
    this.session = session;
    this.project = project;
    plugin = project.getPlugin("org.apache.maven.plugins:" + ARTIFACT);
    if (plugin != null) {
      plugin.getExecutions().forEach(this::addIfRun);
    }
    if (executions.isEmpty()) {
      Object configuration = plugin == null ? null : plugin.getConfiguration();
      executions.add(new Configuration(configuration, this::resolve));
    }
  }

  /** Gives the tests' JVM one more option. */
  void attach(Parameters parameters, String option) {
    parameters.set("argLine", '"' + option + "\" " + resolve(parameters.first("argLine")));
    // Tests that run inside Maven's own JVM would not get it.
    if ("0".equals(parameters.first("forkCount"))) {
      parameters.set("forkCount", "1");
    }
  }

  void describe(JsonObject json) throws IOException {
    Configuration usual = executions.get(0);
    json.put("test_jvm", testJvm(usual));
    json.put("written_test_jvms", writtenTestJvms());
    json.put("working_folder", workingFolder().getPath());
    json.put("runner_version", plugin == null ? null : plugin.getVersion());
    JsonArray providers = new JsonArray();
    if (plugin != null) {
      plugin.getDependencies().forEach(dependency -> providers.add(dependency.getArtifactId()));
    }
    json.put("runner_dependencies", providers);
    JsonArray filters = new JsonArray();
    for (Configuration execution : executions) {
      filters.add(filter(execution));
    }
    json.put("filters", filters);
    File bin = new File(usual.text("jvm", "jvm")).getParentFile();
    if (bin != null && bin.getParent() != null) {
      json.put("java_home", bin.getParent());
    }
  }

  boolean usesModulePath() {
    Configuration usual = executions.get(0);
    String version = plugin == null || plugin.getVersion() == null ? "" : plugin.getVersion();
    // Surefire has known modules since 2.21, and only in a JVM of their own.
    return !version.matches("2\\.(\\d|1\\d|20)(\\..*)?")
        && !usual.text("useModulePath", "surefire.useModulePath").equals("false")
        && !usual.text("forkCount", "forkCount").equals("0");
  }

  /** Surefire leaves a relative entry to the tests' JVM only when that uses the module path. */
  List<String> additionalClassPath(boolean declaresModule) {
    Path base =
        declaresModule && usesModulePath()
            ? workingFolder().toPath()
            : Paths.get("").toAbsolutePath();
    List<String> paths = new ArrayList<>();
    for (String element :
        executions.get(0).list("additionalClasspathElements", "maven.test.additionalClasspath")) {
      for (String path : element.split(",", -1)) {
        paths.add(base.resolve(path.trim()).toString());
      }
    }
    return paths;
  }

  /** Whether the tests run without this dependency. */
  boolean leavesOut(Artifact artifact) {
    String coordinates = artifact.getGroupId() + ":" + artifact.getArtifactId();
    return executions
        .get(0)
        .list("classpathDependencyExcludes", "maven.test.dependency.excludes")
        .stream()
        .anyMatch(pattern -> SelectorUtils.match(pattern, coordinates));
  }

  private File workingFolder() {
    return file(executions.get(0).text("workingDirectory", null));
  }

  private void addIfRun(PluginExecution execution) {
    Configuration configuration = new Configuration(execution.getConfiguration(), this::resolve);
    String phase = execution.getPhase();
    if (execution.getGoals().contains("test")
        && (phase == null || phase.equals("test"))
        && !configuration.text("skip", null).equals("true")
        && !configuration.text("skipTests", null).equals("true")) {
      int place = execution.getId().equals("default-test") ? 0 : executions.size();
      executions.add(place, configuration);
    }
  }

  private JsonObject testJvm(Configuration configuration) throws IOException {
    Map<String, String> properties = properties(configuration, propertiesFile(configuration));
    properties.putIfAbsent("basedir", project.getBasedir().getPath());
    // Surefire passes on what Maven was given with -D.
    Properties given = session.getUserProperties();
    for (String name : given.stringPropertyNames()) {
      if (!OUR_PROPERTIES.contains(name)) {
        properties.put(name, given.getProperty(name));
      }
    }
    return testJvm(configuration, properties);
  }

  private static JsonObject testJvm(Configuration configuration, Map<String, String> properties) {
    JsonArray options = new JsonArray();
    properties.forEach((name, value) -> options.add("-D" + name + "=" + value));
    JsonObject json = new JsonObject();
    json.put("arg_line", configuration.text("argLine", "argLine"));
    json.put("options", options);
    json.put("environment", new JsonObject(configuration.map("environmentVariables")));
    return json;
  }

  /** The same settings as the POMs alone give them, once for each place that configures them. */
  private JsonArray writtenTestJvms() throws IOException {
    Written written = new Written(project);
    File file = propertiesFile(executions.get(0));
    File ownFile = file != null && isOwnSource(file) ? file : null;
    List<Xpp3Dom> places = written.configurations(ARTIFACT);
    places.add(Configuration.orEmpty(null));
    JsonArray all = new JsonArray();
    for (Xpp3Dom place : places) {
      Configuration configuration = new Configuration(place, written::resolve);
      all.add(testJvm(configuration, properties(configuration, ownFile)));
    }
    return all;
  }

  /** A file in the build folder may have been filled with values from anywhere. */
  private boolean isOwnSource(File file) throws IOException {
    Path path = file.getCanonicalFile().toPath();
    Path root = new File(session.getExecutionRootDirectory()).getCanonicalFile().toPath();
    Path output = new File(project.getBuild().getDirectory()).getCanonicalFile().toPath();
    return path.startsWith(root) && !path.startsWith(output);
  }

  private File propertiesFile(Configuration configuration) {
    File file = file(configuration.text("systemPropertiesFile", "surefire.systemPropertiesFile"));
    return file.isFile() ? file : null;
  }

  /** Later sources override earlier ones, in Surefire's order. */
  private static Map<String, String> properties(Configuration configuration, File file)
      throws IOException {
    Map<String, String> properties = new TreeMap<>(configuration.map("systemProperties"));
    if (file != null) {
      Properties stored = new Properties();
      try (InputStream in = Files.newInputStream(file.toPath())) {
        stored.load(in);
      }
      stored.stringPropertyNames().forEach(name -> properties.put(name, stored.getProperty(name)));
    }
    properties.putAll(configuration.map("systemPropertyVariables"));
    return properties;
  }

  private JsonObject filter(Configuration execution) throws IOException {
    JsonObject json = new JsonObject();
    json.put("includes", patterns(execution, "includes"));
    json.put("excludes", patterns(execution, "excludes"));
    json.put("included_tags", tags(execution, "groups"));
    json.put("excluded_tags", tags(execution, "excludedGroups"));
    json.put(
        "suite_files", new JsonArray(execution.list("suiteXmlFiles", "surefire.suiteXmlFiles")));
    return json;
  }

  private static JsonArray tags(Configuration execution, String name) {
    return new JsonArray(execution.list(name, name));
  }

  private JsonArray patterns(Configuration execution, String name) throws IOException {
    JsonArray patterns = new JsonArray(execution.list(name, "surefire." + name));
    File file = file(execution.text(name + "File", "surefire." + name + "File"));
    if (file.isFile()) {
      for (String line : Files.readAllLines(file.toPath(), StandardCharsets.ISO_8859_1)) {
        if (!line.trim().isEmpty() && !line.trim().startsWith("#")) {
          patterns.add(line.trim());
        }
      }
    }
    return patterns;
  }

  private File file(String path) {
    File file = new File(path);
    return file.isAbsolute() ? file : new File(project.getBasedir(), path);
  }

  private String resolve(String text) {
    return Expressions.resolve(text, this::property);
  }

  private String property(String name) {
    String own = project.getProperties().getProperty(name);
    return session.getUserProperties().getProperty(name, own);
  }
}
