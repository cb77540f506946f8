package testsmith.instrument;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;

class OperatorsTest {
  @TempDir Path folder;

  private String mutants(String members) throws IOException {
    MethodNode method = Methods.compile(folder, members);
    Flow flow = new Flow(method.instructions);
    Operators operators = new Operators(flow, method.desc);
    List<String> descriptions = new ArrayList<>();
    for (AbstractInsnNode node : flow.instructions) {
      descriptions.addAll(operators.of(node).descriptions);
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
}
