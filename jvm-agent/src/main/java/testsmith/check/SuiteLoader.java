package testsmith.check;

import java.util.List;
import testsmith.load.BuildLoader;
import testsmith.load.ClassPath;
import testsmith.runtime.Statics;
import testsmith.runtime.Steps;

/** A fresh build of the subject, with the compiled suites in its packages and JUnit in sight. */
final class SuiteLoader extends BuildLoader {
  private static final String[] FROM_JUNIT = {
    "org.junit.", "junit.", "org.opentest4j.", "org.apiguardian.", JUnitLoader.DRIVER_PACKAGE
  };

  final Statics statics;

  /** An initialiser has rejected a made-up answer, and its class can no longer be used. */
  boolean wasMisled;

  final Hooking hooking;
  private final JUnitLoader junit;
  private final List<Suite> suites;

  /** Null unless a suite uses Mockito or AssertJ. */
  private final ToolkitLoader toolkit;

  // JUnit's loader is not the parent, or its resources and its old Hamcrest would hide the
  // subject's.
  SuiteLoader(
      ClassPath classPath,
      JUnitLoader junit,
      ToolkitLoader toolkit,
      Hooking hooking,
      List<Suite> suites) {
    super(
        classPath,
        toolkit == null ? platform() : toolkit.asAncestor(),
        hooking.origins,
        hooking::rewrite);
    this.hooking = hooking;
    statics = hooking.staticsOf(this);
    this.junit = junit;
    this.suites = suites;
    this.toolkit = toolkit;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    for (Suite suite : suites) {
      byte[] bytes = suite.classes.get(name);
      if (bytes != null) {
        return define(name, hooking.withHooks(name, bytes));
      }
    }
    if (toolkit != null && ToolkitLoader.holds(name)) {
      return toolkit.loadClass(name);
    }
    if (isJUnit(name) && junit.has(name)) {
      return junit.loadClass(name);
    }
    try {
      return super.findClass(name);
    } catch (ClassNotFoundException absent) {
      if (name.startsWith("org.hamcrest.")) {
        return junit.loadClass(name);
      }
      throw absent;
    }
  }

  boolean hasSlowInitialiser() {
    return Steps.SLOW_CLASSES.stream().anyMatch(name -> findLoadedClass(name) != null);
  }

  static boolean isJUnit(String name) {
    for (String prefix : FROM_JUNIT) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
