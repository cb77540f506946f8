package testsmith.shape;

import static testsmith.describe.Annotations.value;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.signature.SignatureReader;
import org.objectweb.asm.signature.SignatureVisitor;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.Annotations;
import testsmith.describe.ClassFiles;
import testsmith.runtime.Parsers;
import testsmith.shape.Shape.Scalar;

/** Gives a shape the keys and types from which a library would make an object of some class. */
final class Binder {
  /** The most properties in one document. */
  private static final int MAX_PROPERTIES = 200;

  private static final Pattern LIST =
      Pattern.compile("java/(lang/Iterable|util/\\w*(Collection|List|Set|Queue|Deque))");
  private static final Pattern MAP = Pattern.compile("java/util/[\\w/]*Map");
  private static final Map<String, Scalar> SCALARS = new HashMap<>();
  private static final Map<String, String> SAMPLES = new HashMap<>();

  static {
    scalar(Scalar.TEXT, "String CharSequence JsonString");
    scalar(Scalar.BOOLEAN, "Z Boolean");
    scalar(Scalar.INTEGER, "I J S B Integer Long Short Byte BigInteger Number JsonNumber");
    scalar(Scalar.DECIMAL, "D F Double Float BigDecimal");
    sample("a", "C Character");
    sample("2024-06-15", "LocalDate");
    sample("10:30:00", "LocalTime");
    sample("2024-06-15T10:30:00", "LocalDateTime");
    sample("2024-06-15T10:30:00Z", "Instant OffsetDateTime ZonedDateTime Date Calendar");
    sample("PT10M", "Duration");
    sample("123e4567-e89b-12d3-a456-426614174000", "UUID");
    sample("https://example.com/a", "URI URL");
    sample("EUR", "Currency");
    sample("UTF-8", "Charset");
    sample("UTC", "ZoneId TimeZone");
  }

  private final ClassFiles classFiles;
  private final Deque<String> enclosing = new ArrayDeque<>();

  /** What a mapper is set to put between the words of a name, or null. */
  String separator;

  private boolean readsPrivateFields;
  private int room;

  Binder(ClassFiles classFiles) {
    this.classFiles = classFiles;
  }

  /** The separator of a naming strategy, by the name of its constant or class. Null for others. */
  static String separatorOf(String strategy) {
    String words = strategy.replace("_", "").toLowerCase(Locale.ROOT);
    if (words.contains("snakecase") || words.contains("withunderscores")) {
      return "_";
    }
    return words.contains("kebabcase") || words.contains("withdashes") ? "-" : null;
  }

  /** {@code library} is the internal name of the class that is asked to bind. */
  void bindDocument(Shape shape, GenericType type, String library) {
    readsPrivateFields = !library.contains("jackson");
    room = MAX_PROPERTIES;
    ClassNode node = classFiles.header(type.name);
    if (shape.isXml() && shape.isRoot() && node != null) {
      String simple = type.simpleName().substring(type.simpleName().lastIndexOf('$') + 1);
      String usual = simple.substring(0, 1).toLowerCase(Locale.ROOT) + simple.substring(1);
      bind(shape.child(nameIn(node.visibleAnnotations, usual)), type);
    } else {
      bind(shape, type);
    }
  }

  /** The type argument of an anonymous {@code TypeReference} or {@code TypeToken}, or null. */
  GenericType capturedBy(String className) {
    ClassNode node = classFiles.header(className);
    boolean isToken =
        node != null
            && node.signature != null
            && node.superName.matches(".*/Type(Reference|Token)");
    return isToken && node.signature.startsWith("L")
        ? GenericType.parse(node.signature, Collections.emptyMap()).lastArgument()
        : null;
  }

  static boolean isList(String className) {
    return LIST.matcher(className).matches();
  }

  static boolean isMap(String className) {
    return MAP.matcher(className).matches();
  }

