package testsmith.describe;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Describes a class's declarations for the controller, which chooses what tests may call. */
public final class Describer {
  private static final int HIDDEN = Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;

  private final ClassFiles classFiles;
  private final PlatformApi platform;

  public Describer(ClassFiles classFiles, PlatformApi platform) {
    this.classFiles = classFiles;
    this.platform = platform;
  }

  /** Null for a class that is missing or unreadable. {@code kotlin} is null for tests in Java. */
  public JsonObject describe(String binaryName, KotlinScope kotlin) throws IOException {
    String name = binaryName.replace('.', '/');
    ClassNode node = ClassFiles.parse(platform.read(name), ClassReader.SKIP_CODE);
    boolean isPlatform = node != null;
    if (node == null) {
      node = classFiles.header(name);
    }
    if (node == null) {
      return null;
    }
    JsonObject json = new JsonObject();
    json.put("platform", isPlatform);
    json.put("access", node.access);
    json.put("sealed", node.permittedSubclasses != null);
    json.put("signature", node.signature != null ? node.signature : plainSignature(node));
    json.put("simple_name", name.substring(name.lastIndexOf('/') + 1));
    for (InnerClassNode inner : node.innerClasses) {
      if (inner.name.equals(name)) {
        json.put("access", inner.access);
        json.put("outer", inner.outerName == null ? null : inner.outerName.replace('/', '.'));
        json.put("simple_name", inner.outerName == null ? null : inner.innerName);
      }
    }
    if (!isPlatform) {
      json.put("wiring", Wiring.of(classFiles, node));
      json.put("is_data", new Stereotypes(classFiles).isData(node));
      json.put("fields", fields(node));
      String generated = Mappers.implementationOf(classFiles, name);
      json.put("implementation", generated == null ? null : generated.replace('/', '.'));
    }
    boolean isKotlin = kotlin != null && kotlin.of(node) != null;
    if (kotlin != null) {
      kotlin.describe(node, json);
    }
    json.put("members", members(node, isKotlin ? new KotlinMembers(kotlin, node) : null));
    return json;
  }

  /** The instance fields, private ones too, each with what its constraints demand. */
  private static JsonArray fields(ClassNode node) {
    List<Constraint> constraints = Constraint.allOf(node);
    JsonArray fields = new JsonArray();
    for (FieldNode field : Stereotypes.instanceFields(node)) {
      JsonObject json = member(field.name, field.access, field.desc, field.signature);
      for (Constraint constraint : constraints) {
        if (constraint.field.equals(field)) {
          json.put("is_constrained", true);
          json.put("needs_value", constraint.needsValue());
          json.put("example", constraint.needsValue() ? constraint.example() : null);
        }
      }
      fields.add(json);
    }
    return fields;
  }

  private static JsonArray members(ClassNode node, KotlinMembers kotlin) {
    JsonArray members = new JsonArray();
    for (FieldNode field : node.fields) {
      JsonObject member = member(field.name, field.access, field.desc, field.signature);
      if (admit(member, kotlin)) {
        members.add(member);
      }
    }
    for (MethodNode method : node.methods) {

      JsonObject member = member(method.name, method.access, method.desc, method.signature);
      if (!method.name.equals("<clinit>") && admit(member, kotlin)) {
        member.put("exceptions", new JsonArray(method.exceptions));
        addRecipe(method.invisibleAnnotations, member);
        members.add(member);
      }
    }
    return members;
  }

  /** Whether to list a member. In a Kotlin class, this also adds its declaration. */
  private static boolean admit(JsonObject member, KotlinMembers kotlin) {
    int access = member.getInt("access");
    if (kotlin == null) {
      return (access & HIDDEN) == 0;
    }
    String name = member.getString("name");
    String descriptor = member.getString("descriptor");
    JsonObject declaration = kotlin.of(name, descriptor);
    if (declaration == null) {
      // It cannot be called, but it stands in the way of a stub.
      return (access & Opcodes.ACC_ABSTRACT) != 0 && !kotlin.hasBody(name, descriptor);
    }
    member.put("kotlin", declaration);
    member.putIfAbsent("signature", declaration.get("signature"));
    return (access & Opcodes.ACC_PRIVATE) == 0;
  }

  private static JsonObject member(String name, int access, String descriptor, String signature) {
    JsonObject json = new JsonObject();
    json.put("name", name);
    json.put("access", access);
    json.put("descriptor", descriptor);
    if (signature != null) {
      json.put("signature", signature);
    }
    return json;
  }

  private static void addRecipe(List<AnnotationNode> annotations, JsonObject member) {
    for (int i = 0; annotations != null && i < annotations.size(); i++) {
      AnnotationNode annotation = annotations.get(i);
      if (annotation.desc.equals("Ltestsmith/runtime/Source;")) {
        JsonObject recipe = new JsonObject();
        for (int pair = 0; pair < annotation.values.size(); pair += 2) {
          recipe.put((String) annotation.values.get(pair), annotation.values.get(pair + 1));
        }
        member.put("recipe", recipe);
      }
    }
  }

  private static String plainSignature(ClassNode node) {
    StringBuilder signature = new StringBuilder();
    if (node.superName != null) {
      signature.append('L').append(node.superName).append(';');
    }
    for (String implemented : node.interfaces) {
      signature.append('L').append(implemented).append(';');
    }
    return signature.toString();
  }
}
