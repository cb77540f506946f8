package testsmith.shape;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import testsmith.describe.ClassFiles;
import testsmith.describe.CodeFacts;
import testsmith.runtime.Parsers;
import testsmith.shape.Shape.Format;

/**
 * Finds the shapes of the documents that a subject reads, by abstract interpretation. Each method
 * that a test can call is followed into its callees with the arguments that it gives them, so a
 * helper that takes a node and a key reads that key of that node. The result only guides the
 * search, and so may be wrong at the cost of a few tests.
 */
public final class Shapes {
  private static final int MAX_DEPTH = 10;

  /** The most calls that are followed from one method. */
  private static final int MAX_CALLS = 300;

  private static final int MAX_CALLS_IN_ALL = 4000;

  private static final String PROPERTIES = "java/util/Properties";
  private static final String TREES =
      ".*/(JsonNode|ObjectNode|ArrayNode|Json(Element|Object|Array|Value|Structure)"
          + "|JSON(Object|Array))|org/w3c/dom/(Document|Element|Node)";

  /** The calls that parse a document, whether to a tree, to an object or to events. */
  private static final String PARSES =
      "readTree|readValues?|fromJson|unmarshal|parse(String|Reader)?|read(Object|Array)?"
          + "|createParser|createXML(Stream|Event)Reader|beginObject";

  /** A stream of the class path's holds nothing that a test gives. */
  private enum Source {
    RESOURCE
  }

  private final ClassFiles classFiles;
  private final Binder binder;

  /** The measured methods, by class, name and descriptor. */
  private final Map<String, MethodNode> methods = new LinkedHashMap<>();

  /** The methods that use a parser or its trees, directly or through others. */
  private final Set<String> readers = new HashSet<>();

  /** What is stored in each field, and in each array and collection by where it is created. */
  private final Map<Object, Origin> heap = new HashMap<>();

  /** By method that a test can call, then by the instruction or parameter that gives one. */
  private final Map<String, Map<Object, Shape>> documents = new HashMap<>();

  private final Map<List<Object>, Origin> results = new HashMap<>();
  private Map<Object, Shape> current;
  private int followed;
  private boolean parses;
  private int depth;

  public Shapes(ClassFiles classFiles) {
    this.classFiles = classFiles;
    binder = new Binder(classFiles);
  }

