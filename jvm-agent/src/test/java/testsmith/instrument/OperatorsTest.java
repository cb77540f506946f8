package testsmith.instrument;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import testsmith.instrument.Site.Operator;

class OperatorsTest {
  @TempDir Path folder;

  /** Those of the operators that look at one instruction alone. */
  private String mutants(String members) throws IOException {
    return mutants(members, EnumSet.range(Operator.NEGATED_CONDITION, Operator.SWAPPED_ARGUMENTS));
  }

  private String mutants(Operator operator, String members) throws IOException {
    return mutants(members, EnumSet.of(operator));
  }

  private String mutants(String members, Set<Operator> wanted) throws IOException {
    List<String> descriptions = new ArrayList<>();
    for (Site site : Methods.sites(folder, members)) {
      for (int i = 0; site != null && i < site.operators.size(); i++) {
        if (wanted.contains(site.operators.get(i))) {
          descriptions.add(site.descriptions.get(i));
        }
      }
    }
    return String.join("; ", descriptions);
  }

  @Test
  void onlyAnOrderingHasABoundary() throws IOException {
    assertEquals("negated a condition", mutants("void m(int a) { if (a == 0) return; }"));
    assertEquals(
        "negated a condition; moved a condition's boundary",
        mutants("void m(int a) { if (a < 0) return; }"));
  }

  @Test
  void arithmeticOfEveryWidthGetsItsOpposite() throws IOException {
    assertEquals(
        "replaced * with /; replaced << with >>; replaced & with |; returned 0",
        mutants("long m(long a, int b) { return (a * a << b) & a; }"));
  }

  @Test
  void aReturnIsNotReplacedByWhatItAlreadyIs() throws IOException {
    assertEquals("returned false", mutants("boolean m() { return true; }"));
    assertEquals("", mutants("Object m() { return null; }"));
    assertEquals("", mutants("List<String> m() { return Collections.emptyList(); }"));
  }

  @Test
  void theCounterOfALoopIsNotReversed() throws IOException {
    assertEquals("reversed an increment", mutants("void m(int a) { a++; }"));
    assertEquals("negated a condition", mutants("void m(int a, int b) { while (a != b) a++; }"));
  }

  @Test
  void argumentsAreSwappedOnlyWhereThatCanMatter() throws IOException {
    assertEquals(
        "swapped the last two arguments of pow", mutants("void m(double a) { Math.pow(a, a); }"));
    assertEquals("", mutants("void m(double a) { Math.max(a, a); }"));
  }

  @Test
  void neitherACapacityNorAnExceptionsMessageIsMutated() throws IOException {
    assertEquals("replaced 7 with 8", mutants("int f; void m() { f = 7; }"));
    assertEquals("", mutants("Object f; void m() { f = new ArrayList<String>(7); }"));
    assertEquals("", mutants("void m(String a) { throw new Error(a.substring(2, 7)); }"));
  }

  @Test
  void aLoopKeepsItsOnlyCondition() throws IOException {
    assertEquals("", mutants(Operator.REMOVED_CONDITION, "void m(int a) { while (a > 0) a--; }"));
  }

  @Test
  void aChainOfConditionsIsDescribedByItsOwnOperator() throws IOException {
    assertEquals(
        "replaced || with &&; replaced || with &&",
        mutants(Operator.LOGICAL, "void m(int a) { if (a == 1 || a == 2 || a == 3) a++; }"));
    assertEquals(
        "", mutants(Operator.LOGICAL, "void m(int a) { if (a == 1) a++; if (a == 2) a++; }"));
  }

  @Test
  void anAssignmentIsRemovedOnlyWhereThereIsAnEarlierValue() throws IOException {
    assertEquals(
        "removed the assignment to a",
        mutants(
            Operator.REMOVED_ASSIGNMENT,
            "int[] m(int a) { int b = a; a = 2; return new int[] {a, b}; }"));
  }

  @Test
  void theSubstituteHasTheSameTypeAndTheClosestName() throws IOException {
    assertEquals(
        "replaced minWidth with maxWidth",
        mutants(
            Operator.VARIABLE,
            "int m(int minWidth, int depth, long width, int maxWidth) { return minWidth; }"));
    assertEquals(
        "called getTotalShare in place of getShare",
        mutants(
            Operator.SIBLING_METHOD,
            "int getShare() { return 1; } int getSize() { return 2; } int getTotalShare() { return"
                + " 3; } int m() { return getShare(); }"));
  }

  @Test
  void aPlainSetterGetsNoMutant() throws IOException {
    assertEquals("", mutants("int f; void m(int a) { f = a; }", EnumSet.allOf(Operator.class)));
  }
}
