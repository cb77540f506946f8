package testsmith.describe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** Tells from a class's shape whether it holds data or is a service, where no container says. */
public final class Stereotypes {
  /** The interfaces by which code talks to a database, a container or a broker. */
  private static final Pattern INFRASTRUCTURE =
      Pattern.compile(
          "java/sql/(Connection|\\w*Statement|ResultSet|DatabaseMetaData)|javax/sql/DataSource"
              + "|(javax|jakarta)/(servlet|jms|websocket|portlet|ws/rs/container)/.*"
              + "|(javax|jakarta)/persistence/(EntityManager\\w*|\\w*Query)"
              + "|org/hibernate/Session\\w*|org/apache/ibatis/session/SqlSession\\w*"
              + "|(javax|jakarta)/validation/ConstraintValidatorContext"
              + "|org/springframework/(ui/Model|validation/(Errors|BindingResult))");

  /** Clients that a class often builds for itself, around a connection that it was given. */
  static final Pattern CLIENT =
      Pattern.compile(
          "org/springframework/(jdbc/core/(namedparam/|simple/)?"
              + "\\w*Jdbc(Template|Operations|Client|Insert|Call)|web/client/RestTemplate)");

  private static final Pattern DATA_ANNOTATION =
      Pattern.compile(
          "L((javax|jakarta)/(persistence/(Entity|Embeddable|MappedSuperclass)"
              + "|xml/bind/annotation/Xml(RootElement|Type))"
              + "|org/springframework/(data/.*/(Document|Table)"
              + "|boot/context/properties/ConfigurationProperties));");
  private static final Pattern VALUE =
      Pattern.compile("java/(lang|time|math|util)/\\w+|java/net/UR[IL]|java/sql/(Date|Time\\w*)");
  private static final Pattern CHANGING =
      Pattern.compile("java/util/(concurrent/.*|\\w*(List|Map|Set|Queue|Deque|Collection))");
  private static final Pattern NEUTRAL_INTERFACE =
      Pattern.compile("java/(io/(Serializable|Closeable)|lang/(Runnable|AutoCloseable))");
  private static final int MAX_DEPTH = 3;

  private final ClassFiles classFiles;

  public Stereotypes(ClassFiles classFiles) {
    this.classFiles = classFiles;
  }

