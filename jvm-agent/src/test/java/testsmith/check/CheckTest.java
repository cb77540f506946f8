package testsmith.check;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.File;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.platform.console.ConsoleLauncher;
import testsmith.load.ClassPath;
import testsmith.load.Progress;
import testsmith.load.Samples;

class CheckTest {
  /** It reaches Guard by reflection, since only a worker has Guard on the boot class path. */
  private static final String SUBJECT =
      "package a; class Subject {"
          + " static String log = \"\";"
          + " static void visit(String name) { throw new IllegalStateException(log += name); }"
          + " static void misbehave() { try {"
          + "   ClassLoader.getSystemClassLoader().loadClass(\"testsmith.runtime.Guard\")"
          + "     .getMethod(\"refuse\", String.class).invoke(null, \"mischief\");"
          + " } catch (Exception swallowed) {} } }";

  @TempDir static Path classes;
  private static Check check;

  enum Flavour {
    JUPITER(
        "org.junit.jupiter.api",
        "Assertions",
        "@org.junit.jupiter.api.io.TempDir java.io.File folder;",
        "folder"),
    VINTAGE(
        "org.junit",
        "Assert",
        "@Rule public org.junit.rules.TemporaryFolder folder = new"
            + " org.junit.rules.TemporaryFolder();",
        "folder.getRoot()");

    final String imports;
    final String folderField;
    final String folder;

    Flavour(String api, String assertions, String folderField, String folder) {
      imports = "import " + api + ".*; import static " + api + "." + assertions + ".*;";
      this.folderField = folderField;
      this.folder = folder;
    }

    /** A test class whose members are on lines 2, 3 and so on. */
    JsonObject source(String name, String... members) {
      String text =
          "package a; "
              + imports
              + " public class "
              + name
              + " {\n"
              + String.join("\n", members)
              + "\n}";
      return JsonObject.builder().value("class", "a." + name).value("text", text).done();
    }
  }

  @BeforeAll
  static void start() throws Exception {
    Samples.compile(classes, "Subject", SUBJECT);
    URL junit = ConsoleLauncher.class.getProtectionDomain().getCodeSource().getLocation();
    check =
        new Check(
            new ClassPath(singletonList(classes.toString())),
            new File(junit.toURI()).getPath(),
            null,
            new JsonObject());
    check.warmUp();
  }

  @Test
  void everyErrorIsReportedAndSoundSourcesAreKept() {
    JsonArray errors =
        compile(
            ClassPath.RUNNING_RELEASE,
            Flavour.JUPITER.source(
                "Types", test("a", "int x = \"\";"), test("b", "Subject.absent();")),
            Flavour.JUPITER.source("Flow", test("a", "throw new Exception();")),
            Flavour.JUPITER.source("Sound", test("a", "")));

    assertEquals(asList("a.Types", "a.Types", "a.Flow"), column(errors, "class"));
    assertEquals(asList(2, 3, 2), column(errors, "line"));
    assertEquals(1, run(request("together", 0, "a.Sound")).getInt("passed"));
    assertThrows(IllegalArgumentException.class, () -> run(request("together", 0, "a.Flow")));
  }

  @Test
  void moreThanAHundredErrorsAreReported() {
    String[] tests = new String[150];
    for (int i = 0; i < tests.length; i++) {
      tests[i] = test("t" + i, "absent();");
    }

    assertEquals(
        150, compile(ClassPath.RUNNING_RELEASE, Flavour.JUPITER.source("Many", tests)).size());
  }

  @Test
  void theReleaseLimitsTheLibrary() {
    assumeTrue(ClassPath.RUNNING_RELEASE >= 11);
    JsonObject source = Flavour.JUPITER.source("Modern", test("a", "\"\".isBlank();"));

    assertEquals(1, compile(8, source).size());
    assertEquals(0, compile(11, source).size());
  }

  @ParameterizedTest
  @EnumSource
  void testsRunInTheOrderAskedFor(Flavour flavour) {
    keep(flavour.source("Order", visit("d"), visit("a"), visit("e"), visit("c"), visit("b")));

    assertEquals("daecb", lastLog(request("together", 0, "a.Order")));
    assertEquals("bcead", lastLog(request("together", 1, "a.Order")));
    String shuffled = lastLog(request("together", 2, "a.Order"));
    assertEquals(shuffled, lastLog(request("together", 2, "a.Order")));
    assertNotEquals(shuffled, lastLog(request("together", 3, "a.Order")));
  }

  @ParameterizedTest
  @EnumSource
  void classesShareStaticStateTogetherButNotAlone(Flavour flavour) {
    keep(flavour.source("First", visit("a"), visit("b")), flavour.source("Second", visit("c")));

    assertEquals("abc", lastLog(request("together", 0, "a.First", "a.Second")));
    assertEquals("a", lastLog(request("alone", 1, "a.First", "a.Second")));
  }

  @ParameterizedTest
  @EnumSource
  void aTestThatIsCalledAloneFailsAsItDoesUnderJUnit(Flavour flavour) {
    keep(
        flavour.source(
            "Plain",
            test("wrong", "assertEquals(1, 2);"),
            test("refused", "Subject.misbehave();"),
            test("passes", "")),
        flavour.source("Made", "{ Subject.misbehave(); }", test("a", "")));

    JsonObject alone = run(request("alone", 0, "a.Plain", "a.Made"));

    assertEquals(3, alone.getArray("failures").size());
    assertEquals(run(request("together", 0, "a.Plain", "a.Made")), alone);
  }

