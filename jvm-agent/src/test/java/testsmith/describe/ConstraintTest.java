package testsmith.describe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

class ConstraintTest {
  private static final String TEXT = "Ljava/lang/String;";

  private static AnnotationNode annotation(String name, Object... values) {
    String family =
        name.matches("Column|GeneratedValue") ? "persistence" : "validation/constraints";
    AnnotationNode annotation = new AnnotationNode("Ljakarta/" + family + "/" + name + ";");
    annotation.values = Arrays.asList(values);
    return annotation;
  }

  private static List<Constraint> constraints(String descriptor, AnnotationNode... annotations) {
    FieldNode field = new FieldNode(0, "code", descriptor, null, null);
    field.visibleAnnotations = Arrays.asList(annotations);
    ClassNode owner = new ClassNode();
    owner.fields.add(field);
    return Constraint.allOf(owner);
  }

  private static String example(String descriptor, AnnotationNode... annotations) {
    return constraints(descriptor, annotations).get(0).example();
  }

  @Test
  void anExampleSatisfiesAllTheAnnotationsOfItsField() {
    assertEquals("code", example(TEXT, annotation("NotBlank")));
    assertEquals("code@example.com", example(TEXT, annotation("Email")));
    assertEquals("codeco", example(TEXT, annotation("Size", "min", 6)));
    assertEquals("12345", example(TEXT, annotation("Pattern", "regexp", "\\d{5}")));
    assertEquals("18", example("I", annotation("Min", "value", 18L)));
    assertEquals("-1", example("I", annotation("Negative")));
  }

  @Test
  void onlyAFieldThatIsInvalidByDefaultNeedsAValue() {
    assertTrue(constraints(TEXT, annotation("Column", "nullable", false)).get(0).needsValue());
    assertTrue(constraints("I", annotation("Positive")).get(0).needsValue());
    assertFalse(constraints(TEXT, annotation("Size", "max", 3)).get(0).needsValue());
  }

  @Test
  void aGeneratedFieldIsLeftToTheDatabase() {
    assertTrue(constraints(TEXT, annotation("NotNull"), annotation("GeneratedValue")).isEmpty());
  }
}
