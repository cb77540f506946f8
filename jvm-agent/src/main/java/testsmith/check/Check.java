package testsmith.check;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import testsmith.describe.ClassFiles;
import testsmith.instrument.CheckInstrumenter;
import testsmith.load.ClassPath;
import testsmith.load.Origins;
import testsmith.load.Progress;
import testsmith.runtime.World;

/** The final check: compiles suites with the real compiler, and runs them under real JUnit. */
public final class Check {
  private static final String MOCK_MVC = "org/springframework/test/web/servlet/";
  private static final String WARM_UP_CLASS = "TestsmithWarmUp";
  private static final String WARM_UP_SOURCE =
      "import static org.junit.jupiter.api.Assertions.*;\n"
          + "class TestsmithWarmUp {\n"
          + "  @org.junit.jupiter.api.Test void runs() {\n"
          + "    java.util.List<String> list = new java.util.ArrayList<>();\n"
          + "    assertEquals(0, list.size());\n"
          + "    assertThrows(RuntimeException.class, () -> list.get(0));\n"
          + "  }\n"
          + "}\n";

  private static final String KOTLIN_WARM_UP_SOURCE =
      "class TestsmithWarmUp {\n"
          + "  @org.junit.jupiter.api.Test fun runs() {\n"
          + "    val list = arrayListOf(1)\n"
          + "    org.junit.jupiter.api.Assertions.assertEquals(1, list.size)\n"
          + "    org.junit.jupiter.api.assertThrows<RuntimeException> { list[1] }\n"
          + "  }\n"
          + "}\n";

  private final ClassPath classPath;
  private final SuiteCompiler compiler;

  /** Null in a project without Kotlin. */
  private final KotlinCompiler kotlinCompiler;

  private final JUnitLoader junit;
  private final ToolkitLoader toolkit;
  private final CheckInstrumenter instrumenter;
  private final Map<String, Suite> suites = new HashMap<>();

  public Check(ClassPath classPath, String junitJar, JsonObject kotlin, JsonObject java) {
    this.classPath = classPath;
    compiler = new SuiteCompiler(classPath, junitJar, java);
    kotlinCompiler = kotlin == null ? null : new KotlinCompiler(classPath, junitJar, kotlin);
    junit = new JUnitLoader(junitJar);
    toolkit = new ToolkitLoader(classPath, junit);
    instrumenter = new CheckInstrumenter(classPath, new ClassFiles(classPath));
  }

  /** Loads the compiler and Jupiter, so that the first real request is quick. */
  public void warmUp() {
    JsonObject source =
        JsonObject.builder().value("class", WARM_UP_CLASS).value("text", WARM_UP_SOURCE).done();
    if (kotlinCompiler != null) {
      source.put("text", KOTLIN_WARM_UP_SOURCE);
      source.put("language", "kotlin");
    }
    compile(JsonObject.builder().value("release", 8).array("sources").value(source).end().done());
    // The subject's class path may hold a JUnit too old to compile it.
    if (suites.containsKey(WARM_UP_CLASS)) {
      run(
          JsonObject.builder().array("classes").value(WARM_UP_CLASS).end().done(),
          (name, bytes) -> bytes);
      suites.remove(WARM_UP_CLASS);
    }
  }

  /**
   * Compiles {@code {"release", "sources": [{"class", "text", "language"}]}} and answers {@code
   * {"errors": [{"class", "line", "message"}]}}. Each source without errors can then be run, and
   * each source with errors cannot, even if an earlier version of it could.
   */
  public JsonObject compile(JsonObject request) {
    return compile(request, true);
  }

  private JsonObject compile(JsonObject request, boolean isForBuild) {
    Map<String, String> sources = new LinkedHashMap<>();
    Map<String, String> kotlinSources = new LinkedHashMap<>();
    for (Object element : request.getArray("sources")) {
      JsonObject source = (JsonObject) element;
      boolean isKotlin = "kotlin".equals(source.getString("language"));
      (isKotlin ? kotlinSources : sources).put(source.getString("class"), source.getString("text"));
      suites.remove(source.getString("class"));
    }
    int release = request.getInt("release", 8);
    World.setOldestRelease(release);
    JsonArray errors = new JsonArray();
    suites.putAll(compiler.compile(sources, release, isForBuild, errors));
    if (!kotlinSources.isEmpty()) {
      suites.putAll(kotlinCompiler.compile(kotlinSources, release, errors));
    }
    JsonObject answer = new JsonObject();
    answer.put("errors", errors);
    return answer;
  }

  /** Compiles one source that is no suite, and adds {@code "classes"}, their bytes by name. */
  public JsonObject build(JsonObject request) {
    JsonObject answer = compile(request, false);
    Suite compiled = suites.remove(request.getArray("sources").getObject(0).getString("class"));
    JsonObject classes = new JsonObject();
    if (compiled != null) {
      compiled.classes.forEach(
          (name, bytes) -> classes.put(name, Base64.getEncoder().encodeToString(bytes)));
    }
    answer.put("classes", classes);
    return answer;
  }