  @ParameterizedTest
  @EnumSource
  void aTestThatRunsAloneStillGetsItsSetUp(Flavour flavour) {
    String before = flavour == Flavour.JUPITER ? "@BeforeEach" : "@Before";
    keep(
        flavour.source(
            "Prepared",
            "int x; " + before + " public void setUp() { x = 1; }",
            test("a", "assertEquals(1, x);")));

    assertEquals(1, run(request("alone", 0, "a.Prepared")).getInt("passed"));
  }

  @ParameterizedTest
  @EnumSource
  void onlyChoosesTheTests(Flavour flavour) {
    keep(flavour.source("Some", visit("a"), visit("b"), visit("c")));
    JsonObject request = request("together", 0, "a.Some");

    request.put("only", JsonArray.from("a.Some#b", "a.Some#c"));
    assertEquals("bc", lastLog(request));
  }

  @ParameterizedTest
  @EnumSource
  void aFailureHasItsLineInTheTestOrItsLambda(Flavour flavour) {
    keep(
        flavour.source(
            "Lines",
            test("direct", "assertEquals(1, 2);"),
            test("lambda", "Runnable r = () -> Subject.visit(\"\");\n r.run();"),
            test("memory", "throw new OutOfMemoryError();"),
            test("passes", "")));

    JsonObject result = run(request("together", 0, "a.Lines"));

    JsonArray failures = result.getArray("failures");
    assertEquals(1, result.getInt("passed"));
    assertEquals(asList("direct", "lambda", "memory"), column(failures, "method"));
    assertEquals(asList(2, 3, 5), column(failures, "line"));
    assertTrue(failures.getObject(0).getString("message").contains("<1> but was"));
    assertNull(failures.getObject(0).get("refused"));
  }

  @ParameterizedTest
  @EnumSource
  void aSwallowedRefusalFailsTheTest(Flavour flavour) {
    keep(
        flavour.source("Body", test("bad", "Subject.misbehave();"), test("good", "")),
        flavour.source("Constructor", "{ Subject.misbehave(); }", test("a", "")),
        flavour.source("Initialiser", "static { Subject.misbehave(); }", test("a", "")));

    JsonObject result = run(request("together", 0, "a.Body", "a.Constructor", "a.Initialiser"));

    assertEquals(1, result.getInt("passed"));
    assertEquals(
        asList("mischief", "mischief", "mischief"), column(result.getArray("failures"), "refused"));
  }

  @ParameterizedTest
  @EnumSource
  void aTestThatJUnitCannotRunIsAFailure(Flavour flavour) {
    keep(
        flavour.source("Broken", "static { Subject.visit(\"\"); }", test("a", ""), test("b", "")),
        flavour.source("Hidden", "@Test private void a() {}"));

    JsonObject result = run(request("together", 0, "a.Broken", "a.Hidden"));

    assertEquals(
        asList("a.Broken", "a.Broken", "a.Hidden"), column(result.getArray("failures"), "class"));
  }

  @ParameterizedTest
  @EnumSource
  void aTestHasItsTemporaryFolderAndItsOwnContextLoader(Flavour flavour) {
    keep(
        flavour.source(
            "Surroundings",
            flavour.folderField,
            test("folder", "assertTrue(" + flavour.folder + ".isDirectory());"),
            test(
                "loader",
                "assertSame(Subject.class.getClassLoader(),"
                    + " Thread.currentThread().getContextClassLoader());")));

    JsonObject result = run(request("alone", 0, "a.Surroundings"));

    assertEquals(emptyList(), result.getArray("failures"));
    assertEquals(2, result.getInt("passed"));
  }

  @ParameterizedTest
  @EnumSource
  void theRunningTestIsMarkedByItsPlaceAmongAllTheSortedNames(Flavour flavour) {
    keep(flavour.source("Marked", visit("c"), visit("a"), visit("b")));
    ByteBuffer marker = ByteBuffer.allocate(12).order(ByteOrder.nativeOrder());
    Progress.attach(marker);
    JsonObject request = request("alone", 0, "a.Marked");
    request.put("only", JsonArray.from("a.Marked#b", "a.Marked#c"));
    List<Integer> marked = new ArrayList<>();

    check.run(
        request,
        (name, bytes) -> {
          marked.add(marker.getInt(4));
          return bytes;
        });

    assertEquals(asList(2, 1), marked);
    assertEquals(-1, marker.getInt(4));
  }

  private static String test(String name, String body) {
    return "@Test public void " + name + "() { " + body + " }";
  }

  /** A test that fails with the names of all the tests that its loader has seen. */
  private static String visit(String name) {
    return test(name, "Subject.visit(\"" + name + "\");");
  }

  private static String lastLog(JsonObject request) {
    JsonArray failures = run(request).getArray("failures");
    String message = failures.getObject(failures.size() - 1).getString("message");
    return message.substring(message.lastIndexOf(' ') + 1);
  }

  private static void keep(JsonObject... sources) {
    assertEquals(emptyList(), compile(ClassPath.RUNNING_RELEASE, sources));
  }

  private static JsonArray compile(int release, JsonObject... sources) {
    JsonObject request =
        JsonObject.builder()
            .value("release", release)
            .value("sources", new JsonArray(asList(sources)))
            .done();
    return check.compile(request).getArray("errors");
  }

  private static JsonObject request(String mode, int order, String... names) {
    return JsonObject.builder()
        .value("mode", mode)
        .value("order", order)
        .value("classes", new JsonArray(asList(names)))
        .done();
  }

  private static JsonObject run(JsonObject request) {
    return check.run(request, (name, bytes) -> bytes);
  }

  private static List<Object> column(JsonArray rows, String key) {
    return rows.stream().map(row -> ((JsonObject) row).get(key)).collect(toList());
  }
}
