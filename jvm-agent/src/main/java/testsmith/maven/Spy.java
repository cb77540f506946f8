package testsmith.maven;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParserException;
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
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/**
 * Joins the user's Maven build as a core extension, and writes a description of each module. A
 * plugin would have to be downloaded, and would not see what the other plugins were told.
 */
public final class Spy extends AbstractEventSpy {
  private final Map<String, Module> modules = new ConcurrentHashMap<>();
  private Request request;

  @Override
  public void init(Context context) throws IOException, JsonParserException {
    request = new Request(System.getenv("TESTSMITH_REQUEST"));
  }

  @Override
  public void onEvent(Object any) throws IOException, URISyntaxException {
    if (!(any instanceof ExecutionEvent)) {
      return;
    }
    ExecutionEvent event = (ExecutionEvent) any;
    MavenSession session = event.getSession();
    MavenProject project = event.getProject();
    MojoExecution mojo = event.getMojoExecution();
    if (event.getType() == ExecutionEvent.Type.SessionStarted) {
      session.getProjects().forEach(each -> Steps.adapt(each, request));
    } else if (event.getType() == ExecutionEvent.Type.MojoStarted) {
      prepare(session, mojo, new Parameters(session, mojo));
    } else if (event.getType() == ExecutionEvent.Type.MojoSucceeded) {
      learn(moduleOf(project), mojo, new Parameters(session, mojo));
    } else if (event.getType() == ExecutionEvent.Type.ProjectSucceeded
        && !project.getPackaging().equals("pom")
        && !request.hasGoal("format")) {
      JsonObject json = moduleOf(project).describe(session);
      File file = File.createTempFile("module", ".json", request.descriptions());
      Files.write(file.toPath(), JsonWriter.string(json).getBytes(StandardCharsets.UTF_8));
    }
  }

  private Module moduleOf(MavenProject project) {
    return modules.computeIfAbsent(project.getId(), id -> new Module(project));
  }

  private void prepare(MavenSession session, MojoExecution mojo, Parameters parameters) {
    String goal = mojo.getArtifactId() + ":" + mojo.getGoal();
    if (goal.equals("maven-resources-plugin:testResources") && request.hasGoal("classes")) {
      parameters.set("skip", "false");
    } else if (goal.equals("maven-compiler-plugin:testCompile")) {
      parameters.add("testExcludes", Module.belowTestRoots(parameters.project, request.excluded()));
    } else if (mojo.getArtifactId().equals(Surefire.ARTIFACT) && request.recorder() != null) {
      new Surefire(session, parameters.project).attach(parameters, request.recorder());
    }
  }

  private static void learn(Module module, MojoExecution mojo, Parameters parameters)
      throws URISyntaxException {
    String goal = mojo.getArtifactId() + ":" + mojo.getGoal();
    if (goal.equals("maven-compiler-plugin:testCompile")) {
      module.compiler.learn(parameters);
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