  /** Makes a method's code known. */
  public void add(String owner, MethodNode method) {
    String key = owner + '.' + method.name + method.desc;
    methods.put(key, method);
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof MethodInsnNode) {
        MethodInsnNode call = (MethodInsnNode) node;
        boolean isOnProperties = call.owner.equals(PROPERTIES);
        parses |= isLibrary(call.owner) || (isOnProperties && call.name.equals("load"));
        if (isLibrary(call.owner) || isOnProperties) {
          readers.add(key);
        }
      } else if (node instanceof FieldInsnNode && Parsers.holds(((FieldInsnNode) node).owner)) {
        String separator = Binder.separatorOf(((FieldInsnNode) node).name);
        binder.separator = separator != null ? separator : binder.separator;
      }
    }
  }

  /** Gives the description of each method of these classes the documents that it reads. */
  public void addTo(JsonArray descriptions, List<String> classes) {
    if (!parses) {
      return;
    }
    findReaders();
    follow(classes);
    for (Object each : descriptions) {
      JsonObject json = (JsonObject) each;
      String owner = json.getString("class").replace('.', '/');
      String key = owner + '.' + json.getString("name") + json.getString("descriptor");
      JsonArray shapes = new JsonArray();
      for (Shape shape : documents.getOrDefault(key, Collections.emptyMap()).values()) {
        if (shape.format != null && !key.contains("<clinit>")) {
          shapes.add(shape.toJson());
        }
      }
      json.put("shapes", shapes);
    }
  }

  /** Adds the callers of the readers, and theirs in turn. */
  private void findReaders() {
    Map<String, List<String>> callers = new HashMap<>();
    methods.forEach(
        (key, method) -> {
          for (Handle callee : new CodeFacts(method).callees()) {
            String called = keyOf(callee.getOwner(), callee.getName(), callee.getDesc());
            callers.computeIfAbsent(called, absent -> new ArrayList<>()).add(key);
          }
        });
    Deque<String> pending = new ArrayDeque<>(readers);
    while (!pending.isEmpty()) {
      for (String caller : callers.getOrDefault(pending.remove(), Collections.emptyList())) {
        if (readers.add(caller)) {
          pending.add(caller);
        }
      }
    }
  }

  private void follow(List<String> classes) {
    List<String> owners = new ArrayList<>();
    for (String name : classes) {
      for (ClassNode node = classFiles.header(name);
          node != null;
          node = classFiles.header(node.superName)) {
        owners.add(node.name);
      }
    }
    List<String> entries = new ArrayList<>();
    methods.forEach(
        (key, method) -> {
          boolean isOpen = (method.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC)) == 0;
          boolean isOwn = owners.contains(key.substring(0, key.indexOf('.')));
          if (method.name.equals("<clinit>") || (isOwn && isOpen && readers.contains(key))) {
            entries.add(key);
          }
        });
    // Initialisers and constructors come first, since they fill the fields that the others read.
    entries.sort(
        Comparator.comparing(key -> key.contains(".<cl") ? 0 : key.contains(".<") ? 1 : 2));
    for (String key : entries) {
      MethodNode method = methods.get(key);
      current = documents.computeIfAbsent(key, absent -> new LinkedHashMap<>());
      results.clear();
      List<Origin> arguments = new ArrayList<>();
      if ((method.access & Opcodes.ACC_STATIC) == 0) {
        arguments.add(Origin.UNKNOWN);
      }
      for (Type type : Type.getArgumentTypes(method.desc)) {
        arguments.add(isTree(type) ? tree(arguments.size(), type) : Origin.UNKNOWN);
      }
      run(key, arguments);
    }
  }

  Origin created(TypeInsnNode creation) {
    String type = creation.desc;
    if (type.equals(PROPERTIES) || type.matches("org/json/JSON(Object|Array)")) {
      return document(creation, null);
    } else if (binder.capturedBy(type) != null) {
      return Origin.constant(Type.getObjectType(type));
    } else if (Binder.isList(type)) {
      return array(creation);
    }
    return type.endsWith("/XmlMapper") ? Origin.constant(Format.XML) : Origin.UNKNOWN;
  }

  Origin array(AbstractInsnNode creation) {
    return Origin.constant(creation);
  }

  void store(Origin array, Origin element) {
    array
        .constantsOf(AbstractInsnNode.class)
        .forEach(site -> heap.merge(site, element, Origin::or));
  }

  Origin elementsOf(Origin container) {
    Origin elements = Origin.at(container.members);
    for (AbstractInsnNode site : container.constantsOf(AbstractInsnNode.class)) {
      elements = elements.or(heap.get(site));
    }
    return elements;
  }

  void write(FieldInsnNode field, Origin value) {
    heap.merge(keyOf(field), value, Origin::or);
  }

  /** An enum's constant stands for its name. */
  Origin read(FieldInsnNode field) {
    ClassNode owner = classFiles.declaringField(field.owner, field.name);
    FieldNode declared = owner == null ? null : ClassFiles.field(owner, field.name);
    return declared != null && (declared.access & Opcodes.ACC_ENUM) != 0
        ? Origin.constant(field.name)
        : heap.getOrDefault(keyOf(field), Origin.UNKNOWN);
  }

  Origin cast(Origin value, Type type) {
    for (Shape place : value.places) {
      String name = type.getInternalName();
      if (!binder.bindScalar(place, GenericType.of(type))
          && (Binder.isList(name) || name.matches(".*(JsonArray|JSONArray|ArrayNode)"))) {
        place.element();
      }
    }
    return value;
  }

  /** {@code arguments} start with the receiver, if there is one. */
  Origin call(MethodInsnNode call, List<Origin> arguments) {
    Origin first = arguments.isEmpty() ? Origin.UNKNOWN : arguments.get(0);
    Type result = Type.getReturnType(call.desc);
    if (converts(call, arguments)) {
      return Origin.UNKNOWN;
    }
    String key = keyOf(call.owner, call.name, call.desc);
    Origin known;
    if (isLibrary(key)) {
      return ofLibrary(call, arguments);
    } else if (methods.containsKey(key)) {
      boolean isGiven = arguments.stream().anyMatch(each -> !each.equals(Origin.UNKNOWN));
      known =
          isGiven || readers.contains(key) || isTree(result) ? run(key, arguments) : Origin.UNKNOWN;
    } else if (call.owner.equals(PROPERTIES) && call.name.equals("load")) {
      if (!arguments.get(1).constants.contains(Source.RESOURCE)) {
        first.places.stream()
            .filter(Shape::isRoot)
            .forEach(root -> root.format = Format.PROPERTIES);
      }
      return Origin.UNKNOWN;
    } else if (call.name.equals("getResourceAsStream")) {
      return Origin.constant(Source.RESOURCE);
    } else {
      known = ofOther(call, arguments);
    }
    // A tree that a collaborator gives is an input too.
    return isTree(result) && !known.isInDocument() && !methods.containsKey(key)
        ? tree(call, result)
        : known;
  }

  private Origin run(String key, List<Origin> arguments) {
    List<Object> call = Arrays.asList(key, arguments);
    MethodNode method = methods.get(key);
    if (!results.containsKey(call)
        && depth < MAX_DEPTH
        && results.size() < MAX_CALLS
        && followed++ < MAX_CALLS_IN_ALL) {
      results.put(call, Origin.UNKNOWN);
      Tracker tracker = new Tracker(this, arguments);
      depth++;
      try {
        new Analyzer<>(tracker).analyze(key.substring(0, key.indexOf('.')), method);
      } catch (AnalyzerException unverifiable) {
        // What was read up to there still counts.
      }
      depth--;
      results.put(call, tracker.result);
    }
    return results.getOrDefault(call, Origin.UNKNOWN);
  }

  /** Notes a call that makes a number, a date or an enum from a text of a document. */
  private boolean converts(MethodInsnNode call, List<Origin> arguments) {
    boolean constructs = call.name.equals("<init>");
    int text = constructs ? 1 : 0;
    boolean isConversion =
        (constructs || call.getOpcode() == Opcodes.INVOKESTATIC)
            && call.name.matches("<init>|parse.*|valueOf|from.*|of|create|forName|getInstance")
            && call.desc.matches("\\(Ljava/lang/(String|CharSequence);.*");
    if (!isConversion) {
      return false;
    }
    Type type = constructs ? Type.getObjectType(call.owner) : Type.getReturnType(call.desc);
    boolean isScalar = false;
    for (Shape place : arguments.get(text).places) {
      isScalar |= binder.bindScalar(place, GenericType.of(type));
    }
    return isScalar && call.name.matches("<init>|valueOf|parse.*");
  }

  private Origin ofLibrary(MethodInsnNode call, List<Origin> arguments) {
    Origin first = arguments.isEmpty() ? Origin.UNKNOWN : arguments.get(0);
    Origin all = arguments.stream().reduce(Origin.UNKNOWN, Origin::or);
    if (call.name.equals("<init>")) {
      if (call.desc.matches("\\(L(java/lang/String|org/json/JSONTokener);\\)V")) {
        first.places.forEach(root -> root.format = Format.JSON);
      }
      return Origin.UNKNOWN;
    } else if (call.owner.startsWith("javax/xml/xpath/") && call.name.equals("evaluate")) {
      return Accessors.ofXpath(call, all, all);
    } else if (call.name.matches("treeToValue|convertValue|fromJson") && !all.places.isEmpty()) {
      return bind(Origin.at(all.places), all, call);
    } else if (!first.places.isEmpty() && call.getOpcode() != Opcodes.INVOKESTATIC) {
      compare(call, arguments);
      return call.owner.startsWith("org/w3c/")
          ? Accessors.ofDom(call, arguments)
          : Accessors.ofJson(call, arguments);
    } else if (call.name.matches(PARSES) && !all.constants.contains(Source.RESOURCE)) {
      boolean isXml = call.owner.matches(".*/xml/.*") || all.constants.contains(Format.XML);
      return bind(document(call, isXml ? Format.XML : Format.JSON), all, call);
    }
    // A mapper, a reader or a compiled expression stands for what it was made from.
    Origin madeFrom = Origin.constants(all.or(elementsOf(all)).constants);
    return call.owner.endsWith("/XmlMapper") ? madeFrom.or(Origin.constant(Format.XML)) : madeFrom;
  }

  /** Binds to the classes among the arguments. Only maps, lists and trees are read further. */
  private Origin bind(Origin document, Origin arguments, MethodInsnNode call) {
    List<GenericType> types = new ArrayList<>();
    for (Type type : arguments.constantsOf(Type.class)) {
      GenericType captured = binder.capturedBy(type.getInternalName());
      types.add(captured != null ? captured : GenericType.of(type));
    }
    // A factory of types is given the container's class, and then that of its contents.
    if (types.size() > 1 && (Binder.isList(types.get(0).name) || Binder.isMap(types.get(0).name))) {
      types.get(0).arguments.add(types.get(types.size() - 1));
    }
    if (types.isEmpty()) {
      return document;
    }
    GenericType type = types.get(0);
    boolean isUntyped = Binder.isMap(type.name) && type.lastArgument().name.endsWith("/Object");
    if (!isUntyped) {
      document.places.forEach(place -> binder.bindDocument(place, type, call.owner));
    }
    boolean isContainer = Binder.isMap(type.name) || Binder.isList(type.name);
    return isContainer || Parsers.holds(type.name) ? document : Origin.UNKNOWN;
  }

  /** A call of the JDK's, or of code that was not measured. */
  private Origin ofOther(MethodInsnNode call, List<Origin> arguments) {
    if (arguments.isEmpty()) {
      return Origin.UNKNOWN;
    }
    compare(call, arguments);
    Origin first = arguments.get(0);
    boolean isStatic = call.getOpcode() == Opcodes.INVOKESTATIC;
    boolean givesElement = call.desc.endsWith(")Ljava/lang/Object;");
    if (!call.owner.matches("java/(util/.*|lang/Iterable)")) {
      return ofText(call.name, first);
    } else if (call.name.startsWith("requireNonNull")) {
      return first;
    } else if (call.name.equals("add") && arguments.size() == 2) {
      store(first, arguments.get(1));
    } else if (isStatic && call.name.matches("of.*|singleton.*") && !call.desc.startsWith("([")) {
      arguments.forEach(element -> store(array(call), element));
      return array(call);
    }
    Origin container = first;
    if (!first.places.isEmpty() && !isStatic) {
      container = Accessors.ofJson(call, arguments);
      if (container.members.isEmpty()) {
        return container;
      }
    }
    Origin mapped = applyLambdas(container, arguments);
    if (call.name.matches("(flatM|m)ap.*")) {
      return Origin.holding(mapped.places).or(Origin.holding(mapped.members));
    }
    return givesElement ? elementsOf(container) : container;
  }

  /** Calls the lambdas among the arguments with a container's elements. */
  private Origin applyLambdas(Origin container, List<Origin> arguments) {
    Origin result = Origin.UNKNOWN;
    for (Origin argument : arguments) {
      for (List<?> lambda : argument.constantsOf(List.class)) {
        Handle method = (Handle) lambda.get(0);
        List<Origin> given = new ArrayList<>();
        ((List<?>) lambda.get(1)).forEach(captured -> given.add((Origin) captured));
        boolean isStatic = method.getTag() == Opcodes.H_INVOKESTATIC;
        if (method.getTag() == Opcodes.H_NEWINVOKESPECIAL) {
          given.add(Origin.UNKNOWN);
        }
        while (given.size() < Type.getArgumentCount(method.getDesc()) + (isStatic ? 0 : 1)) {
          given.add(elementsOf(container));
        }
        int opcode = isStatic ? Opcodes.INVOKESTATIC : Opcodes.INVOKEVIRTUAL;
        MethodInsnNode call =
            new MethodInsnNode(opcode, method.getOwner(), method.getName(), method.getDesc());
        if (depth++ < MAX_DEPTH) {
          result = result.or(call(call, given));
        }
        depth--;
      }
    }
    return result;
  }

  /** Follows a text of a document, or a constant that may become a key, through a call on it. */
  private static Origin ofText(String method, Origin text) {
    UnaryOperator<String> change;
    if (method.equals("toLowerCase")) {
      change = constant -> constant.toLowerCase(Locale.ROOT);
    } else if (method.equals("toUpperCase")) {
      change = constant -> constant.toUpperCase(Locale.ROOT);
    } else if (method.matches("name|toString|trim|strip|valueOf")) {
      change = UnaryOperator.identity();
    } else {
      return Origin.UNKNOWN;
    }
    List<String> changed = text.constantsOf(String.class);
    changed.replaceAll(change);
    return Origin.at(text.places).or(Origin.constants(changed));
  }

  /** A text that a value is compared with is worth trying as that value. */
  private void compare(MethodInsnNode call, List<Origin> arguments) {
    if (arguments.size() == 2
        && call.name.matches("equals.*|contentEquals|areEqual|startsWith|endsWith|contains")) {
      for (int side = 0; side < 2; side++) {
        Origin other = arguments.get(1 - side);
        List<String> texts = other.or(elementsOf(other)).constantsOf(String.class);
        arguments.get(side).places.forEach(place -> place.samples.addAll(texts));
      }
    }
  }

  private Origin document(Object source, Format format) {
    Shape root = current.computeIfAbsent(source, absent -> new Shape());
    root.format = format != null ? format : root.format;
    return Origin.at(Collections.singleton(root));
  }

  private Origin tree(Object source, Type type) {
    String name = type.getInternalName();
    Origin root = document(source, name.startsWith("org/w3c/") ? Format.XML : Format.JSON);
    return name.matches("org/w3c/dom/(Element|Node)")
        ? Origin.at(root.step(Accessors::asElement))
        : cast(root, type);
  }

  private String keyOf(String owner, String name, String descriptor) {
    ClassNode declaring = classFiles.declaringMethod(owner, name, descriptor);
    return (declaring == null ? owner : declaring.name) + '.' + name + descriptor;
  }

  private String keyOf(FieldInsnNode field) {
    ClassNode owner = classFiles.declaringField(field.owner, field.name);
    return (owner == null ? field.owner : owner.name) + '.' + field.name;
  }

  private static boolean isTree(Type type) {
    return type.getSort() == Type.OBJECT
        && isLibrary(type.getInternalName())
        && type.getInternalName().matches(TREES);
  }

  private static boolean isLibrary(String className) {
    return Parsers.holds(className)
        || className.startsWith("org/w3c/dom/")
        || className.startsWith("javax/xml/");
  }
}
