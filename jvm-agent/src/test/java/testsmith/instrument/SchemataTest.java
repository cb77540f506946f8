package testsmith.instrument;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import testsmith.instrument.Site.Operator;
import testsmith.runtime.Edges;
import testsmith.runtime.Mutation;

class SchemataTest {
  @TempDir Path folder;

  @AfterEach
  void switchOff() {
    Mutation.activate(Edges.NONE);
    Edges.watchNothing(Edges.LIMIT);
  }

  /** What {@code String m(String s)} gives with no mutant, and then with each of an operator's. */
  private String results(Operator operator, String members, String body, String input)
      throws Exception {
    Site[] sites = Methods.sites(folder, members + " static String m(String s) { " + body + " }");
    List<Integer> mutants = new ArrayList<>(Collections.singleton(Edges.NONE));
    for (Site site : sites) {
      for (int i = 0; site != null && i < site.operators.size(); i++) {
        Edges.watch(site.firstMutant + i);
        if (site.operators.get(i) == operator) {
          mutants.add(site.firstMutant + i);
        }
      }
    }
    Path file = folder.resolve("Sample.class");
    String key = "m(Ljava/lang/String;)Ljava/lang/String;";
    Files.write(
        file, Schemata.compile(Files.readAllBytes(file), Collections.singletonMap(key, sites), 0));
    URL[] path = {folder.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(path, getClass().getClassLoader())) {
      Method method = loader.loadClass("Sample").getDeclaredMethod("m", String.class);
      method.setAccessible(true);
      List<String> results = new ArrayList<>();
      for (int mutant : mutants) {
        Mutation.activate(mutant);
        results.add((String) method.invoke(null, input));
      }
      return String.join("|", results);
    }
  }

  @Test
  void aRemovedConditionAlwaysGoesOneWay() throws Exception {
    String body = "return s.isEmpty() ? \"yes\" : \"no\";";
    assertEquals("yes|no|yes", results(Operator.REMOVED_CONDITION, "", body, ""));
  }

  @Test
  void eachCaseOfASharedBranchIsRemovedAlone() throws Exception {
    String body = "switch (s.length()) { case 1: case 2: return \"few\"; default: return \"\"; }";
    assertEquals("few|few|", results(Operator.REMOVED_CONDITION, "", body, "ab"));
  }

  @Test
  void andBecomesOrAndOrBecomesAnd() throws Exception {
    String and = "return s.contains(\"a\") && s.contains(\"b\") ? \"yes\" : \"no\";";
    String or = and.replace("&&", "||");
    for (String one : Arrays.asList("a", "b")) {
      assertEquals("no|yes", results(Operator.LOGICAL, "", and, one));
      assertEquals("yes|no", results(Operator.LOGICAL, "", or, one));
    }
    assertEquals("yes|yes", results(Operator.LOGICAL, "", and, "ab"));
    assertEquals("no|no", results(Operator.LOGICAL, "", and, ""));
  }

  @Test
  void anOperandStandsForARemovedCall() throws Exception {
    assertEquals("a| a ", results(Operator.REMOVED_CALL, "", "return s.trim();", " a "));
    assertEquals("b|ab", results(Operator.REMOVED_CALL, "", "return s.substring(1);", "ab"));
    String pad = "static String pad(long width, String s, int side) { return s + width; }";
    assertEquals("a2|a", results(Operator.REMOVED_CALL, pad, "return pad(2, s, 0);", "a"));
  }

  @Test
  void aRemovedAssignmentLeavesTheEarlierValue() throws Exception {
    String body =
        "Sample o = new Sample(); double[] d = new double[1]; o.f = 1; d[0] = 2; s = \"b\";"
            + " return s + o.f + d[0];";
    assertEquals(
        "b12.0|b02.0|b10.0|a12.0", results(Operator.REMOVED_ASSIGNMENT, "long f;", body, "a"));
  }

  @Test
  void aCompoundAssignmentForgetsTheEarlierValue() throws Exception {
    String body = "long sum = 5; sum += s.length(); return \"\" + sum;";
    assertEquals("6|1", results(Operator.COMPOUND_ASSIGNMENT, "", body, "a"));
  }

  @Test
  void aSubstituteTakesThePlaceOfAVariableAConstantAStringOrAMethod() throws Exception {
    assertEquals("a|b", results(Operator.VARIABLE, "", "String t = \"b\"; return s;", "a"));
    assertEquals(
        "UP|DOWN",
        results(Operator.NAMED_CONSTANT, "enum Way { UP, DOWN }", "return Way.UP.name();", ""));
    assertEquals("ab|a", results(Operator.STRING, "", "return s.concat(\"b\");", "a"));
    assertEquals("AB|ab", results(Operator.SIBLING_METHOD, "", "return s.toUpperCase();", "aB"));
  }
}
