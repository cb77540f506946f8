package testsmith.load;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import testsmith.runtime.Logging;

/**
 * Tells the project's own classes from those of its dependencies. The project is every folder of
 * the class path, and the jars that hold the packages under test.
 */
public final class Origins {
  private final ClassPath classPath;
  private final Set<Root> underTest = new HashSet<>();
  private boolean testsLogging;
  private boolean testsWeb;
  private boolean sharesWeb;

  public Origins(ClassPath classPath, Collection<String> testPackages) {
    this.classPath = classPath;
    for (String name : testPackages) {
      // The tests of a sealed jar go in a package below the subject's.
      Root root = classPath.rootOfPackage(name);
      underTest.add(root != null ? root : classPath.rootOfPackage(BuildLoader.packageOf(name)));
      testsLogging |= Logging.holds(name + '.');
      testsWeb |= WebStack.holds(name + '.');
    }
  }

  /** A class that the class path lacks is a test's, and so counts as the project's. */
  public boolean isProjects(String binaryName) {
    ClassPath.ClassFile file = classPath.find(binaryName);
    return file == null || file.root instanceof FolderRoot || underTest.contains(file.root);
  }

  /** Whether the class belongs to a dependency, and not to the project or the JDK. */
  public boolean isDependencys(String binaryName) {
    return !binaryName.startsWith("java.") && !isProjects(binaryName);
  }

  /**
   * Whether a class comes from the loader that all builds share for logging. A framework takes up
   * to a second to start, and its state must not be restored under it.
   */
  boolean isSharedLogging(String binaryName) {
    return !testsLogging && Logging.holds(binaryName);
  }

  /** Has the {@link WebStack} come from the loader that builds share, unless it is under test. */
  public void shareWeb() {
    sharesWeb = !testsWeb;
  }

  boolean isSharedWeb(String binaryName) {
    return sharesWeb && WebStack.holds(binaryName);
  }
}
