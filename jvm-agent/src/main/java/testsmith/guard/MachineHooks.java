package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.SECOND;
import static testsmith.guard.Call.Operand.THIS;

import testsmith.runtime.SavedThreadLocal;
import testsmith.runtime.Separators;
import testsmith.runtime.Variables;

/** Where the JDK tells a variable, a property or a separator, and keeps thread-local state. */
final class MachineHooks {
  private static final String SYSTEM = "java/lang/System";
  private static final String STRING = "Ljava/lang/String;";

  private MachineHooks() {}

  static void addTo(HookTable table) {
    table.at(SYSTEM, "getenv(" + STRING).replace(Variables.class, "variable", FIRST);
    table.at(SYSTEM, "getenv()").replace(Variables.class, "variables");
    table.at(SYSTEM, "getProperty(" + STRING + ")").filter(Variables.class, "property", FIRST);
    table
        .at(SYSTEM, "getProperty(" + STRING + STRING)
        .filter(Variables.class, "propertyOr", FIRST, SECOND);

    table.at(SYSTEM, "lineSeparator").replace(Separators.class, "line");
    table
        .at("java/io/File", "getPath getParent() getAbsolutePath getCanonicalPath")
        .filter(Separators.class, "shown");
    table
        .at("sun/nio/fs/UnixPath sun/nio/fs/WindowsPath", "toString")
        .filter(Separators.class, "shown");
    table
        .at("sun/nio/fs/UnixFileSystem sun/nio/fs/WindowsFileSystem", "getSeparator")
        .filter(Separators.class, "shown");
    table
        .at("java/io/UnixFileSystem", "normalize(" + STRING + ")")
        .swap(FIRST, Separators.class, "accepted");
    table.at("sun/nio/fs/UnixPath", "normalizeAndCheck?").swap(FIRST, Separators.class, "accepted");

    String local = "java/lang/ThreadLocal";
    table.at(local, "get()").filter(SavedThreadLocal.class, "got", THIS);
    table.at(local, "set(Ljava/lang/Object;").call(SavedThreadLocal.class, "setting", THIS, FIRST);
    table.at(local, "remove()").call(SavedThreadLocal.class, "removing", THIS);
  }
}