  /**
   * Runs {@code {"classes", "mode", "order", "only", "hooks"}} and answers {@code {"passed",
   * "failures": [{"class", "method", "line", "message", "refused"}]}}.
   *
   * <p>Mode {@code together} uses one fresh class loader, and {@code alone} one for each test. With
   * {@code "reads_only"}, tests that would each wait for a slow initialiser share one. Order 0 is
   * that of the source, 1 its reverse, and any other the seed of a shuffle. Null is the framework's
   * own order: by the names in TestNG, and by their hash codes in JUnit. Tests are named as {@code
   * a.FooTest#name}, and marked in {@link Progress} by their place among the sorted names of all
   * the tests of these classes, those that do not run included.
   */
  public JsonObject run(JsonObject request, BiFunction<String, byte[], byte[]> transform) {
    return run(request, classPath, transform);
  }

  /** The same, on other classes than those that the suites were compiled against. */
  public JsonObject run(
      JsonObject request, ClassPath subject, BiFunction<String, byte[], byte[]> transform) {
    return run(request, subject, transform, test -> {});
  }

  /** The same, telling {@code afterTest} the name of each test that has finished. */
  public JsonObject run(
      JsonObject request,
      ClassPath subject,
      BiFunction<String, byte[], byte[]> transform,
      Consumer<String> afterTest) {
    List<Suite> chosen = new ArrayList<>();
    Set<String> names = new TreeSet<>();
    Set<String> packages = new HashSet<>();
    for (Object name : request.getArray("classes")) {
      Suite suite = suites.get(name);
      if (suite == null) {
        throw new IllegalArgumentException(name + " has not been compiled");
      }
      chosen.add(suite);
      packages.add(suite.name.substring(0, Math.max(suite.name.lastIndexOf('.'), 0)));
      for (String test : suite.tests) {
        names.add(suite.nameOf(test));
      }
    }
    Verdicts verdicts = new Verdicts(new ArrayList<>(names), afterTest);

    if (request.getArray("only") != null) {
      names.retainAll(new HashSet<>(request.getArray("only")));
    }

    boolean alone = "alone".equals(request.getString("mode"));
    int order = request.getInt("order");
    boolean isDefault = request.has("order") && request.isNull("order");
    Progress.at(-1, 0);
    ToolkitLoader libraries = toolkitFor(chosen);
    // Only suites that send requests take the web stack from its own loader. Another suite might
    // mix the stack's classes with its own copy of a library that they use.
    Map<Boolean, SuiteLoader> loaders = new HashMap<>();
    for (Suite suite : inOrder(chosen, order)) {
      SuiteLoader shared =
          loaders.computeIfAbsent(
              !subject.isModular() && suite.uses(MOCK_MVC),
              sendsRequests -> {
                Origins origins = new Origins(subject, packages);
                if (sendsRequests) {
                  origins.shareWeb();
                }
                Hooking hooking =
                    new Hooking(
                        request.getString("hooks", "none"),
                        request.getInt("steps", Integer.MAX_VALUE),
                        instrumenter,
                        origins,
                        transform);
                return new SuiteLoader(subject, junit, libraries, hooking, chosen);
              });
      List<String> tests = inOrder(suite.tests, order);
      if (isDefault) {
        tests.sort(
            suite.usesTestNg
                ? Comparator.naturalOrder()
                : Comparator.comparingInt(String::hashCode));
      }
      tests.removeIf(test -> !names.contains(suite.nameOf(test)) || suite.disabled.contains(test));
      // Mockito generates its classes anew for each loader, which would take seconds a test.
      if (alone && !suite.uses("org/mockito/")) {
        while (!tests.isEmpty()) {
          String test = tests.remove(0);
          boolean isPlain = suite.plain.contains(test);
          List<Suite> own = Collections.singletonList(isPlain ? suite : suite.withOnly(test));
          SuiteLoader fresh = new SuiteLoader(subject, junit, libraries, shared.hooking, own);
          Trial trial = new Trial(suite, Collections.singletonList(test), fresh, verdicts);
          if (isPlain) {
            trial.runPlain();
          } else {
            trial.run(junit);
          }
          // Tests that write no static state leave the classes as fresh as they find them.
          if (request.getBoolean("reads_only") && fresh.hasSlowInitialiser()) {
            break;
          }
        }
      }
      if (!tests.isEmpty()) {
        new Trial(suite, tests, shared, verdicts).run(junit);
      }
    }
    return verdicts.toJson();
  }

  /** Null where no suite needs it, since the subject may itself be one of those libraries. */
  private ToolkitLoader toolkitFor(List<Suite> chosen) {
    if (chosen.stream().anyMatch(suite -> suite.uses("org/mockito/"))) {
      toolkit.startMockito();
      return toolkit;
    }
    return chosen.stream().anyMatch(suite -> suite.uses("org/assertj/")) ? toolkit : null;
  }

  private static <T> List<T> inOrder(List<T> declared, int order) {
    List<T> ordered = new ArrayList<>(declared);
    if (order == 1) {
      Collections.reverse(ordered);
    } else if (order != 0) {
      // Neighbouring seeds give Random nearly the same first number, so spread them.
      Collections.shuffle(ordered, new Random(order * 0x9E3779B97F4A7C15L));
    }
    return ordered;
  }
}
