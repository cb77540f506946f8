package testsmith.instrument;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.runtime.Writes;

class IdiomsTest {
  private static final String FIELDS =
      "static int n; static Object o; static Map<String, String> map; ";

  @TempDir Path folder;

  /** Follows a method up to its first write to a static field or to the map. */
  private Idioms beforeWrite(boolean isProjects, String source) throws IOException {
    MethodNode method = Methods.compile(folder, FIELDS + source);
    Idioms idioms = new Idioms(null, isProjects, method.access, method.name, method.desc);
    for (AbstractInsnNode node : method.instructions) {
      boolean isPut = node instanceof MethodInsnNode && ((MethodInsnNode) node).name.equals("put");
      if (isPut || node.getOpcode() == Opcodes.PUTSTATIC) {
        return idioms;
      }
      node.accept(idioms);
    }
    throw new AssertionError("no write in " + source);
  }

  @Test
  void anIncrementCountsButADecrementSets() throws IOException {
    assertEquals(
        Writes.COUNTS, beforeWrite(true, "int m() { return ++n; }").wayOfAssigning("n", true));
    assertEquals(Writes.SETS, beforeWrite(true, "void m() { n--; }").wayOfAssigning("n", true));
  }

  @Test
  void aLazySingletonIsFilledButAParameterIsSetEvenAfterARead() throws IOException {
    String lazy = "Object m() { if (o == null) o = new Object(); return o; }";
    String setter = "void m(Object a) { if (o == null) o = Objects.requireNonNull(a); }";

    assertEquals(Writes.FILLS, beforeWrite(true, lazy).wayOfAssigning("o", true));
    assertEquals(Writes.SETS, beforeWrite(true, setter).wayOfAssigning("o", true));
  }

  @Test
  void aLibrarySetsStateOnlyInAPublicSetter() throws IOException {
    String setter = "void m(int a) { n = a; }";

    assertEquals(Writes.SETS, beforeWrite(false, "public " + setter).wayOfAssigning("n", true));
    assertEquals(Writes.COUNTS, beforeWrite(false, setter).wayOfAssigning("n", true));
  }

  @Test
  void aRegistryStoresButACacheDoesNot() throws IOException {
    String registry = "void m(String a) { map.put(a, a); }";
    String cache = "String m(String a) { if (!map.containsKey(a)) map.put(a, a); return a; }";

    assertTrue(beforeWrite(true, registry).isStore("java/util/Map", "put"));
    assertFalse(beforeWrite(true, cache).isStore("java/util/Map", "put"));
  }
}