  /** Notes that the value is read as a number, a date, an enum or the like, if the type is one. */
  boolean bindScalar(Shape shape, GenericType type) {
    ClassNode node = classFiles.header(type.name);
    if (node != null && (node.access & Opcodes.ACC_ENUM) != 0) {
      shape.scalars.add(Scalar.TEXT);
      for (FieldNode field : node.fields) {
        if ((field.access & Opcodes.ACC_ENUM) != 0) {
          shape.samples.add(nameIn(field.visibleAnnotations, field.name));
        }
      }
      return true;
    }
    Scalar scalar =
        node == null || Parsers.holds(type.name) ? SCALARS.get(type.simpleName()) : null;
    if (scalar == null) {
      return false;
    }
    if (SAMPLES.containsKey(type.simpleName())) {
      shape.samples.add(SAMPLES.get(type.simpleName()));
    }
    // Code that reads a text and then parses it would reject a bare number.
    if (scalar != Scalar.TEXT && shape.scalars.contains(Scalar.TEXT)) {
      shape.samples.addAll(
          scalar == Scalar.BOOLEAN ? Arrays.asList("true", "false") : Arrays.asList("1", "20"));
    } else {
      shape.scalars.add(scalar);
    }
    return true;
  }

  private void bind(Shape shape, GenericType type) {
    ClassNode node = Parsers.holds(type.name) ? null : classFiles.header(type.name);
    boolean isObject = node != null && (node.access & Opcodes.ACC_ENUM) == 0;
    if (isList(type.name)) {
      bind(shape.element(), type.lastArgument());
    } else if (isMap(type.name)) {
      bind(shape.isXml() ? shape.child(Shape.ANY) : shape.key(Shape.ANY), type.lastArgument());
    } else if (type.name.equals("java/util/Optional")) {
      bind(shape, type.lastArgument());
    } else if (!isObject) {
      bindScalar(shape.isXml() ? shape.key(Shape.TEXT) : shape, type);
    } else if (!shape.isDeepest() && Collections.frequency(enclosing, type.name) < 2) {
      enclosing.push(type.name);
      if (!bindSubtypes(shape, node)) {
        bindProperties(shape, node, type);
      }
      enclosing.pop();
    }
  }

  private boolean bindSubtypes(Shape shape, ClassNode node) {
    AnnotationNode info = annotation(node.visibleAnnotations, "JsonTypeInfo");
    AnnotationNode subtypes = annotation(node.visibleAnnotations, "JsonSubTypes");
    if (info == null || subtypes == null) {
      return false;
    }
    boolean isBound = !shape.variants.isEmpty();
    for (AnnotationNode subtype : value(subtypes, "value", new ArrayList<AnnotationNode>())) {
      GenericType type = GenericType.of(value(subtype, "value", Type.getType(Object.class)));
      ClassNode subclass = classFiles.header(type.name);
      if (subclass != null && !isBound) {
        Shape variant = shape.variant();
        bindProperties(variant, subclass, type);
        Shape tag = variant.key(value(info, "property", "@type"));
        tag.scalars.add(Scalar.TEXT);
        tag.samples.clear();
        tag.samples.add(
            value(subtype, "name", nameIn(subclass.visibleAnnotations, type.simpleName())));
      }
    }
    return true;
  }

  private void bindProperties(Shape shape, ClassNode node, GenericType type) {
    Map<String, GenericType> variables = variablesOf(node, type);
    AnnotationNode naming = annotation(node.visibleAnnotations, "JsonNaming");
    String between = naming == null ? separator : separatorOf(String.valueOf(naming.values));
    boolean hasCreator = bindCreator(shape, node, variables);
    for (ClassNode owner = node; owner != null; owner = classFiles.header(owner.superName)) {
      for (FieldNode field : owner.fields) {
        int skipped = Opcodes.ACC_STATIC | Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC;
        List<AnnotationNode> annotations = Annotations.both(field.visibleAnnotations, null);
        boolean isOpen = readsPrivateFields || (field.access & Opcodes.ACC_PUBLIC) != 0;
        for (MethodNode method : owner.methods) {
          if (method.name.replaceFirst("^(get|set|is)", "").equalsIgnoreCase(field.name)
              || method.name.equals(field.name)) {
            annotations.addAll(Annotations.both(method.visibleAnnotations, null));
            isOpen = true;
          }
        }
        String name = nameIn(annotations, null);
        if ((field.access & skipped) == 0
            && (isOpen || name != null)
            && !(hasCreator && (field.access & Opcodes.ACC_FINAL) != 0)
            && annotation(annotations, "JsonIgnore|XmlTransient|JsonbTransient") == null) {
          String signature = field.signature != null ? field.signature : field.desc;
          bindProperty(
              shape,
              name != null ? name : separated(field.name, between),
              GenericType.parse(signature, variables),
              annotations);
        }
      }
    }
  }

