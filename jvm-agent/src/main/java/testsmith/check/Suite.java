package testsmith.check;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.MethodNode;

/** One compiled test class, with its nested classes. */
final class Suite {
  private static final String[] JUPITER_TESTS = {
    "Lorg/junit/jupiter/api/Test;",
    "Lorg/junit/jupiter/api/RepeatedTest;",
    "Lorg/junit/jupiter/params/ParameterizedTest;"
  };
  private static final String NESTED = "Lorg/junit/jupiter/api/Nested;";
  private static final String VINTAGE_TEST = "Lorg/junit/Test;";
  private static final String TESTNG = "Lorg/testng/annotations/";
  private static final String TESTNG_TEST = TESTNG + "Test;";
  private static final String RUN_WITH = "Lorg/junit/runner/RunWith;";
  private static final String GUARDED_RUNNER = "testsmith/check/junit/GuardedRunner";
  private static final String LAMBDA = "lambda$";

  final String name;
  final Map<String, byte[]> classes;
  final boolean usesJUnit4;
  final boolean usesTestNg;

  /**
   * The names of the test methods, in the order of the source, which reflection does not give. Each
   * {@code @Nested} class follows, as one test.
   */
  final List<String> tests = new ArrayList<>();

  final List<String> disabled = new ArrayList<>();

  /** The tests for which JUnit would do no more than make an instance and call the method. */
  final Set<String> plain = new HashSet<>();

  Suite(String name, Map<String, byte[]> compiled) {
    this.name = name;
    classes = new HashMap<>(compiled);
    ClassNode type = new ClassNode();
    new ClassReader(compiled.get(name)).accept(type, 0);
    boolean vintage = false;
    boolean testNg = false;
    for (MethodNode method : type.methods) {
      List<AnnotationNode> annotations = method.visibleAnnotations;
      vintage |= has(annotations, VINTAGE_TEST);
      boolean isTestNg = has(annotations, TESTNG_TEST) || isTestByClass(type, method);
      testNg |= isTestNg;
      if (isTestNg || has(annotations, VINTAGE_TEST) || has(annotations, JUPITER_TESTS)) {
        addTest(method.name, annotations);
      }
    }
    for (InnerClassNode inner : type.innerClasses) {
      if (type.name.equals(inner.outerName)) {
        ClassNode nested = new ClassNode();
        new ClassReader(compiled.get(inner.name.replace('/', '.'))).accept(nested, 0);
        if (has(nested.visibleAnnotations, NESTED)) {
          addTest(inner.innerName, nested.visibleAnnotations);
        }
      }
    }
    if (hasNoLifecycle(type)) {
      type.methods.stream().filter(Suite::isPlainTest).forEach(method -> plain.add(method.name));
    }
    usesTestNg = testNg;
    usesJUnit4 = vintage;
    if (usesJUnit4) {
      classes.put(name, withGuardedRunner(type));
    }
  }

  /** The same class with one test. JUnit inspects every method at each launch, which adds up. */
  Suite withOnly(String test) {
    ClassReader reader = new ClassReader(classes.get(name));
    ClassWriter writer = new ClassWriter(reader, 0);
    Set<String> others = new HashSet<>(tests);
    others.remove(test);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String descriptor, String signature, String[] thrown) {
            int end = method.lastIndexOf('$');
            boolean isLambda = method.startsWith(LAMBDA) && end > LAMBDA.length();
            return others.contains(isLambda ? method.substring(LAMBDA.length(), end) : method)
                ? null
                : super.visitMethod(access, method, descriptor, signature, thrown);
          }
        },
        0);
    Map<String, byte[]> fewer = new HashMap<>(classes);
    fewer.put(name, writer.toByteArray());
    return new Suite(name, fewer);
  }

  /** Whether its code names a class of the package with this internal name. */
  boolean uses(String inPackage) {
    return !name.startsWith(inPackage.replace('/', '.'))
        && classes.values().stream()
            .anyMatch(bytes -> new String(bytes, StandardCharsets.ISO_8859_1).contains(inPackage));
  }

  String nameOf(String test) {
    return name + "#" + test;
  }

  /** Whether JUnit finds nothing in a class but its tests. */
  private boolean hasNoLifecycle(ClassNode type) {
    return type.superName.equals("java/lang/Object")
        && type.interfaces.isEmpty()
        && type.visibleAnnotations == null
        && type.fields.stream().allMatch(field -> field.visibleAnnotations == null)
        && type.methods.stream()
            .allMatch(
                method ->
                    method.name.equals("<init>")
                        ? method.desc.equals("()V")
                        : method.visibleAnnotations == null || tests.contains(method.name));
  }

  private static boolean isPlainTest(MethodNode method) {
    List<AnnotationNode> annotations = method.visibleAnnotations;
    return has(annotations, JUPITER_TESTS[0], VINTAGE_TEST)
        && annotations.size() == 1
        && annotations.get(0).values == null
        && method.desc.equals("()V")
        && (method.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC)) == 0;
  }

  private void addTest(String test, List<AnnotationNode> annotations) {
    tests.add(test);
    if (has(
            annotations,
            "Lorg/junit/jupiter/api/Disabled;",
            "Lorg/junit/Ignore;",
            TESTNG + "Ignore;")
        || (annotations != null && annotations.stream().anyMatch(Suite::disablesTestNgTest))) {
      disabled.add(test);
    }
  }

  /** TestNG's {@code @Test} on a class makes tests of its public methods. */
  private static boolean isTestByClass(ClassNode type, MethodNode method) {
    List<AnnotationNode> own = method.visibleAnnotations;
    return has(type.visibleAnnotations, TESTNG_TEST)
        && (method.access & Opcodes.ACC_PUBLIC) != 0
        && method.desc.endsWith(")V")
        && !method.name.equals("<init>")
        && (own == null || own.stream().noneMatch(it -> it.desc.matches(".*/(Before|After)\\w*;")));
  }

  private static boolean disablesTestNgTest(AnnotationNode annotation) {
    return annotation.desc.equals(TESTNG_TEST)
        && annotation.values != null
        && Collections.indexOfSubList(annotation.values, Arrays.asList("enabled", false)) >= 0;
  }

  private static boolean has(List<AnnotationNode> annotations, String... wanted) {
    return annotations != null
        && annotations.stream().anyMatch(found -> Arrays.asList(wanted).contains(found.desc));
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
