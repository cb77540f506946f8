package testsmith.describe;

import static testsmith.load.ModuleApi.call;

import com.grack.nanojson.JsonArray;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import testsmith.load.BuildLoader;
import testsmith.load.ClassPath;

/** Finds the packages of the JDK that this JVM does not export to the class path. */
public final class ClosedPackages {
  private ClosedPackages() {}

  /** Those that hold any of these classes, each as {@code module/package}. */
  public static JsonArray of(List<?> classNames) {
    Set<String> closed = new TreeSet<>();
    if (ClassPath.RUNNING_RELEASE > 8) {
      Object classPath = call(BuildLoader.platform(), "getUnnamedModule");
      for (Object name : classNames) {
        try {
          Class<?> type = Class.forName((String) name, false, BuildLoader.platform());
          Object module = call(type, "getModule");
          Object home = call(type, "getPackageName");
          if (!(Boolean) call(module, "isExported", home, classPath)) {
            closed.add(call(module, "getName") + "/" + home);
          }
        } catch (ClassNotFoundException | LinkageError notTheJdks) {
          // The class path's own packages are open to it.
        }
      }
    }
    return new JsonArray(closed);
  }
}
