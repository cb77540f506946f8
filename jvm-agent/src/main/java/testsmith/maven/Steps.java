package testsmith.maven;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;

/** Changes which steps a module's build takes. It changes the model in memory, and never a file. */
final class Steps {
  /** The plugins that judge sources or classes, and need no test to have run. */
  private static final Pattern CHECKER =
      Pattern.compile(
          "checkstyle|pmd|spotless|format|fmt|impsort|licen[sc]e|-rat-|lint|detekt|editorconfig"
              + "|forbiddenapis|modernizer|prettier");

  private static final Pattern CHECKING_GOAL =
      Pattern.compile(".*[cC]heck.*|validate|verify|modernizer");

  /**
   * The default lifecycle's phases after the tests are compiled and before anything is published.
   */
  private static final Pattern LATE_PHASE =
      Pattern.compile("test|(prepare-)?package|(pre-|post-)?integration-test|verify");

  private Steps() {}

  static void adapt(MavenProject project, Request request) {
    for (Plugin plugin : project.getBuildPlugins()) {
      if (request.hasGoal("format")) {
        keepOnlyFormatting(plugin, project, request.files());
        continue;
      }
      for (PluginExecution execution : plugin.getExecutions()) {
        List<String> goals = new ArrayList<>(execution.getGoals());
        goals.removeIf(goal -> request.skips(plugin.getArtifactId(), goal, execution.getId()));
        execution.setGoals(goals);
        if (request.hasGoal("check") && isLateCheck(plugin, execution)) {
          execution.setPhase("process-test-classes");
        }
      }
    }
  }

  private static void keepOnlyFormatting(Plugin plugin, MavenProject project, List<Path> files) {
    List<Path> own = new ArrayList<>(files);
    own.removeIf(file -> Module.belowTestRoot(project, file) == null);
    Formatter formatter = Formatter.of(plugin);
    plugin.setExecutions(
        formatter == null || own.isEmpty()
            ? new ArrayList<>()
            : formatter.executions(plugin, project, own));
    plugin.flushExecutionMap();
  }

  private static boolean isLateCheck(Plugin plugin, PluginExecution execution) {
    return CHECKER.matcher(plugin.getArtifactId()).find()
        && execution.getGoals().stream().allMatch(goal -> CHECKING_GOAL.matcher(goal).matches())
        && (execution.getPhase() == null || LATE_PHASE.matcher(execution.getPhase()).matches());
  }
}
