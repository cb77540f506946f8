package testsmith.guard.checks;

import static java.util.Collections.emptyMap;
import static java.util.Collections.singletonMap;
import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.inWorld;
import static testsmith.guard.checks.Check.marks;
import static testsmith.guard.checks.Check.refused;
import static testsmith.guard.checks.Check.use;
import static testsmith.runtime.Marks.ENVIRONMENT;
import static testsmith.runtime.Marks.MACHINE;
import static testsmith.runtime.Marks.QUESTION;

import java.awt.Point;
import java.io.File;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import testsmith.runtime.Guard;
import testsmith.runtime.Variables;

/** Variables, properties, separators, the files that initialisers read, and the JDK's logging. */
public final class MachineChecks {
  private static final String TOO_LARGE = "makes more than 8 MB of files";
  private static final Path SECRET = Paths.get("secret.txt").toAbsolutePath();

  private MachineChecks() {}

  public static void run() throws Exception {
    Files.write(SECRET, "hunter2".getBytes(StandardCharsets.UTF_8));
    questions();
    facts();
    separators();
    initialisers();
    logging();
    sizes();
    reflection();
  }

  private static void questions() throws Exception {
    String answers = "[null, /srv/madeupanswer, true, 7]";
    equal("a variable has several answers", answers, inFourWorlds(() -> System.getenv("A")));
    equal("so it has in the map", answers, inFourWorlds(() -> System.getenv().get("A")));
    equal("so has a property", answers, inFourWorlds(() -> System.getProperty("a")));
    equal("among all of them", answers, inFourWorlds(() -> System.getProperties().get("a")));
    equal("and as a number", "[5, 5, 5, 7]", inFourWorlds(() -> Integer.getInteger("a", 5)));
    equal(
        "what the build sets has one answer",
        "[yes, yes, yes, yes]",
        inFourWorlds(() -> System.getProperty("set.by.build")));
    marks("a variable", MACHINE | QUESTION, () -> use(System.getenv("A")));

    Variables.showReal(singletonMap("A", "real"), emptyMap());
    equal("the last check sees the real value", "real", inWorld(0, () -> System.getenv("A")));
    Variables.hideReal();
  }

  private static void facts() throws Exception {
    equal(
        "the user is made up",
        "[user, Guest Account, ci-agent-07, runner]",
        inFourWorlds(() -> System.getProperty("user.name")));
    equal("so is the path", "/home/user/jdk-0", inWorld(0, () -> System.getenv("PATH")));
    equal(
        "so are the processors",
        "[4, 1, 64, 2]",
        inFourWorlds(Runtime.getRuntime()::availableProcessors));
    equal(
        "some machine has a newer Java",
        String.valueOf(Check.JDK + 4),
        inWorld(3, () -> System.getProperty("java.specification.version")));
    marks("the thread's name", MACHINE, () -> use(Thread.currentThread().getName()));
    marks("the system loader", ENVIRONMENT, () -> use(ClassLoader.getSystemResource("absent")));
  }

  private static void separators() throws Exception {
    equal("a format's line end", "\r\n", inWorld(1, () -> String.format("%n")));
    Callable<String> printed =
        () -> {
          StringWriter text = new StringWriter();
          new PrintWriter(text).println();
          return text.toString();
        };
    equal("a writer's line end", "\n \r\n", inWorld(0, printed) + " " + inWorld(1, printed));
    equal("the constants", "\\;", inWorld(1, () -> File.separator + File.pathSeparatorChar));
    equal("a file's text", "a\\b", inWorld(1, () -> new File("a", "b").getPath()));
    equal("a path in a string", "a\\b", inWorld(1, () -> "" + Paths.get("a", "b")));
    equal("a backslash separates", "b", inWorld(1, () -> new File("a\\b").getName()));
    marks("a path's text", MACHINE, () -> use(Paths.get("a", "b").toString()));
    Callable<Integer> roundTrip =
        () -> {
          Path folder = Files.createTempDirectory("a");
          Files.write(Paths.get(folder + File.separator + "b"), new byte[3]);
          return Files.readAllBytes(new File(folder.toFile().getPath(), "b").toPath()).length;
        };
    equal("files work under Windows' separators", 3, inWorld(1, roundTrip));
  }

  private static void initialisers() throws Exception {
    Callable<String> look =
        () -> {
          Guard.enterInitialiser();
          try {
            if (SECRET.toFile().isDirectory()) {
              return "a folder";
            }
            return Files.exists(SECRET) ? Files.readAllLines(SECRET).get(0) : "nothing";
          } finally {
            Guard.exitInitialiser();
          }
        };
    equal(
        "an initialiser sees no file of the user's",
        "[nothing, madeupanswer, a folder, nothing]",
        inFourWorlds(look));
    equal("nor does one without hooks", false, inWorld(0, () -> Configured.IS_THERE));
    Variables.showReal(emptyMap(), emptyMap());
    equal("but for the last check", "hunter2", inWorld(0, look));
    Variables.hideReal();
  }

  private static void logging() {
    Logger log = Logger.getLogger("shop");
    marks("a line of a log", 0, () -> log.log(Level.INFO, "sold {0}", 2));
    marks("looking a logger up", 0, () -> use(Logger.getLogger("till")));
    refused("a level", "changes a logging setting", () -> log.setLevel(Level.OFF));
    refused(
        "harm in a message",
        "writes a file outside its temporary folder",
        () -> log.info(() -> "" + SECRET.toFile().delete()));
  }

  private static void sizes() {
    refused(
        "many writes",
        TOO_LARGE,
        () -> {
          try (FileOutputStream out = new FileOutputStream(File.createTempFile("big", ""))) {
            for (int i = 0; i < 9; i++) {
              out.write(new byte[1 << 20]);
            }
          }
        });
    refused(
        "one large write",
        TOO_LARGE,
        () -> Files.write(Files.createTempFile("big", ""), new byte[9 << 20]));
    refused(
        "a sparse file",
        TOO_LARGE,
        () -> {
          try (RandomAccessFile file = new RandomAccessFile(File.createTempFile("big", ""), "rw")) {
            file.setLength(1L << 40);
          }
        });
  }

  private static void reflection() throws Exception {
    Field value = Integer.class.getDeclaredField("value");
    refused(
        "changing a shared number",
        "changes an object of the JDK's by reflection",
        () -> value.setInt(1, 0));
    Field visible = Point.class.getField("x");
    marks("a public field", 0, () -> visible.set(new Point(), 1));
  }

  private static String inFourWorlds(Callable<?> question) throws Exception {
    List<Object> answers = new ArrayList<>();
    for (int world = 0; world < 4; world++) {
      answers.add(inWorld(world, question));
    }
    return answers.toString();
  }

  private static final class Configured {
    static final boolean IS_THERE = SECRET.toFile().exists();
  }
}
