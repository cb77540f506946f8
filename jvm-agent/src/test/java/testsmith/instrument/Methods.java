package testsmith.instrument;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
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
}
