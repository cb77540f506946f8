package testsmith.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import testsmith.guard.checks.Check;

/**
 * Runs each class of checks in a {@link GuardedJvm} with no kernel sandbox, on this JDK and on
 * every one named in {@code TESTSMITH_TEST_JDKS}.
 */
class GuardsTest {
  @TempDir Path folder;

  @TestFactory
  Stream<DynamicNode> filesOutsideTheTemporaryFolderAreLeftAlone() {
    return onEveryJdk("FileChecks");
  }

  @TestFactory
  Stream<DynamicNode> theProcessAndTheNetworkAreLeftAlone() {
    return onEveryJdk("ProcessChecks");
  }

  @TestFactory
  Stream<DynamicNode> nothingWaits() {
    return onEveryJdk("BlockingChecks");
  }

  @TestFactory
  Stream<DynamicNode> threadsTakeTurnsAndEndWithTheTest() {
    return onEveryJdk("ThreadChecks", "-Djava.awt.headless=true");
  }

  @TestFactory
  Stream<DynamicNode> testsSeeTheSelectedWorld() {
    return onEveryJdk("WorldChecks");
  }

  @TestFactory
  Stream<DynamicNode> heavyWorkInTheJdkCountsAsSteps() {
    return onEveryJdk("WorkChecks");
  }

  @TestFactory
  Stream<DynamicNode> unspecifiedOrdersAreMarked() {
    return onEveryJdk("IdentityChecks");
  }

  @TestFactory
  Stream<DynamicNode> identityIsMarkedWhenEveryHashIsOne() {
    return onEveryJdk("IdentityChecks", "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2");
  }

  @TestFactory
  Stream<DynamicNode> theMachineIsMadeUp() {
    return onEveryJdk("MachineChecks", "-Dset.by.build=yes");
  }

  @TestFactory
  Stream<DynamicNode> theFirstUseOfTheJdkIsLikeAnyOther() {
    return onEveryJdk("HarmlessChecks");
  }

  private Stream<DynamicNode> onEveryJdk(String checks, String... options) {
    String more = System.getenv().getOrDefault("TESTSMITH_TEST_JDKS", "");
    return Stream.concat(
            Stream.of(System.getProperty("java.home")),
            Arrays.stream(more.split(File.pathSeparator, -1)))
        .filter(home -> !home.isEmpty())
        .map(home -> dynamicContainer(home, verdicts(home, checks, options)));
  }

  private Stream<DynamicNode> verdicts(String home, String checks, String... options) {
    try {
      return run(home, checks, options).stream()
          .map(line -> line.split("\t", 2))
          .map(v -> dynamicTest(v[0], () -> assertEquals(Check.PASSED, v[1], home + ": " + v[0])));
    } catch (IOException | InterruptedException | URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  private List<String> run(String home, String checks, String... options)
      throws IOException, InterruptedException, URISyntaxException {
    Path root = Files.createTempDirectory(folder, "jvm");
    Path outside = Files.createDirectory(root.resolve("outside"));
    Path log = root.resolve("log");
    Path verdicts = root.resolve("verdicts");
    String classPath =
        String.join(
            File.pathSeparator,
            origin(Guards.class).toString(),
            origin(GuardedJvm.class).toString(),
            origin(ClassReader.class).toString());

    List<String> command = new ArrayList<>();
    command.add(Paths.get(home, "bin", "java").toString());
    command.addAll(Arrays.asList(options));
    // The JVM trusts its own classes, and would run a badly edited one.
    command.add("-Xverify:all");
    command.add("-XX:TieredStopAtLevel=1");
    command.add("-Xbootclasspath/a:" + runtimeJar(root));
    command.add("-javaagent:" + agentJar(root));
    command.add("-Djava.io.tmpdir=" + Files.createDirectory(root.resolve("temporary")));
    command.add("-Djava.util.prefs.userRoot=" + outside);
    command.add("-Dtestsmith.scratch=" + Files.createDirectory(root.resolve("scratch")));
    command.addAll(Arrays.asList("-cp", classPath, GuardedJvm.class.getName(), checks));
    command.add(verdicts.toString());
    Process jvm =
        new ProcessBuilder(command)
            .directory(outside.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      // Only so that a broken guard fails the build instead of hanging it.
      assertTrue(jvm.waitFor(5, TimeUnit.MINUTES), home + " hangs");
    } finally {
      jvm.destroyForcibly();
    }
    assertEquals(0, jvm.exitValue(), home + ": " + new String(Files.readAllBytes(log), UTF_8));
    return Files.readAllLines(verdicts);
  }

  private static Path agentJar(Path root) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", GuardedJvm.class.getName());
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    Path jar = root.resolve("agent.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }

  private static Path runtimeJar(Path root) throws IOException, URISyntaxException {
    Path jar = root.resolve("runtime.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (File file : origin(Guards.class).resolve("testsmith/runtime").toFile().listFiles()) {
        out.putNextEntry(new JarEntry("testsmith/runtime/" + file.getName()));
        Files.copy(file.toPath(), out);
      }
    }
    return jar;
  }

  private static Path origin(Class<?> type) throws URISyntaxException {
    return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
