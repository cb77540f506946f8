package testsmith.load;

import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassPathTest {
  @TempDir Path folder;

  @Test
  void theFirstEntryWins() throws IOException {
    String first =
        Samples.jar(folder.resolve("1.jar"), "", singletonMap("a/B.class", new byte[] {1}));
    String second =
        Samples.jar(folder.resolve("2.jar"), "", singletonMap("a/B.class", new byte[] {2}));
    ClassPath classPath = new ClassPath(Arrays.asList(first, second));

    assertArrayEquals(new byte[] {1}, classPath.read("a.B"));
    assertEquals(2, classPath.resources("a/B.class").size());
    assertNull(classPath.read("a.C"));
  }

  @Test
  void aMultiReleaseJarShowsTheNewestVersionThatTheJdkRuns() throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    files.put("A.class", new byte[] {8});
    files.put("META-INF/versions/11/A.class", new byte[] {11});
    files.put("META-INF/versions/21/A.class", new byte[] {21});
    List<String> multi =
        singletonList(Samples.jar(folder.resolve("m.jar"), "Multi-Release: true\n", files));
    List<String> plain = singletonList(Samples.jar(folder.resolve("p.jar"), "", files));

    assertEquals(8, new ClassPath(multi, 8).read("A")[0]);
    assertEquals(11, new ClassPath(multi, 17).read("A")[0]);
    assertEquals(21, new ClassPath(multi, 25).read("A")[0]);
    assertEquals(8, new ClassPath(plain, 25).read("A")[0]);
  }

  @Test
  void aResourceWithAnAwkwardNameHasAnAddressThatOpens() throws IOException {
    String name = "a b/100% #1.txt";
    String jar = Samples.jar(folder.resolve("my lib.jar"), "", singletonMap(name, new byte[] {7}));

    URL url = new ClassPath(singletonList(jar)).resources(name).get(0);

    assertArrayEquals(new byte[] {7}, Root.drain(url.openStream()));
  }

  @Test
  void aResourceNameCannotLeaveItsFolder() throws IOException {
    Path outside = Files.write(folder.resolve("outside"), new byte[] {1});
    Path classes = Files.createDirectory(folder.resolve("classes"));
    ClassPath classPath = new ClassPath(singletonList(classes.toString()));

    assertNull(classPath.readResource("../outside"));
    assertNull(classPath.readResource(outside.toString()));
    assertNull(classPath.readResource("\0"));
  }
}
