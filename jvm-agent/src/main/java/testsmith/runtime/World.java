package testsmith.runtime;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/**
 * The clock, randomness, locale, time zone and machine that tests see. World 0 is the search's. The
 * others differ from it as much as they can, so that a value on which they all agree is safe to
 * assert.
 *
 * <p>The JVM's real defaults never change: hooks answer in their place while a test runs.
 */
public final class World {
  private static final long SECOND = 1_000_000_000L;
  private static final long MID_2025 = 1_750_242_645L; // 2025-06-18T10:30:45Z
  private static final long START_OF_2026 = 1_767_225_600L;
  private static final long YEAR = 31_556_952L;
  private static final int YEARS = 65;

  /** The marks whose causes vary from world to world only on request. */
  private static final int OPTIONAL = Marks.LOCALE | Marks.ZONE | Marks.MACHINE | Marks.IDENTITY;

  private static final Map<Integer, Machine> machines = new HashMap<>();
  private static final long END_OF_2090 = 3_818_447_999L; // 2090-12-31T23:59:59Z
  private static final long LEAP_DAY_2028 = 1_835_402_584L; // 2028-02-29T02:03:04Z

  /** Few enough that a loop which rejects an extreme value soon gets another. */
  private static final int EXTREME_DRAWS = 8;

  // The lengths have no common factor, so that the worlds mix their entries.
  private static final long[] TICKS = {1_000_000, 1_300_000_000, 0, 1_000, 17_000_000};
  private static final Locale[] LOCALES = {
    Locale.US,
    new Locale("tr", "TR"),
    Locale.GERMANY,
    new Locale("ar"),
    new Locale("th", "TH"),
    Locale.JAPAN,
    Locale.FRANCE
  };
  private static final String[] ZONE_IDS = {
    "UTC",
    "Etc/GMT+12",
    "Pacific/Kiritimati",
    "Asia/Kathmandu",
    "America/Los_Angeles",
    "Europe/London",
    "Australia/Lord_Howe",
    "America/St_Johns"
  };
  private static final Charset[] CHARSETS = {
    StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII
  };
  private static final TimeZone[] zones = new TimeZone[ZONE_IDS.length];
  private static final Timeline ofTest = new Timeline();

  static Timeline timeline = ofTest;
  static long startNanos;
  static long nanoTimeOrigin;
  static long tickNanos;
  static boolean drawsHighest;
  static Machine machine;

  /** Decides the orders that nothing specifies, such as that of {@code Set.of}. */
  static int order;

  /** The world's number, with the marks that it varies in the upper half. */
  private static int selected = -1;

  /** The same for the world that initialisers run in, whichever test triggers them. */
  private static int ofInitialisers;

  private static long seed;
  private static int extremeDraws;
  private static Locale locale;
  private static Charset charset;
  private static int zone;

  static {
    select(0);
  }

  private World() {}

  /** Picks the world of the tests and the initialisers that follow. */
  public static void select(int n) {
    select(n, OPTIONAL);
    selectForInitialisers(n);
  }

  /**
   * Picks the tests' world, with world 0's locale, zone, machine and order unless these marks say.
   */
  public static void select(int n, int marks) {
    if (selected == pack(n, marks)) {
      return;
    }
    selected = pack(n, marks);
    seed = Dice.mix(n + 1L);
    extremeDraws = n == 1 || n == 2 ? EXTREME_DRAWS : 0;
    drawsHighest = n == 2;
    startNanos = start(n);
    nanoTimeOrigin = Dice.mix(seed + 1) >>> 14;
    tickNanos = TICKS[Math.floorMod(n, TICKS.length)];
    int region = (marks & Marks.LOCALE) == 0 ? 0 : n;
    locale = LOCALES[Math.floorMod(region, LOCALES.length)];
    charset = CHARSETS[Math.floorMod(region, CHARSETS.length)];
    zone = (marks & Marks.ZONE) == 0 ? 0 : Math.floorMod(n, ZONE_IDS.length);
    order = (marks & Marks.IDENTITY) == 0 ? 0 : n;
    int machineNumber = (marks & Marks.MACHINE) == 0 ? 0 : n;
    if (!machines.containsKey(machineNumber)) {
      machines.put(machineNumber, new Machine(machineNumber));
    }
    machine = machines.get(machineNumber);
  }

  /** Picks a world for tests and initialisers, but keeps world 0's machine. */
  public static void selectOnUsualMachine(int n) {
    select(n, OPTIONAL & ~Marks.MACHINE);
    ofInitialisers = selected;
  }

  public static void selectForInitialisers(int n) {
    ofInitialisers = pack(n, OPTIONAL);
  }

  /** Says which Java the subject is compiled for, and so may meet on another machine. */
  public static void setOldestRelease(int release) {
    Machine.oldestRelease = Math.max(release, 8);
  }

  /** Whether a written test could run at this time, given in seconds since 1970. */
  public static boolean couldBeToday(long second) {
    return second >= START_OF_2026 && second <= END_OF_2090;
  }

  public static Locale defaultLocale(Locale real) {
    if (!Guard.watching()) {
      return real;
    }
    Guard.mark(Marks.LOCALE);
    return locale;
  }

  public static Charset defaultCharset(Charset real) {
    if (!Guard.watching()) {
      return real;
    }
    Guard.mark(Marks.LOCALE);
    return charset;
  }

  public static TimeZone defaultZone() {
    Guard.mark(Marks.ZONE);
    if (zones[zone] == null) {
      Guard.enterChore();
      try {
        zones[zone] = TimeZone.getTimeZone(ZONE_IDS[zone]);
      } finally {
        Guard.exitChore();
      }
    }
    return zones[zone];
  }

  /** Null unless the property is one that tells the default locale, zone or charset. */
  static String regionalProperty(String key) {
    switch (key) {
      case "user.language":
        return defaultLocale(locale).getLanguage();
      case "user.country":
        return defaultLocale(locale).getCountry();
      case "user.timezone":
        return defaultZone().getID();
      case "file.encoding":
        return defaultCharset(charset).name();
      default:
        return null;
    }
  }

  static int number() {
    return selected & 0xffff;
  }

  static int selected() {
    return selected;
  }

  static void restart() {
    timeline = ofTest;
    ofTest.restart(seed, extremeDraws);
  }

  static void enterInitialiser() {
    resume(ofInitialisers, new Timeline());
    timeline.restart(seed, extremeDraws);
  }

  /** Goes back to a world that {@link #selected} gave, at a point in its time. */
  static void resume(int world, Timeline point) {
    select(world & 0xffff, world >>> 16);
    timeline = point;
  }

  private static int pack(int n, int marks) {
    return n == 0 ? 0 : n | (marks & OPTIONAL) << 16;
  }

  private static long start(int n) {
    if (n == 0) {
      return MID_2025 * SECOND;
    }
    long fraction = (seed >>> 1) % 1_000_000 * 1_000;
    if (n == 1 || n == 2) {
      return (n == 1 ? END_OF_2090 : LEAP_DAY_2028) * SECOND + fraction;
    }
    // Each year gets a world in turn, so that an age or a term that ends in any of them is met.
    long second = START_OF_2026 + (n - 3) % YEARS * YEAR + (Dice.mix(seed) >>> 1) % YEAR;
    return second * SECOND + fraction;
  }
}
