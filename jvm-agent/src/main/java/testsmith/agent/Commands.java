package testsmith.agent;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import testsmith.check.Check;
import testsmith.describe.ClassFiles;
import testsmith.describe.ClosedPackages;
import testsmith.describe.Describer;
import testsmith.describe.KotlinScope;
import testsmith.describe.PlatformApi;
import testsmith.execute.Batches;
import testsmith.execute.Build;
import testsmith.execute.Input;
import testsmith.execute.Output;
import testsmith.execute.Trials;
import testsmith.load.ClassPath;
import testsmith.record.Records;
import testsmith.runtime.Edges;
import testsmith.runtime.Guard;
import testsmith.runtime.Mutation;
import testsmith.runtime.Probes;
import testsmith.runtime.Variables;

/** What the controller can ask of a worker, and the state that its commands build up. */
final class Commands {
  private final Output out;
  private final Map<Integer, Build> builds = new HashMap<>();
  private final Map<Integer, Consumer<Input>> runners = new HashMap<>();
  private final Map<Integer, Describer> describers = new HashMap<>();
  private ClassPath classPath;
  private ClassFiles classFiles;
  private Check check;
  private String junitJar;
  private JsonObject java;
  private JsonObject kotlin;
  private KotlinScope kotlinScope;

  Commands(Output out) {
    this.out = out;
  }

  void run(Input batch) {
    runners.get(batch.get()).accept(batch);
  }

  Object obey(JsonObject command) throws IOException {
    switch (command.getString("do")) {
      case "open":
        open(command);
        return null;
      case "describe":
        return describer(command.getInt("release"))
            .describe(command.getString("class"), scopeFor(command));
      case "closed_packages":
        return ClosedPackages.of(command.getArray("classes"));
      case "load":
        return load(command);
      case "define":
        builds
            .get(command.getInt("build"))
            .define(command.getInt("first"), command.getArray("members"));
        return null;
      case "warm_up":
        check().warmUp();
        return null;
      case "compile":
        return check().compile(command);
      case "build":
        return check().build(command);
      case "check":
        JsonArray other = command.getArray("class_path");
        ClassPath subject = other == null ? classPath : readable(other);
        return Rounds.run(
            command, classFiles, () -> check().run(command, subject, (name, bytes) -> bytes));
      case "cover":
        return cover(command);
      case "kill":
        return kill(command);
      case "recorded":
        return new Records(classFiles, command.getArray("classes")).read(command.getArray("files"));
      case "analyse":
        return new Records(classFiles, command.getArray("classes"))
            .analyse(command.getArray("probes"));
      default:
        throw new IllegalArgumentException("unknown command " + command.getString("do"));
    }
  }

  private void open(JsonObject command) {
    java = command.getObject("java");
    classPath = readable(command.getArray("class_path"));
    classFiles = new ClassFiles(classPath);
    junitJar = command.getString("junit");
    Variables.setByBuild(Rounds.texts(command.getObject("environment")));
    kotlin = command.getObject("kotlin");
  }

  private ClassPath readable(JsonArray paths) {
    List<String> entries = new ArrayList<>();
    for (Object entry : paths) {
      entries.add((String) entry);
    }
    Guard.allowReading(entries);
    ClassPath opened =
        java.getBoolean("runs_in_module") ? ClassPath.modular(entries) : new ClassPath(entries);
    opened.useStandIns(java.getArray("stand_ins"));
    return opened;
  }

  /** A build may bring a class path of its own, to be compared with the worker's. */
  private JsonObject load(JsonObject command) {
    JsonArray own = command.getArray("class_path");
    ClassPath path = own == null ? classPath : readable(own);
    Build build = new Build(path, own == null ? classFiles : new ClassFiles(path), command);
    build.kotlin = scopeFor(command);
    Map<String, Object> web = build.serve(command);
    builds.put(command.getInt("build"), build);
    runners.put(
        command.getInt("build"),
        build.plan.mutants == null ? new Batches(build, out)::run : new Trials(build, out)::run);
    JsonObject code = build.plan.toJson();
    code.putAll(web);
    return code;
  }

  /** Runs a written suite as JaCoCo would, and adds the probes that it hit to the result. */
  private JsonObject cover(JsonObject command) {
    Build build = new Build(classPath, classFiles, command.getObject("subject"));
    boolean[][] probes = build.plan.newProbes();
    Probes.use(probes, probes);
    Hits hits = new Hits(probes);
    // Many suites have many probes, and looking through them all after each test would be slow.
    Consumer<String> afterTest = command.getArray("classes").size() == 1 ? hits::credit : it -> {};
    JsonObject result =
        Rounds.run(
            command,
            classFiles,
            () -> check().run(command, classPath, build.instrumenter::forCoverage, afterTest));
    hits.addTo(result);
    return result;
  }

  /** Runs a written suite on each of some mutants, and answers with those on which a test fails. */
  private JsonArray kill(JsonObject command) {
    Build build = new Build(classPath, classFiles, command.getObject("subject"));
    JsonArray killed = new JsonArray();
    for (Object number : command.getArray("mutants")) {
      int mutant = ((Number) number).intValue();
      Edges.watch(mutant);
      Mutation.activate(mutant);
      try {
        JsonObject result =
            Rounds.run(
                command, classFiles, () -> check().run(command, build.instrumenter::withMutants));
        if (!result.getArray("failures").isEmpty()) {
          killed.add(mutant);
        }
      } finally {
        Mutation.activate(Edges.NONE);
        Edges.watchNothing(Edges.LIMIT);
      }
    }
    return killed;
  }

  /** Null unless the command is about tests in Kotlin. */
  private KotlinScope scopeFor(JsonObject command) {
    if (!"kotlin".equals(command.getString("language"))) {
      return null;
    }
    if (kotlinScope == null) {
      List<String> friends = new ArrayList<>();
      kotlin.getArray("friends").forEach(entry -> friends.add((String) entry));
      kotlinScope = new KotlinScope(classFiles, friends);
    }
    return kotlinScope;
  }

  private Describer describer(int release) throws IOException {
    if (!describers.containsKey(release)) {
      describers.put(release, new Describer(classFiles, new PlatformApi(release)));
    }
    return describers.get(release);
  }

  private Check check() {
    if (check == null) {
      check = new Check(classPath, junitJar, kotlin, java);
    }
    return check;
  }
}
