package testsmith.describe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.load.ClassPath;

/** The declarations of a class path's classes, read without loading them. Names are internal. */
public final class ClassFiles {
  private final ClassPath classPath;
  private final Map<String, ClassNode> headers = new HashMap<>();

  public ClassFiles(ClassPath classPath) {
    this.classPath = classPath;
  }

  /** Null for a JDK class, and for one that is missing. */
  public byte[] bytes(String name) {
    return name.startsWith("java/") || name.startsWith("[") || PlatformApi.isCompilers(name)
        ? null
        : classPath.read(name.replace('/', '.'));
  }

  /** The class without its code, or null. */
  public ClassNode header(String name) {
    if (!headers.containsKey(name)) {
      headers.put(name, parse(bytes(name), ClassReader.SKIP_CODE));
    }
    return headers.get(name);
  }

  /** A class and those of its superclasses that are on the class path, the topmost first. */
  public List<ClassNode> lineage(ClassNode node) {
    List<ClassNode> lineage = new ArrayList<>();
    for (ClassNode level = node;
        level != null && !lineage.contains(level);
        level = level.superName == null ? null : header(level.superName)) {
      lineage.add(0, level);
    }
    return lineage;
  }

  /** The class that declares the field which {@code owner.name} resolves to, or null. */
  public ClassNode declaringField(String owner, String name) {
    ClassNode node = owner == null ? null : header(owner);
    if (node == null || field(node, name) != null) {
      return node;
    }
    for (String implemented : node.interfaces) {
      ClassNode found = declaringField(implemented, name);
      if (found != null) {
        return found;
      }
    }
    return declaringField(node.superName, name);
  }

  /** The nearest of {@code owner} and its superclasses to declare a method, or null. */
  public ClassNode declaringMethod(String owner, String name, String descriptor) {
    for (ClassNode node = header(owner); node != null; node = header(node.superName)) {
      for (MethodNode method : node.methods) {
        if (method.name.equals(name) && method.desc.equals(descriptor)) {
          return node;
        }
      }
    }
    return null;
  }

  public static FieldNode field(ClassNode node, String name) {
    for (FieldNode field : node.fields) {
      if (field.name.equals(name)) {
        return field;
      }
    }
    return null;
  }

  /** Null if there are no bytes, or they are not a class file. */
  public static ClassNode parse(byte[] bytes, int options) {
    if (bytes == null) {
      return null;
    }
    try {
      ClassNode node = new ClassNode();
      new ClassReader(bytes).accept(node, options);
      return node;
    } catch (RuntimeException malformed) {
      return null;
    }
  }
}
