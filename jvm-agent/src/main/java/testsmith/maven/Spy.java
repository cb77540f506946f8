package testsmith.maven;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/**
 * Joins the user's Maven build as a core extension, and writes a description of each module. A
 * plugin would have to be downloaded, and would not see what the other plugins were told.
 */
public final class Spy extends AbstractEventSpy {
  private final Map<String, Module> modules = new ConcurrentHashMap<>();
  private final String folder = System.getenv("TESTSMITH_DESCRIPTIONS");
  private final String recorder = System.getenv("TESTSMITH_RECORDER");

  @Override
  public void onEvent(Object any) throws IOException, URISyntaxException {
    if (!(any instanceof ExecutionEvent) || ((ExecutionEvent) any).getProject() == null) {
      return;
    }
    ExecutionEvent event = (ExecutionEvent) any;
    MavenProject project = event.getProject();
    Module module = modules.computeIfAbsent(project.getId(), id -> new Module(project));
    MojoExecution mojo = event.getMojoExecution();
    if (event.getType() == ExecutionEvent.Type.MojoStarted) {
      if (recorder != null && mojo.getArtifactId().equals(Surefire.ARTIFACT)) {
        new Surefire(event.getSession(), project)
            .attach(new Parameters(event.getSession(), mojo), recorder);
      }
    } else if (event.getType() == ExecutionEvent.Type.MojoSucceeded) {
      learn(module, mojo, new Parameters(event.getSession(), mojo));
    } else if (event.getType() == ExecutionEvent.Type.ProjectSucceeded
        && !project.getPackaging().equals("pom")) {
      JsonObject json = module.describe(event.getSession());
      File file = File.createTempFile("module", ".json", new File(folder));
      Files.write(file.toPath(), JsonWriter.string(json).getBytes(StandardCharsets.UTF_8));
    }
  }

  private static void learn(Module module, MojoExecution mojo, Parameters parameters)
      throws URISyntaxException {
    String goal = mojo.getArtifactId() + ":" + mojo.getGoal();
    if (goal.equals("maven-compiler-plugin:testCompile")) {
      module.level = parameters.first("testRelease", "release", "testSource", "source");
    } else if (goal.equals("kotlin-maven-plugin:compile")) {
      module.sources.addAll(parameters.folders("sourceDirs"));
    } else if (goal.equals("kotlin-maven-plugin:test-compile")) {
      module.testSources.addAll(parameters.folders("sourceDirs"));
      for (URL jar : mojo.getMojoDescriptor().getPluginDescriptor().getClassRealm().getURLs()) {
        module.kotlinCompiler.add(new File(jar.toURI()).getPath());
      }
    }
  }
}
