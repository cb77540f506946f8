package testsmith.check;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Paths;
import java.util.Enumeration;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import testsmith.describe.ClassFiles;
import testsmith.guard.Guards;
import testsmith.load.BuildLoader;
import testsmith.load.ClassPath;

/** Holds the project's Mockito and AssertJ for all runs, since each takes a second to load. */
final class ToolkitLoader extends BuildLoader {
  private static final Pattern OWN =
      Pattern.compile("(org\\.mockito|net\\.bytebuddy|org\\.objenesis|org\\.assertj)\\.");
  private static final String INSTALLER = "net.bytebuddy.agent.Installer";

  private final JUnitLoader junit;
  private boolean isMockitoStarted;

  ToolkitLoader(ClassPath classPath, JUnitLoader junit) {
    super(classPath, platform(), ToolkitLoader::withoutCacheByName);
    this.junit = junit;
    setDefaultAssertionStatus(false);
  }

  /**
   * Objenesis remembers how to make a mock by the name of its class. Mockito draws that name at
   * random, so two runs in one made-up world get the same, and the second would be given an object
   * of the first's class.
   */
  private static byte[] withoutCacheByName(String name, byte[] bytes) {
    if (!name.equals("org.objenesis.ObjenesisBase")) {
      return bytes;
    }
    ClassNode node = ClassFiles.parse(bytes, 0);
    for (MethodNode method : node.methods) {
      if (method.name.equals("<init>") && method.desc.endsWith(";Z)V")) {
        method.instructions.insert(new VarInsnNode(Opcodes.ISTORE, 2));
        method.instructions.insert(new InsnNode(Opcodes.ICONST_0));
      }
    }
    ClassWriter writer = new ClassWriter(0);
    node.accept(writer);
    return writer.toByteArray();
  }

  static boolean holds(String className) {
    return OWN.matcher(className).lookingAt();
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    return SuiteLoader.isJUnit(name) && junit.has(name)
        ? junit.loadClass(name)
        : super.findClass(name);
  }

  /**
   * A parent that shows the JDK alone. Mockito defines a mock beside the mocked class only if its
   * own loader is an ancestor of that class's, and would otherwise mock this loader's copy.
   */
  ClassLoader asAncestor() {
    return new ClassLoader(this) {
      @Override
      protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return platform().loadClass(name);
      }

      @Override
      public URL getResource(String name) {
        return platform().getResource(name);
      }

      @Override
      public Enumeration<URL> getResources(String name) throws IOException {
        return platform().getResources(name);
      }
    };
  }

  /** Starts Mockito outside any test. If that fails, the tests that need it say why. */
  void startMockito() {
    if (isMockitoStarted) {
      return;
    }
    isMockitoStarted = true;
    Thread thread = Thread.currentThread();
    ClassLoader outer = thread.getContextClassLoader();
    thread.setContextClassLoader(this);
    try {
      lendInstrumentation();
      loadClass("org.mockito.Mockito").getMethod("mock", Class.class).invoke(null, Runnable.class);
    } catch (ReflectiveOperationException | IOException | URISyntaxException | LinkageError e) {
      e.printStackTrace(Guards.log());
    } finally {
      thread.setContextClassLoader(outer);
    }
  }

  /**
   * Mockito would attach Byte Buddy's agent through a child process and a socket. It first looks
   * for that agent in the system class loader, where {@code -javaagent} would have put it.
   */
  private void lendInstrumentation()
      throws ReflectiveOperationException, IOException, URISyntaxException {
    Class<?> installer = loadClass(INSTALLER);
    Instrumentation instrumentation = Guards.instrumentation();
    try (JarFile jar =
        new JarFile(
            Paths.get(installer.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toFile())) {
      instrumentation.appendToSystemClassLoaderSearch(jar);
    }
    Class.forName(INSTALLER, true, getSystemClassLoader())
        .getMethod("premain", String.class, Instrumentation.class)
        .invoke(null, "", instrumentation);
  }
}
