package testsmith.check;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import testsmith.check.MemoryFiles.Source;
import testsmith.load.ClassPath;
import testsmith.load.ModulePath;

/** Runs javac in memory. */
final class SuiteCompiler {
  /** javac names the category of a warning only in its full text. */
  private static final Pattern LINT = Pattern.compile(": \\[([a-z-]+)] ");

  private final List<File> classPath = new ArrayList<>();
  private final ModulePath modules;
  private final CompilerOptions options;
  private JavaCompiler javac;
  private MemoryFiles files;

  /** {@code java} says how the build compiles its tests. */
  SuiteCompiler(ClassPath subject, String junitJar, JsonObject java) {
    modules = java.getBoolean("compiles_in_module") ? new ModulePath(subject.entries()) : null;
    options = new CompilerOptions(java.getArray("compiler_args", new JsonArray()), modules);
    JsonArray runtimeOnly = java.getArray("runtime_only", new JsonArray());
    for (String entry : subject.entries()) {
      if (!runtimeOnly.contains(entry)) {
        classPath.add(new File(entry));
      }
    }
    classPath.add(new File(junitJar));
  }

  /**
   * Returns the suites that compile, by class name, and adds the others' errors to a list. In a
   * source that is meant for the build, a warning is an error if the build makes it one.
   */
  Map<String, Suite> compile(
      Map<String, String> texts, int release, boolean isForBuild, JsonArray errors) {
    boolean isStrict = isForBuild && options.rejectsWarnings;
    List<Source> sources = new ArrayList<>();
    texts.forEach((name, text) -> sources.add(new Source(name, text)));
    // After an error javac writes no class at all, so the sound sources go round again.
    boolean failed = true;
    while (failed && !sources.isEmpty()) {
      failed = sources.removeAll(attempt(sources, release, isStrict, errors));
    }
    Map<String, Suite> suites = new HashMap<>();
    for (Source source : sources) {
      if (source.classes.containsKey(source.className)) {
        suites.put(source.className, new Suite(source.className, source.classes));
      } else {
        errors.add(error(source.className, 0, "the source does not declare " + source.className));
      }
    }
    return suites;
  }

  /** Returns the sources that have errors. */
  private Set<Source> attempt(
      List<Source> sources, int release, boolean isStrict, JsonArray errors) {
    start();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    StringWriter output = new StringWriter();
    JavaCompiler.CompilationTask task =
        javac.getTask(output, files, diagnostics, options.forRelease(release), null, sources);
    task.setLocale(Locale.ROOT);
    boolean succeeded = false;
    try {
      succeeded = task.call();
    } catch (RuntimeException | StackOverflowError crash) {
      output.append(crash.toString());
    }

    Set<Source> faulty = new LinkedHashSet<>();
    for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics.getDiagnostics()) {
      boolean isError = diagnostic.getKind() == Diagnostic.Kind.ERROR;
      if (!isError && !(isStrict && diagnostic.getKind() != Diagnostic.Kind.NOTE)) {
        continue;
      }
      String message = diagnostic.getMessage(Locale.ROOT);
      if (diagnostic.getSource() instanceof Source) {
        Source source = (Source) diagnostic.getSource();
        faulty.add(source);
        JsonObject error =
            error(source.className, Math.max(diagnostic.getLineNumber(), 0), message);
        Matcher lint = LINT.matcher(diagnostic.toString());
        if (!isError && lint.find()) {
          error.put("lint", lint.group(1));
        }
        errors.add(error);
      } else if (isError) {
        output.append(message).append('\n');
      }
    }
    if (!succeeded && faulty.isEmpty()) {
      for (Source source : sources) {
        faulty.add(source);
        errors.add(error(source.className, 0, "javac failed: " + output.toString().trim()));
      }
    }
    return faulty;
  }

  /** Most workers never compile, so javac is loaded at first use. */
  private void start() {
    if (files != null) {
      return;
    }
    javac = ToolProvider.getSystemJavaCompiler();
    if (javac == null) {
      throw new IllegalStateException("this Java has no compiler: name a JDK with --java-home");
    }
    StandardJavaFileManager disk =
        javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
    try {
      if (modules == null) {
        // Otherwise javac would prefer sources that it finds on the class path.
        disk.setLocation(StandardLocation.SOURCE_PATH, Collections.<File>emptyList());
      } else {
        useModulePath(disk);
      }
      disk.setLocation(StandardLocation.CLASS_PATH, classPath);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    files = new MemoryFiles(disk, modules == null ? null : modules.name);
  }

  private void useModulePath(StandardJavaFileManager disk) {
    // javac wants a patch on disk, and one that repeats the module's own classes changes nothing.
    List<File> patches =
        modules.patches.isEmpty() ? modules.entries().subList(0, 1) : modules.patches;
    disk.handleOption("--module-path", Collections.singleton(joined(modules.entries())).iterator());
    disk.handleOption(
        "--patch-module", Collections.singleton(modules.name + "=" + joined(patches)).iterator());
    classPath.removeAll(modules.entries());
    classPath.removeAll(patches);
  }

  private static String joined(List<File> files) {
    return files.stream().map(File::getPath).collect(Collectors.joining(File.pathSeparator));
  }

  static JsonObject error(String className, long line, String message) {
    return JsonObject.builder()
        .value("class", className)
        .value("line", (int) line)
        .value("message", message)
        .done();
  }
}
