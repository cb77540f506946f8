package testsmith.execute;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.tree.ClassNode;
import testsmith.describe.ClassFiles;
import testsmith.load.ClassPath;

/** Says whose a class is: the subject's, its project's, or a library's. Names are binary. */
final class Ownership {
  private final ClassPath classPath;
  private final String subject;
  private final Set<String> lineage = new HashSet<>();
  private final Map<String, Boolean> inProject = new HashMap<>();

  Ownership(ClassPath classPath, ClassFiles classFiles, String subject) {
    this.classPath = classPath;
    this.subject = subject;
    for (ClassNode level : classFiles.lineage(classFiles.header(Bytecode.internal(subject)))) {
      lineage.add(outermost(level.name.replace('/', '.')));
    }
  }

  /** The subject, its superclasses, and whatever shares a source file with one of those. */
  boolean isSubjects(String name) {
    return lineage.contains(outermost(name));
  }

  boolean isProjects(String name) {
    return inProject.computeIfAbsent(
        name, unused -> isSubjects(name) || classPath.isOfSameProject(name, subject));
  }

  private static String outermost(String name) {
    int dollar = name.indexOf('$', name.lastIndexOf('.') + 2);
    return dollar < 0 ? name : name.substring(0, dollar);
  }
}
