package testsmith.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import testsmith.load.ClassPath;
import testsmith.load.ModulePath;

/** The options with which javac compiles a suite: ours, and those of the project's build. */
final class CompilerOptions {
  private final List<String> ofBuild = new ArrayList<>();
  private final ModulePath modules;

  /** Whether the build fails on a warning. */
  final boolean rejectsWarnings;

  CompilerOptions(List<?> buildOptions, ModulePath modules) {
    buildOptions.forEach(option -> ofBuild.add((String) option));
    // javac's own -Werror would stop early and name no test, so the caller judges the warnings.
    rejectsWarnings = ofBuild.removeIf("-Werror"::equals);
    if (!rejectsWarnings) {
      ofBuild.removeIf(option -> option.startsWith("-Xlint") || option.equals("-deprecation"));
      Collections.addAll(ofBuild, "-nowarn", "-Xlint:none");
    }
    this.modules = modules;
  }

  List<String> forRelease(int release) {
    List<String> options = new ArrayList<>(ofBuild);
    Collections.addAll(options, "-proc:none", "-g", "-implicit:none");
    Collections.addAll(options, "-Xmaxerrs", "100000", "-Xmaxwarns", "100000");
    if (ClassPath.RUNNING_RELEASE == 8) {
      Collections.addAll(
          options, "-XDshouldStopPolicyIfError=FLOW", "-source", "8", "-target", "8");
      return options;
    }
    options.add("-XDshould-stop.ifError=FLOW");
    if (modules != null) {
      options.add("--add-reads=" + modules.name + "=ALL-UNNAMED");
    }
    String level = String.valueOf(level(release));
    // javac refuses to export a package of the JDK together with --release.
    if (ofBuild.stream()
        .anyMatch(option -> option.matches("--add-(exports|reads)=(java|jdk)\\..*"))) {
      Collections.addAll(options, "-source", level, "-target", level);
    } else {
      Collections.addAll(options, "--release", level);
    }
    return options;
  }

  private int level(int release) {
    if (ofBuild.contains("--enable-preview")) {
      return ClassPath.RUNNING_RELEASE;
    }
    boolean knowsModules =
        modules != null || ofBuild.stream().anyMatch(option -> option.startsWith("--add-"));
    return Math.max(knowsModules ? 9 : 8, Math.min(release, ClassPath.RUNNING_RELEASE));
  }
}
