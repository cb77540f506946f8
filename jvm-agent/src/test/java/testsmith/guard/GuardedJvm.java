package testsmith.guard;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import testsmith.guard.checks.Check;
import testsmith.runtime.Guard;

/** The agent and main class of a JVM that runs one class of checks, as if it were a subject. */
public final class GuardedJvm implements ClassFileTransformer {
  public static void premain(String options, Instrumentation instrumentation) {
    Guards.install(instrumentation);
    instrumentation.addTransformer(new GuardedJvm());
  }

  public static void main(String[] arguments) {
    try {
      Class.forName("testsmith.guard.checks." + arguments[0]).getMethod("run").invoke(null);
      loadEveryHookedClass();
      meetAnUnknownJdk();
      Files.write(Paths.get(arguments[1]), Check.verdicts());
      // Like a worker, it runs no shutdown hook. That of AWT on Windows may never end.
      Runtime.getRuntime().halt(0);
    } catch (Exception | Error e) {
      Guard.end();
      e.printStackTrace(Guards.log());
      System.exit(1);
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
    if (name == null || !name.startsWith("testsmith/guard/checks/")) {
      return null;
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    new ClassReader(bytes).accept(new CallSites(writer, true), 0);
    return writer.toByteArray();
  }

  /** Comes last, since it leaves the guards unusable. */
  private static void meetAnUnknownJdk() {
    ClassWriter empty = new ClassWriter(0);
    empty.visit(Opcodes.V1_8, 0, "java/io/FileOutputStream", null, "java/lang/Object", null);
    new JdkTransformer(HookTable.complete())
        .transform(null, "java/io/FileOutputStream", null, null, empty.toByteArray());
    String fault = null;
    try {
      Guard.begin();
      Guard.end();
    } catch (IllegalStateException e) {
      fault = e.getMessage();
    }
    Check.equal(
        "no test runs once a hook has no place",
        "cannot guard java.io.FileOutputStream on this JDK: it has no method open",
        fault);
  }

  /** Fails if any hook is without a place, or leaves a class that does not verify. */
  @SuppressWarnings("ReturnValueIgnored")
  private static void loadEveryHookedClass() {
    for (String name : HookTable.complete().classes()) {
      try {
        // Reflection links a class, and so verifies it, without initialising it.
        Class.forName(name.replace('/', '.'), false, ClassLoader.getSystemClassLoader())
            .getDeclaredConstructors();
      } catch (ClassNotFoundException elsewhere) {
        // It belongs to another JDK or platform.
      }
    }
    Guard.begin();
    Guard.end();
  }
}
