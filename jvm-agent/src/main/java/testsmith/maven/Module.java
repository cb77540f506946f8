package testsmith.maven;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.model.ToolchainModel;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** What the build has shown of one module. */
final class Module {
  final Set<String> sources = new LinkedHashSet<>();
  final Set<String> testSources = new LinkedHashSet<>();
  final List<String> kotlinCompiler = new ArrayList<>();
  final TestCompiler compiler = new TestCompiler();

  private final MavenProject project;

  Module(MavenProject project) {
    this.project = project;
  }

  /** The path of a file below the module's test sources, or null if it is not among them. */
  static String belowTestRoot(MavenProject project, Path file) {
    List<String> roots = new ArrayList<>(project.getTestCompileSourceRoots());
    // Plugins add their roots during the build, such as src/test/kotlin.
    roots.add(new File(project.getBasedir(), "src").getPath());
    for (String root : roots) {
      if (file.startsWith(root)) {
        return Paths.get(root).relativize(file).toString().replace(File.separatorChar, '/');
      }
    }
    return null;
  }

  static List<String> belowTestRoots(MavenProject project, List<Path> files) {
    List<String> paths = new ArrayList<>();
    files.forEach(file -> paths.add(belowTestRoot(project, file)));
    paths.removeIf(Objects::isNull);
    return paths;
  }

  JsonObject describe(MavenSession session) throws IOException {
    Surefire surefire = new Surefire(session, project);
    JsonArray classPath = JsonArray.from(project.getBuild().getOutputDirectory());
    JsonArray testOnly = new JsonArray();
    // Maven shows only the dependencies that the latest plugin asked for.
    project.setArtifactFilter(artifact -> true);
    for (Artifact artifact : project.getArtifacts()) {
      if (artifact.getFile() != null
          && artifact.getArtifactHandler().isAddedToClasspath()
          && !surefire.leavesOut(artifact)) {
        classPath.add(artifact.getFile().getPath());
        if (Artifact.SCOPE_TEST.equals(artifact.getScope())) {
          testOnly.add(artifact.getFile().getPath());
        }
      }
    }
    boolean declaresModule =
        new File(project.getBuild().getOutputDirectory(), "module-info.class").isFile();
    JsonArray additional = new JsonArray(surefire.additionalClassPath(declaresModule));
    additional.removeAll(classPath);
    classPath.addAll(additional);
    testOnly.addAll(additional);
    JsonObject java = compiler.describe(declaresModule, surefire.usesModulePath());
    java.put("runtime_only", additional);
    sources.addAll(project.getCompileSourceRoots());
    testSources.addAll(project.getTestCompileSourceRoots());
    JsonObject json = new JsonObject();
    json.put("name", project.getArtifactId());
    json.put("folder", project.getBasedir().getPath());
    json.put("build_folder", project.getBuild().getDirectory());
    json.put("classes", JsonArray.from(project.getBuild().getOutputDirectory()));
    json.put("test_classes", JsonArray.from(project.getBuild().getTestOutputDirectory()));
    json.put("sources", new JsonArray(sources));
    json.put("test_sources", new JsonArray(testSources));
    JsonArray resources = new JsonArray();
    project.getResources().forEach(resource -> resources.add(resource.getDirectory()));
    project.getTestResources().forEach(resource -> resources.add(resource.getDirectory()));
    json.put("resources", resources);
    json.put("class_path", classPath);
    json.put("test_only", testOnly);
    json.put("level", compiler.level);
    json.put("java", java);
    json.put(
        "has_formatter",
        project.getBuildPlugins().stream().map(Formatter::of).anyMatch(Objects::nonNull));
    json.put("java_home", toolchain(session));
    json.put("kotlin_compiler", new JsonArray(kotlinCompiler));
    surefire.describe(json);
    return json;
  }

  /** The JDK that the toolchains plugin chose, else Maven's own. */
  private String toolchain(MavenSession session) {
    PluginDescriptor plugin = new PluginDescriptor();
    plugin.setGroupId("org.apache.maven.plugins");
    plugin.setArtifactId("maven-toolchains-plugin");
    Map<String, Object> context = session.getPluginContext(plugin, project);
    Object chosen = context == null ? null : context.get("toolchain-jdk");
    if (chosen instanceof ToolchainModel) {
      Xpp3Dom home = ((Xpp3Dom) ((ToolchainModel) chosen).getConfiguration()).getChild("jdkHome");
      if (home != null) {
        return home.getValue();
      }
    }
    return System.getProperty("java.home");
  }
}
