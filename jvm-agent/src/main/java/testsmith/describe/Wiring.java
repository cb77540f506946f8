package testsmith.describe;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** What a container would do to a class: the members that it injects, and those that it calls. */
public final class Wiring {
  private static final String VALUE = "Lorg/springframework/beans/factory/annotation/Value;";
  private static final String PROPERTY = "Lorg/eclipse/microprofile/config/inject/ConfigProperty;";
  private static final Pattern INJECTS =
      Pattern.compile(
          "L(org/springframework/beans/factory/annotation/(Autowired|Value)"
              + "|(javax|jakarta)/(inject/Inject|annotation/Resource|ejb/EJB"
              + "|persistence/Persistence(Context|Unit))"
              + "|org/codehaus/plexus/component/annotations/Requirement"
              + "|com/google/inject/Inject|org/eclipse/microprofile/config/inject/ConfigProperty);");
  private static final Pattern INITIALISES =
      Pattern.compile("L(javax|jakarta)/annotation/PostConstruct;");
  private static final Pattern COMPONENT =
      Pattern.compile(
          "L(org/springframework/stereotype/\\w+"
              + "|(javax|jakarta)/(inject/(Named|Singleton)|ejb/(Stateless|Stateful|Singleton)"
              + "|enterprise/context/\\w+Scoped));");

  /** A placeholder with a default that needs no container to resolve. */
  private static final Pattern DEFAULTED = Pattern.compile("\\$\\{[^:{}]+:([^{}]*)\\}");

  /** {@code @RestControllerAdvice} is a component through two other annotations. */
  private static final int MAX_META_DEPTH = 3;

  private final JsonArray points = new JsonArray();
  private final JsonArray otherFields = new JsonArray();
  private boolean isManaged;

  private Wiring() {}

  /** Whether annotations say that a container manages the class. */
  public static boolean isAnnotated(ClassFiles classFiles, ClassNode node) {
    return read(classFiles, node).isManaged;
  }

  /**
   * Covers the superclasses too. Null for a class that is neither annotated nor shaped like a
   * service.
   */
  public static JsonObject of(ClassFiles classFiles, ClassNode node) {
    Wiring wiring = read(classFiles, node);
    Stereotypes stereotypes = new Stereotypes(classFiles);
    boolean isAnnotated = wiring.isManaged;
    if (isPlainType(node) || !(isAnnotated || stereotypes.isService(node))) {
      return null;
    }
    for (ClassNode level : classFiles.lineage(node)) {
      for (FieldNode field : Stereotypes.instanceFields(level)) {
        MethodNode setter = isAnnotated ? null : stereotypes.collaboratorSetter(level, field);
        if (setter != null) {
          wiring
              .point("setter", level, setter.name, setter.access, setter.desc)
              .put("signature", setter.signature);
        } else if (wiring.isOwnClient(level, field)) {
          wiring.point("field", level, field.name, field.access, field.desc).put("is_own", true);
        }
      }
    }
    JsonObject json = new JsonObject();
    json.put("is_annotated", isAnnotated);
    json.put("points", wiring.points);
    json.put("other_fields", wiring.otherFields);
    return json;
  }

  private static Wiring read(ClassFiles classFiles, ClassNode node) {
    Wiring wiring = new Wiring();
    wiring.isManaged = isComponent(classFiles, node, MAX_META_DEPTH);
    for (ClassNode level : classFiles.lineage(node)) {
      wiring.add(level, level.equals(node));
    }
    wiring.isManaged &= !isPlainType(node);
    return wiring;
  }

  private static boolean isPlainType(ClassNode node) {
    return (node.access & (Opcodes.ACC_INTERFACE | Opcodes.ACC_ENUM)) != 0;
  }

  /**
   * A client that the class builds for itself is replaced once the class is made. A test that went
   * through the real one would have to know the framework's every call of the driver.
   */
  private boolean isOwnClient(ClassNode owner, FieldNode field) {
    String type = Stereotypes.className(field);
    return type != null
        && Stereotypes.CLIENT.matcher(type).matches()
        && !Stereotypes.takes(owner, field)
        && points.stream()
            .noneMatch(
                it ->
                    ((JsonObject) it).getString("descriptor").contains(field.desc)
                        && !((JsonObject) it).getBoolean("is_own"));
  }

  private static boolean isComponent(ClassFiles classFiles, ClassNode node, int depth) {
    if (node == null || node.visibleAnnotations == null || depth == 0) {
      return false;
    }
    for (AnnotationNode annotation : node.visibleAnnotations) {
      String name = Type.getType(annotation.desc).getInternalName();
      if (COMPONENT.matcher(annotation.desc).matches()
          || isComponent(classFiles, classFiles.header(name), depth - 1)) {
        return true;
      }
    }
    return false;
  }

  private void add(ClassNode owner, boolean withConstructors) {
    for (FieldNode field : owner.fields) {
      if ((field.access & Opcodes.ACC_STATIC) != 0) {
        continue;
      }
      if (Annotations.has(field.visibleAnnotations, INJECTS)) {
        JsonObject point = point("field", owner, field.name, field.access, field.desc);
        point.put("signature", field.signature);
        point.getArray("defaults").add(defaultOf(field.visibleAnnotations));
      } else if ((field.access & Opcodes.ACC_FINAL) == 0) {
        otherFields.add(field.desc);
      }
    }
    for (MethodNode method : owner.methods) {
      if ((method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == 0) {
        add(owner, method, withConstructors);
      }
    }
  }

  private void add(ClassNode owner, MethodNode method, boolean withConstructors) {
    boolean isMarked = Annotations.has(method.visibleAnnotations, INJECTS);
    boolean isConstructor = method.name.equals("<init>");
    if (Annotations.has(method.visibleAnnotations, INITIALISES) && method.desc.startsWith("()")) {
      point("initialiser", owner, method.name, method.access, method.desc);
    } else if (isConstructor ? withConstructors : isMarked) {
      boolean wasManaged = isManaged;
      String kind = !isConstructor ? "setter" : isMarked ? "marked_constructor" : "constructor";
      JsonObject point = point(kind, owner, method.name, method.access, method.desc);
      isManaged = wasManaged || isMarked;
      point.put("signature", method.signature);
      List<AnnotationNode>[] annotations = method.visibleParameterAnnotations;
      for (int i = 0; i < Type.getArgumentTypes(method.desc).length; i++) {
        String own =
            annotations != null && i < annotations.length ? defaultOf(annotations[i]) : null;
        point.getArray("defaults").add(own != null ? own : defaultOf(method.visibleAnnotations));
      }
    }
  }

  private JsonObject point(
      String kind, ClassNode owner, String name, int access, String descriptor) {
    JsonObject point = new JsonObject();
    point.put("kind", kind);
    point.put("owner", owner.name.replace('/', '.'));
    point.put("name", name);
    point.put("access", access);
    point.put("descriptor", descriptor);
    point.put("defaults", new JsonArray());
    points.add(point);
    isManaged = true;
    return point;
  }

  /** The text that a setting has where nobody configures it, or null. */
  private static String defaultOf(List<AnnotationNode> annotations) {
    AnnotationNode property = Annotations.find(annotations, PROPERTY);
    AnnotationNode value = Annotations.find(annotations, VALUE);
    if (value == null) {
      return property == null ? null : Annotations.<String>value(property, "defaultValue", null);
    }
    String text = Annotations.value(value, "value", "");
    Matcher placeholder = DEFAULTED.matcher(text);
    return placeholder.matches() ? placeholder.group(1) : text.contains("{") ? null : text;
  }
}
