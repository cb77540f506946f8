package testsmith.instrument;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;
import testsmith.load.ClassPath;
import testsmith.load.Samples;

/** Gives tests the bytecode that javac really makes of a piece of source. */
final class Methods {
  private Methods() {}

  /** Compiles the members of a class, and returns its method {@code m}. */
  static MethodNode compile(Path folder, String members) throws IOException {
    Samples.compile(folder, "Sample", "import java.util.*; class Sample { " + members + " }");
    ClassNode type = new ClassNode();
    new ClassReader(Files.readAllBytes(folder.resolve("Sample.class"))).accept(type, 0);
    return type.methods.stream().filter(method -> method.name.equals("m")).findFirst().get();
  }

  /**
   * Compiles the members of a class, and gives the site of each instruction of {@code m}, or null.
   */
  static Site[] sites(Path folder, String members) throws IOException {
    MethodNode method = compile(folder, members);
    ClassFiles classFiles =
        new ClassFiles(new ClassPath(Collections.singletonList(folder.toString())));
    Plan plan =
        new Plan(
            classFiles,
            Collections.singletonList("Sample"),
            Plan.Measure.MUTANTS,
            application(folder, classFiles));
    return plan.mutants.sitesOf("Sample").get(method.name + method.desc);
  }

  private static Application application(Path folder, ClassFiles classFiles) {
    JsonObject noRules =
        new JsonObject() {
          @Override
          public JsonArray getArray(String key) {
            return new JsonArray();
          }
        };
    ClassPath classPath = new ClassPath(Collections.singletonList(folder.toString()));
    return new Application(classPath, classFiles, "Sample", noRules);
  }
}
