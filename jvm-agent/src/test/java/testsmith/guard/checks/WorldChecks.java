package testsmith.guard.checks;

import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.inWorld;
import static testsmith.guard.checks.Check.marks;
import static testsmith.guard.checks.Check.use;
import static testsmith.runtime.Marks.CLOCK;
import static testsmith.runtime.Marks.LOCALE;
import static testsmith.runtime.Marks.RANDOM;
import static testsmith.runtime.Marks.ZONE;

import java.nio.charset.Charset;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collections;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import testsmith.runtime.Guard;
import testsmith.runtime.World;

/** The clock, randomness, the region and facts about the machine. */
@SuppressWarnings({"JavaUtilDate", "JavaTimeDefaultTimeZone", "StringCaseLocaleUsage"})
public final class WorldChecks {
  private static final Random SHARED = new Random();

  private WorldChecks() {}

  public static void run() throws Exception {
    clocks();
    randomness();
    extremes();
    regions();

    initialisers();
  }

  private static void clocks() throws Exception {
    long start = Instant.parse("2025-06-18T10:30:45Z").toEpochMilli();
    LongSupplier reference = System::currentTimeMillis;
    equal("currentTimeMillis", start, inWorld(0, () -> System.currentTimeMillis()));
    equal("a reference to it", start, inWorld(0, reference::getAsLong));
    equal("Date", start, inWorld(0, () -> new Date().getTime()));
    equal("Calendar", start, inWorld(0, () -> Calendar.getInstance().getTimeInMillis()));
    equal("Instant", start, inWorld(0, () -> Instant.now().toEpochMilli()));
    equal("Clock", start, inWorld(0, () -> Clock.systemUTC().millis()));
    equal("world 1's year", 2090, inWorld(1, () -> LocalDate.now().getYear()));
    Set<Object> days = new HashSet<>();
    for (int world = 0; world < 50; world++) {
      days.add(inWorld(world, () -> LocalDate.now().getDayOfWeek()));
      days.add(inWorld(world, () -> LocalDate.now().getMonth()));
    }
    equal("50 worlds have every weekday and month", 7 + 12, days.size());
    marks("nanoTime", CLOCK, () -> use(System.nanoTime()));
    marks("today", CLOCK | ZONE, () -> use(LocalDate.now()));
  }

  private static void randomness() throws Exception {
    random("Random", () -> new Random().nextLong());
    random("a static Random", SHARED::nextLong);
    random("a Gaussian", SHARED::nextGaussian);
    random("Math.random", Math::random);
    random("ThreadLocalRandom", () -> ThreadLocalRandom.current().nextInt(1 << 30));
    random("SplittableRandom", () -> new SplittableRandom().nextLong());
    random("SecureRandom", () -> new SecureRandom().nextLong());
    random("UUID", UUID::randomUUID);
    if (Check.JDK >= 17) {
      Class<?> type = Class.forName("java.util.random.RandomGenerator");
      random(
          "RandomGenerator",
          () -> type.getMethod("nextLong").invoke(type.getMethod("getDefault").invoke(null)));
    }
    random(
        "shuffle",
        () -> {
          List<String> letters = Arrays.asList("abcdefghijkl".split("", -1));
          Collections.shuffle(letters);
          return letters;
        });
    marks(
        "making generators",
        0,
        () -> use(Arrays.asList(new Random(), new SecureRandom(), new SplittableRandom())));
    marks(
        "seeded generators",
        0,
        () -> use(new Random(1).nextInt() + new SplittableRandom(1).nextInt()));
    equal("a seeded Random is untouched", -1170105035, inWorld(1, () -> new Random(42).nextInt()));
    equal(
        "so is one seeded later",
        -1170105035,
        inWorld(
            2,
            () -> {
              Random random = new Random();
              random.setSeed(42);
              return random.nextInt();
            }));
  }

  private static void random(String name, Callable<Object> draw) throws Exception {
    marks(name, RANDOM, draw::call);
    equal(name + " repeats", inWorld(0, draw), inWorld(0, draw));
    equal(name + " varies by world", false, inWorld(0, draw).equals(inWorld(3, draw)));
  }

  private static void extremes() throws Exception {
    Callable<String> draws =
        () ->
            SHARED.nextInt(49)
                + " "
                + ThreadLocalRandom.current().nextInt(5, 1000)
                + " "
                + new SecureRandom().nextInt(1000)
                + " "
                + (int) (Math.random() * 1e6);
    equal("world 1 draws low", "0 5 0 0", inWorld(1, draws));
    equal("world 2 draws high", "48 999 999 999999", inWorld(2, draws));
    equal(
        "a rejection loop ends",
        20L,
        inWorld(1, () -> SHARED.ints(0, 99).distinct().limit(20).count()));
  }

  private static void regions() throws Exception {
    Callable<String> region = () -> Locale.getDefault() + " " + ZoneId.systemDefault();
    equal("world 0", "en_US UTC", inWorld(0, region));
    equal("world 1", "tr_TR Etc/GMT+12", inWorld(1, region));
    equal("world 2", "de_DE Pacific/Kiritimati", inWorld(2, region));
    equal("capitals", "\u0130", inWorld(1, () -> "i".toUpperCase()));
    equal("decimals", "1,50", inWorld(2, () -> String.format("%.2f", 1.5)));
    World.select(1, ZONE);
    Guard.begin();
    String zoneOnly = region.call();
    Guard.end();
    World.select(0);
    equal("only what is marked varies", "en_US Etc/GMT+12", zoneOnly);
    marks("the charset", LOCALE, () -> use(Charset.defaultCharset()));
    marks("the zone", ZONE, () -> use(TimeZone.getDefault()));
  }

  private static void initialisers() throws Exception {
    Callable<String> look = () -> System.nanoTime() + " " + SHARED.nextLong();
    Callable<String> initialise =
        () -> {
          Guard.enterInitialiser();
          String seen = look.call();
          Guard.exitInitialiser();
          return seen;
        };
    marks("an initialiser", 0, initialise::call);
    equal(
        "it leaves the test's streams alone",
        inWorld(0, look),
        inWorld(
            0,
            () -> {
              use(initialise.call());
              return look.call();
            }));
    equal(
        "it sees the same in any test",
        inWorld(0, initialise),
        inWorld(
            0,
            () -> {
              use(look.call());
              return initialise.call();
            }));
  }
}