  /** Tells whether a constructor or a factory names all its parameters by annotations. */
  private boolean bindCreator(Shape shape, ClassNode node, Map<String, GenericType> variables) {
    for (MethodNode method : node.methods) {
      List<AnnotationNode>[] annotations = method.visibleParameterAnnotations;
      boolean makes = method.name.equals("<init>") || (method.access & Opcodes.ACC_STATIC) != 0;
      if (!makes
          || annotations == null
          || Arrays.stream(annotations).anyMatch(each -> nameIn(each, null) == null)) {
        continue;
      }
      List<GenericType> types = new ArrayList<>();
      new SignatureReader(method.signature != null ? method.signature : method.desc)
          .accept(
              new SignatureVisitor(Opcodes.ASM9) {
                @Override
                public SignatureVisitor visitParameterType() {
                  types.add(new GenericType(variables));
                  return types.get(types.size() - 1);
                }
              });
      for (int i = 0; i < Math.min(types.size(), annotations.length); i++) {
        bindProperty(shape, nameIn(annotations[i], null), types.get(i), annotations[i]);
      }
      return true;
    }
    return false;
  }

  private void bindProperty(
      Shape shape, String name, GenericType type, List<AnnotationNode> annotations) {
    if (room-- <= 0) {
      return;
    }
    AnnotationNode jacksons = annotation(annotations, "JacksonXmlProperty");
    AnnotationNode wrapper = annotation(annotations, "(Jackson)?XmlElementWrapper");
    if (!shape.isXml()) {
      bind(shape.key(name), type);
    } else if (annotation(annotations, "XmlAttribute") != null
        || (jacksons != null && value(jacksons, "isAttribute", false))) {
      bindScalar(shape.key('@' + name), type);
    } else if (annotation(annotations, "XmlValue|JacksonXmlText") != null) {
      bindScalar(shape.key(Shape.TEXT), type);
    } else if (isList(type.name)) {
      boolean isWrapped =
          wrapper == null ? !readsPrivateFields : value(wrapper, "useWrapping", true);
      String outer =
          wrapper == null ? name : value(wrapper, "name", value(wrapper, "localName", name));
      bind((isWrapped ? shape.child(outer) : shape).key(name), type);
    } else {
      bind(shape.child(name), type);
    }
  }

  private static Map<String, GenericType> variablesOf(ClassNode node, GenericType type) {
    Map<String, GenericType> variables = new HashMap<>();
    if (node.signature != null) {
      new SignatureReader(node.signature)
          .accept(
              new SignatureVisitor(Opcodes.ASM9) {
                @Override
                public void visitFormalTypeParameter(String name) {
                  if (variables.size() < type.arguments.size()) {
                    variables.put(name, type.arguments.get(variables.size()));
                  }
                }
              });
    }
    return variables;
  }

  /** The name that an annotation of any of the libraries gives. */
  private static String nameIn(List<AnnotationNode> annotations, String otherwise) {
    String naming =
        "Jsonb?Property|SerializedName|JsonTypeName|XmlEnumValue|JacksonXml(Property|RootElement)"
            + "|Xml(Element|Attribute|RootElement)";
    for (AnnotationNode annotation : Annotations.both(annotations, null)) {
      for (String attribute : new String[] {"value", "name", "localName"}) {
        Object name = value(annotation, attribute, (Object) "");
        if (is(annotation, naming) && name instanceof String && !name.equals("")) {
          return (String) name;
        }
      }
    }
    return otherwise;
  }

  /** {@code simpleNames} is a pattern, since each library has had several packages. */
  private static AnnotationNode annotation(List<AnnotationNode> annotations, String simpleNames) {
    return Annotations.both(annotations, null).stream()
        .filter(annotation -> is(annotation, simpleNames))
        .findFirst()
        .orElse(null);
  }

  private static boolean is(AnnotationNode annotation, String simpleNames) {
    return annotation.desc.matches(".*/(" + simpleNames + ");");
  }

  private static String separated(String name, String separator) {
    return separator == null
        ? name
        : name.replaceAll("(?<=.)([A-Z])", separator + "$1").toLowerCase(Locale.ROOT);
  }

  private static void scalar(Scalar scalar, String simpleNames) {
    for (String name : simpleNames.split(" ", -1)) {
      SCALARS.put(name, scalar);
    }
  }

  private static void sample(String text, String simpleNames) {
    scalar(Scalar.TEXT, simpleNames);
    for (String name : simpleNames.split(" ", -1)) {
      SAMPLES.put(name, text);
    }
  }
}
