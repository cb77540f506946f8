package testsmith.web;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;
import testsmith.describe.Wiring;
import testsmith.instrument.Mutants;
import testsmith.load.ClassPath;
import testsmith.load.WebStack;

/** A Spring MVC controller whose tests can send it requests, as its class files declare it. */
public final class Controller {
  static final String PAGEABLE_RESOLVER =
      "org.springframework.data.web.PageableHandlerMethodArgumentResolver";

  /** A test that names MockMvc's matchers does not compile without Hamcrest. */
  private static final String[] NEEDED = {
    "org/springframework/test/web/servlet/MockMvc",
    "org/springframework/web/servlet/DispatcherServlet",
    "org/hamcrest/Matchers"
  };

  private static final int NO_INSTANCES = Opcodes.ACC_ABSTRACT | Opcodes.ACC_RECORD;

  final List<Handler> handlers = new ArrayList<>();
  final String name;
  final List<String> advice = new ArrayList<>();
  final boolean hasViews;
  final boolean hasJsonPath;

  /** The methods that Spring calls before a handler, with {@code ModelAttribute} or as binders. */
  private final JsonArray preparation = new JsonArray();

  private Controller(ClassPath classPath, ClassFiles classFiles, List<ClassNode> ancestry) {
    name = ancestry.get(0).name.replace('/', '.');
    Annotated ofClass = annotationsOf(ancestry);
    List<Declaration> methods = declarations(classFiles, ancestry);
    List<Declaration> preparers = new ArrayList<>();
    for (Declaration method : methods) {
      if (!isMapped(method) && method.annotated.among("ModelAttribute", "InitBinder") != null) {
        preparation.add(
            JsonArray.from(method.owner.replace('/', '.'), method.method.name, method.method.desc));
        preparers.add(method);
      }
    }
    boolean showsViews = false;
    for (Declaration method : methods) {
      if (isMapped(method)
          && method.owner.equals(ancestry.get(0).name)
          && !Handler.readsUndeclared(method, methods)) {
        Handler handler = Handler.of(method, ofClass, preparers, classFiles);
        if (handler != null) {
          handlers.add(handler);
          showsViews |= mayShowView(method, ofClass);
        }
      }
    }
    hasViews = showsViews;
    hasJsonPath = classFiles.header("com/jayway/jsonpath/JsonPath") != null;
    for (String candidate : classPath.mainClassesMentioning("ControllerAdvice;")) {
      if (isUsableAdvice(classFiles, classFiles.header(candidate))) {
        advice.add(candidate.replace('/', '.'));
      }
    }
  }

  /** Null unless the class is one, and the class path has MockMvc. The name is internal. */
  public static Controller of(ClassPath classPath, ClassFiles classFiles, String subject) {
    ClassNode header = classFiles.header(subject);
    for (String needed : NEEDED) {
      if (classFiles.header(needed) == null) {
        return null;
      }
    }
    if (header == null
        || (header.access & NO_INSTANCES) != 0
        || classPath.isModular()
        || WebStack.holds(subject.replace('/', '.'))) {
      return null;
    }
    List<ClassNode> ancestry = new ArrayList<>();
    addAncestry(classFiles, subject, ancestry);
    Annotated annotated = annotationsOf(ancestry);
    if (annotated.among("Controller", "RestController") == null || annotated.has("Metadata")) {
      return null;
    }
    Controller controller = new Controller(classPath, classFiles, ancestry);
    return controller.handlers.isEmpty() ? null : controller;
  }

  public JsonObject toJson() {
    JsonArray described = new JsonArray();
    handlers.forEach(handler -> described.add(handler.toJson()));
    JsonObject json = new JsonObject();
    json.put("handlers", described);
    json.put("preparation", preparation);
    json.put("advice", new JsonArray(advice));
    json.put("has_views", hasViews);
    json.put("takes_pageable", takesPageable());
    return json;
  }

  public void addMutants(Mutants mutants) {
    Map<String, AnnotationMutant> constraints = new HashMap<>();
    for (Handler handler : handlers) {
      AnnotationMutant.addAll(handler, constraints);
      for (AnnotationMutant mutant : handler.mutants) {
        String operator = mutant.operator.name().toLowerCase(Locale.ROOT);
        if (mutant.id == 0) {
          mutant.id = mutants.addForAnnotation(handler.key(), operator, mutant.description);
        }
      }
    }
  }

  boolean takesPageable() {
    return handlers.stream().anyMatch(handler -> handler.takesPageable);
  }

  private static void addAncestry(ClassFiles classFiles, String name, List<ClassNode> ancestry) {
    ClassNode type = name == null ? null : classFiles.header(name);
    if (type != null && !ancestry.contains(type)) {
      ancestry.add(type);
      addAncestry(classFiles, type.superName, ancestry);
      type.interfaces.forEach(implemented -> addAncestry(classFiles, implemented, ancestry));
    }
  }

  private static Annotated annotationsOf(List<ClassNode> ancestry) {
    Annotated annotated = new Annotated();
    ancestry.forEach(type -> annotated.with(type.visibleAnnotations));
    return annotated;
  }

  private static List<Declaration> declarations(ClassFiles classFiles, List<ClassNode> ancestry) {
    boolean readsLocals =
        classFiles.header("org/springframework/core/LocalVariableTableParameterNameDiscoverer")
            != null;
    List<Declaration> found = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (ClassNode type : ancestry) {
      for (MethodNode method : ClassFiles.parse(classFiles.bytes(type.name), 0).methods) {
        if ((method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == 0
            && !method.name.equals("<init>")
            && seen.add(method.name + method.desc)) {
          found.add(new Declaration(type.name, method, ancestry, readsLocals));
        }
      }
    }
    return found;
  }

  private static boolean isMapped(Declaration method) {
    return method.annotated.among(Handler.MAPPINGS) != null;
  }

  private static boolean mayShowView(Declaration method, Annotated ofClass) {
    return method.method.desc.endsWith("/ModelAndView;")
        || (ofClass.among("RestController", "ResponseBody") == null
            && !method.annotated.has("ResponseBody")
            && !method.method.desc.endsWith("/ResponseEntity;"));
  }

  /** Whether it is advice that a test beside the controller can make, with nothing to inject. */
  private boolean isUsableAdvice(ClassFiles classFiles, ClassNode type) {
    if (type == null
        || (type.access & Opcodes.ACC_ABSTRACT) != 0
        || new Annotated()
                .with(type.visibleAnnotations)
                .among("ControllerAdvice", "RestControllerAdvice")
            == null) {
      return false;
    }
    boolean isNeighbour = packageOf(type.name.replace('/', '.')).equals(packageOf(name));
    for (Object element : Wiring.of(classFiles, type).getArray("points")) {
      JsonObject point = (JsonObject) element;
      boolean isOpen = (point.getInt("access") & type.access & Opcodes.ACC_PUBLIC) != 0;
      if (!point.getString("kind").endsWith("constructor")
          || !point.getString("descriptor").equals("()V")
          || !(isOpen || (isNeighbour && (point.getInt("access") & Opcodes.ACC_PRIVATE) == 0))) {
        return false;
      }
    }
    return true;
  }

  private static String packageOf(String className) {
    return className.substring(0, className.lastIndexOf('.') + 1);
  }
}
