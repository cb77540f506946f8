package testsmith.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import testsmith.runtime.Guard;

class BuildLoaderTest {
  @TempDir static Path folder;
  private static ClassPath classPath;

  @BeforeAll
  static void buildJar() throws IOException {
    Samples.compile(
        folder,
        "Task",
        "package a; public class Task implements Runnable {"
            + " static int secret = 42; public void run() { assert false; } }");
    Samples.compile(
        folder,
        "Spy",
        "package a; public class Spy implements java.util.concurrent.Callable<Object> {"
            + " public Object call() { return Task.secret; } }");
    Map<String, byte[]> files = new HashMap<>();
    files.put("a/Task.class", Files.readAllBytes(folder.resolve("a/Task.class")));
    files.put("META-INF/services/java.lang.Runnable", "a.Task".getBytes(UTF_8));
    String jar = Samples.jar(folder.resolve("a.jar"), "Implementation-Version: 1.2\n", files);
    classPath = new ClassPath(singletonList(jar));
  }

  private static BuildLoader loader() {
    return new BuildLoader(classPath, BuildLoader.platform(), (name, bytes) -> bytes);
  }

  @Test
  void eachLoaderHasItsOwnClasses() throws Exception {
    assertNotSame(loader().loadClass("a.Task"), loader().loadClass("a.Task"));
  }

  @Test
  void theJdkIsVisibleAndTheAgentsLibrariesAreNot() throws Exception {
    assertSame(java.sql.Date.class, loader().loadClass("java.sql.Date"));
    assertThrows(ClassNotFoundException.class, () -> loader().loadClass("org.objectweb.asm.Type"));
    assertNull(loader().getResource("org/objectweb/asm/Type.class"));
    assertNull(loader().getResourceAsStream("org/objectweb/asm/Type.class"));
  }

  @Test
  void aClassKnowsItsJarAndItsVersion() throws Exception {
    Class<?> task = loader().loadClass("a.Task");

    assertEquals("1.2", task.getPackage().getImplementationVersion());
    assertEquals(
        folder.resolve("a.jar").toFile(),
        new File(task.getProtectionDomain().getCodeSource().getLocation().toURI()));
    assertEquals(0xCA, task.getResourceAsStream("Task.class").read());
  }

  @Test
  void servicesAreFoundAndRunWithAssertionsOn() {
    Runnable task = ServiceLoader.load(Runnable.class, loader()).iterator().next();

    assertThrows(AssertionError.class, task::run);
  }

  @Test
  void aGeneratedClassSharesThePackageOfTheSubject() throws Exception {
    Class<?> spy = loader().define("a.Spy", Files.readAllBytes(folder.resolve("a/Spy.class")));

    assertEquals(42, ((Callable<?>) spy.getConstructor().newInstance()).call());
    assertEquals("1.2", spy.getPackage().getImplementationVersion());
  }

  @Test
  void theTransformRunsOnceAndOutsideTheGuards() throws Exception {
    List<String> seen = new ArrayList<>();
    BuildLoader loader =
        new BuildLoader(
            classPath,
            BuildLoader.platform(),
            (name, bytes) -> {
              assertFalse(Guard.watching());
              seen.add(name);
              return bytes;
            });

    Guard.begin();
    try {
      loader.loadClass("a.Task");
      loader.loadClass("a.Task");
      assertTrue(Guard.watching());
    } finally {
      Guard.end();
    }

    assertEquals(singletonList("a.Task"), seen);
  }
}
