package testsmith.describe;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;

/** MapStruct's mappers, and the classes that it generates for them. Names are internal. */
public final class Mappers {
  private static final String MAPPER = "Lorg/mapstruct/Mapper;";

  private Mappers() {}

  /** The class that MapStruct generated for a type. Null if the type is no mapper. */
  public static String implementationOf(ClassFiles classFiles, String name) {
    ClassNode type = classFiles.header(name);
    AnnotationNode mapper =
        type == null ? null : Annotations.find(type.invisibleAnnotations, MAPPER);
    if (mapper == null) {
      return null;
    }
    int slash = name.lastIndexOf('/');
    String home =
        Annotations.value(mapper, "implementationPackage", "<PACKAGE_NAME>")
            .replace("<PACKAGE_NAME>", name.substring(0, Math.max(slash, 0)))
            .replace('.', '/');
    String simple =
        Annotations.value(mapper, "implementationName", "<CLASS_NAME>Impl")
            .replace("<CLASS_NAME>", name.substring(slash + 1));
    String generated = home.isEmpty() ? simple : home + '/' + simple;
    return classFiles.header(generated) == null ? null : generated;
  }

  /** Whether a class is a mapper, or was generated for one. */
  public static boolean isEither(ClassFiles classFiles, ClassNode type) {
    List<String> names = new ArrayList<>(type.interfaces);
    names.add(type.superName);
    names.add(type.name);
    return names.stream()
        .anyMatch(name -> name != null && implementationOf(classFiles, name) != null);
  }
}
