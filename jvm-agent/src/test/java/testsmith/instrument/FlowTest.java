package testsmith.instrument;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

class FlowTest {
  @TempDir Path folder;

  /** For each line with a call, the lines of the decisions that control whether it runs. */
  private String controllers(String... lines) throws IOException {
    String members = "void f() {} void m(int a, int b) { " + String.join("\n", lines) + " }";
    Flow flow = new Flow(Methods.compile(folder, members).instructions);
    Map<Integer, Set<Integer>> byLine = new TreeMap<>();
    for (AbstractInsnNode node : flow.instructions) {
      if (node instanceof MethodInsnNode) {
        Set<Integer> deciding = byLine.computeIfAbsent(flow.line(node), line -> new TreeSet<>());
        flow.controllers().get(flow.index(node)).forEach(it -> deciding.add(flow.line(it.from)));
      }
    }
    return byLine.toString();
  }

  @Test
  void aCallDependsOnTheNearestDecisionAndOnNoneOnceThePathsJoin() throws IOException {
    assertEquals("{3=[2], 4=[]}", controllers("if (a > 0)", "if (b > 0)", "f();", "f();"));
  }

  @Test
  void anEarlyReturnControlsAllThatFollows() throws IOException {
    assertEquals("{2=[1], 3=[1]}", controllers("if (a > 0) return;", "f();", "f();"));
  }

  @Test
  void aLoopControlsItsBodyAlone() throws IOException {
    assertEquals("{2=[1], 3=[]}", controllers("while (a++ < b)", "f();", "f();"));
  }

  @Test
  void casesThatShareABodyAreOneExitOfASwitch() throws IOException {
    String members =
        "int m(int a) { switch (a) { case 1: case 2: return 5; case 3: return 6; } return 0; }";
    Flow flow = new Flow(Methods.compile(folder, members).instructions);
    AbstractInsnNode decision = flow.instructions.stream().filter(Flow::isSwitch).findFirst().get();

    assertEquals(3, flow.exits(decision).size());
  }
}