  /** The node must have its code. */
  public static boolean usesInfrastructure(ClassNode node) {
    // A library may take a connection in a few of its overloads.
    long taking =
        node.methods.stream()
            .filter(it -> parameters(it).anyMatch(Stereotypes::isInfrastructure))
            .count();
    if (4 * taking > node.methods.size()) {
      return true;
    }
    for (MethodNode method : node.methods) {
      for (Handle callee : new CodeFacts(method).callees()) {
        if (isInfrastructure(callee.getOwner())) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether a class works on entities, as a mapper does, and is none itself. */
  public boolean handlesEntities(ClassNode node) {
    return !isEntity(node)
        && node.methods.stream()
            .filter(it -> (it.access & Opcodes.ACC_PRIVATE) == 0 && !it.name.equals("<init>"))
            .flatMap(Stereotypes::parameters)
            .anyMatch(it -> isEntity(classFiles.header(it)))
        && !isData(node);
  }

  /** The internal names of the classes that a method takes. */
  private static Stream<String> parameters(MethodNode method) {
    return Arrays.stream(Type.getArgumentTypes(method.desc))
        .filter(it -> it.getSort() == Type.OBJECT)
        .map(Type::getInternalName);
  }

  private static boolean isEntity(ClassNode node) {
    return node != null && Annotations.has(node.visibleAnnotations, DATA_ANNOTATION);
  }

  private static boolean isInfrastructure(String name) {
    return INFRASTRUCTURE.matcher(name).matches() || CLIENT.matcher(name).matches();
  }

  /**
   * An entity, a record, or a class with getters or {@code equals} whose fields are all values or
   * data.
   */
  public boolean isData(ClassNode node) {
    return isData(node, new HashSet<>());
  }

  private boolean isData(ClassNode node, Set<String> enclosing) {
    if (Annotations.has(node.visibleAnnotations, DATA_ANNOTATION)
        || (node.access & Opcodes.ACC_ENUM) != 0
        || !enclosing.add(node.name)) {
      return true;
    }
    boolean isShown = node.methods.stream().anyMatch(it -> it.name.equals("equals"));
    for (ClassNode level : classFiles.lineage(node)) {
      for (FieldNode field : instanceFields(level)) {
        String name = className(field);
        ClassNode type = name == null ? null : classFiles.header(name);
        if (name != null
            && !VALUE.matcher(name).matches()
            && (type == null || !isData(type, enclosing))) {
          return false;
        }
        isShown |= (field.access & Opcodes.ACC_PUBLIC) != 0 || getter(level, field) != null;
      }
    }
    return isShown;
  }

  /**
   * A class that is given collaborators and keeps no other state that could change. Generic
   * classes, decorators and composites are a library's building blocks, and do not count.
   */
  boolean isService(ClassNode node) {
    return isService(node, MAX_DEPTH);
  }

  private boolean isService(ClassNode node, int depth) {
    if (depth == 0
        || (node.signature != null && node.signature.startsWith("<"))
        || Annotations.has(node.visibleAnnotations, DATA_ANNOTATION)
        || node.methods.stream().anyMatch(it -> it.name.equals("equals"))) {
      return false;
    }
    boolean hasCollaborator = false;
    for (ClassNode level : classFiles.lineage(node)) {
      if (extendsJdk(level)) {
        return false;
      }
      for (FieldNode field : instanceFields(level)) {
        String name = className(field);
        boolean isSet = setter(level, field) != null;
        if (name != null && isCollaborator(name, depth) && !level.interfaces.contains(name)) {
          hasCollaborator |= isSet || CLIENT.matcher(name).matches() || takes(level, field);
        } else if (((field.access & Opcodes.ACC_FINAL) == 0 && !isSet)
            || field.desc.startsWith("[")
            || (name != null && CHANGING.matcher(name).matches())) {
          return false;
        }
      }
    }
    return hasCollaborator;
  }

  /** The setter through which a class without annotations is given a collaborator, or null. */
  MethodNode collaboratorSetter(ClassNode owner, FieldNode field) {
    String name = className(field);
    return name != null && isCollaborator(name, MAX_DEPTH) && !takes(owner, field)
        ? setter(owner, field)
        : null;
  }

  private boolean isCollaborator(String name, int depth) {
    if (isInfrastructure(name)) {
      return true;
    }
    ClassNode type =
        name.matches("(javax?|kotlin)/.*|.*Log(ger)?") ? null : classFiles.header(name);
    return type != null
        && ((type.access & Opcodes.ACC_INTERFACE) != 0
            ? type.permittedSubclasses == null && !extendsJdk(type)
            : isService(type, depth - 1));
  }

  private static boolean extendsJdk(ClassNode node) {
    return (node.superName.startsWith("java/") && !node.superName.equals("java/lang/Object"))
        || node.interfaces.stream()
            .anyMatch(it -> it.startsWith("java/") && !NEUTRAL_INTERFACE.matcher(it).matches());
  }

  /** Whether a constructor has a parameter of the field's type. */
  static boolean takes(ClassNode owner, FieldNode field) {
    Type type = Type.getType(field.desc);
    return owner.methods.stream()
        .filter(it -> it.name.equals("<init>"))
        .anyMatch(it -> Arrays.asList(Type.getArgumentTypes(it.desc)).contains(type));
  }

  static MethodNode getter(ClassNode owner, FieldNode field) {
    return accessor(owner, field, "()", "get", "is", "");
  }

  private static MethodNode setter(ClassNode owner, FieldNode field) {
    return accessor(owner, field, "(" + field.desc + ")", "set");
  }

  private static MethodNode accessor(
      ClassNode owner, FieldNode field, String parameters, String... prefixes) {
    for (MethodNode method : owner.methods) {
      for (String prefix : prefixes) {
        if (method.desc.startsWith(parameters)
            && method.name.equalsIgnoreCase(prefix + field.name)) {
          return method;
        }
      }
    }
    return null;
  }

  static List<FieldNode> instanceFields(ClassNode node) {
    List<FieldNode> fields = new ArrayList<>(node.fields);
    fields.removeIf(it -> (it.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) != 0);
    return fields;
  }

  /** The class of a field or of its elements. Null for a primitive. */
  static String className(FieldNode field) {
    int start = field.desc.indexOf('L');
    return start < 0 ? null : field.desc.substring(start + 1, field.desc.length() - 1);
  }
}
