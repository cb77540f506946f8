package testsmith.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** One compiled test class, with its nested classes. */
final class Suite {
  private static final String JUPITER_TEST = "Lorg/junit/jupiter/api/Test;";
  private static final String VINTAGE_TEST = "Lorg/junit/Test;";
  private static final String RUN_WITH = "Lorg/junit/runner/RunWith;";
  private static final String GUARDED_RUNNER = "testsmith/check/junit/GuardedRunner";

  final String name;
  final Map<String, byte[]> classes;
  final boolean usesJUnit4;

  /** The names of the test methods, in the order of the source, which reflection does not give. */
  final List<String> tests = new ArrayList<>();

  final List<String> disabled = new ArrayList<>();

  Suite(String name, Map<String, byte[]> compiled) {
    if (!compiled.containsKey(name)) {
      throw new IllegalArgumentException("the source of " + name + " does not declare that class");
    }
    this.name = name;
    classes = new HashMap<>(compiled);
    ClassNode type = new ClassNode();
    new ClassReader(compiled.get(name)).accept(type, 0);
    boolean vintage = false;
    for (MethodNode method : type.methods) {
      vintage |= has(method, VINTAGE_TEST);
      if (has(method, VINTAGE_TEST) || has(method, JUPITER_TEST)) {
        tests.add(method.name);
      }
      if (has(method, "Lorg/junit/jupiter/api/Disabled;") || has(method, "Lorg/junit/Ignore;")) {
        disabled.add(method.name);
      }
    }
    usesJUnit4 = vintage;
    if (usesJUnit4) {
      classes.put(name, withGuardedRunner(type));
    }
  }

  String nameOf(String test) {
    return name + "#" + test;
  }

  private static boolean has(MethodNode method, String annotation) {
    return method.visibleAnnotations != null
        && method.visibleAnnotations.stream().anyMatch(found -> found.desc.equals(annotation));
  }

  /** JUnit 4 has no way to add an extension from outside the class. */
  private static byte[] withGuardedRunner(ClassNode type) {
    if (type.visibleAnnotations != null) {
      type.visibleAnnotations.removeIf(annotation -> annotation.desc.equals(RUN_WITH));
    }
    AnnotationNode runWith = (AnnotationNode) type.visitAnnotation(RUN_WITH, true);
    runWith.visit("value", Type.getObjectType(GUARDED_RUNNER));
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }
}
