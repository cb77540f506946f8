package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.SECOND;
import static testsmith.guard.Call.Operand.THIS;

import testsmith.guard.Call.Operand;
import testsmith.runtime.Dice;
import testsmith.runtime.Extremes;
import testsmith.runtime.Marks;
import testsmith.runtime.VirtualClock;
import testsmith.runtime.World;

/** Where the JDK asks for the time, a random number, or a default of the region. */
final class WorldHooks {
  private static final String RANDOM = "java/util/Random";
  private static final String THREAD_LOCAL = "java/util/concurrent/ThreadLocalRandom";
  private static final String SPLITTABLE = "java/util/SplittableRandom";
  private static final String SECURE = "java/security/SecureRandom";
  private static final String ALGORITHMS =
      "L32X64MixRandom L64X128MixRandom L64X128StarStarRandom L64X256MixRandom L64X1024MixRandom"
          + " L128X128MixRandom L128X256MixRandom L128X1024MixRandom Xoroshiro128PlusPlus"
          + " Xoshiro256PlusPlus";

  private WorldHooks() {}

  static void addTo(HookTable table) {
    table.at("java/util/Locale", "getDefault").filter(World.class, "defaultLocale");
    table.at("java/nio/charset/Charset", "defaultCharset").filter(World.class, "defaultCharset");
    table.at("java/util/TimeZone", "getDefaultRef").replace(World.class, "defaultZone");
    // The parser that it hands out looked at the locale when it was made, perhaps by another test.
    table
        .at("com/sun/org/apache/xml/internal/utils/XMLReaderManager", "getXMLReader?")
        .mark(Marks.LOCALE);
    addClocks(table);
    addGenerators(table);
    addExtremes(table);
  }

  private static void addClocks(HookTable table) {
    virtual(table.at("java/util/Date", "<init>()"));
    virtual(table.at("java/util/GregorianCalendar java/util/JapaneseImperialCalendar", "<init>"));
    virtual(table.at("sun/util/locale/provider/CalendarProviderImpl", "getInstance"));
    virtual(table.at("java/text/SimpleDateFormat", "initializeDefaultCentury"));
    virtual(table.at("java/util/logging/LogRecord", "<init>"));
    virtual(table.at("java/util/zip/ZipOutputStream", "putNextEntry"));
    virtual(table.at("java/net/HttpCookie", "*"));
    String clocks = "java/time/Clock$SystemClock java/time/Clock$SystemInstantSource";
    virtual(table.at(clocks, "millis"));
    table.at(clocks, "instant").replace(VirtualClock.class, "instant");
    table.at("java/time/Clock", "currentInstant?").replace(VirtualClock.class, "instant");
  }

  private static void virtual(HookTable.Row row) {
    row.redirect("java/lang/System.currentTimeMillis()J", VirtualClock.class, "currentTimeMillis");
  }

  // Math.random, shuffling, UUIDs and the names of temporary files all draw from one of these.
  private static void addGenerators(HookTable table) {
    Operand state = THIS.field("seed", "Ljava/util/concurrent/atomic/AtomicLong;");
    Call unseeded = Call.to(Dice.class, "isUnseeded", state);
    table.at(RANDOM, "<init>()").filter(Dice.class, "unseed", state);
    table.at(RANDOM, "next(I)").apply(Edit.shortCut(unseeded, Call.to(Dice.class, "bits", FIRST)));
    table
        .at(RANDOM, "nextGaussian()")
        .apply(Edit.shortCut(unseeded, Call.to(Dice.class, "gaussian")));

    table.at(THREAD_LOCAL, "nextSeed").replace(Dice.class, "draw");
    table.at(THREAD_LOCAL, "nextGaussian()?").replace(Dice.class, "gaussian");

    table.at(SPLITTABLE, "<init>()").redirect("mixGamma(J)J", Dice.class, "unseededGamma");
    table.at(SPLITTABLE, "nextSeed").filter(Dice.class, "splittableSeed", THIS.field("gamma", "J"));

    table.at(SECURE, "nextBytes").replace(Dice.class, "fill", FIRST);
    table.at(SECURE, "generateSeed").replace(Dice.class, "bytes", FIRST);

    // These have no spare state to tell an unseeded one by, so they draw when they are made.
    for (String algorithm : ALGORITHMS.split(" ", -1)) {
      table
          .at("jdk/random/" + algorithm + " jdk/internal/random/" + algorithm, "<init>()?")
          .redirect(
              "java/util/concurrent/atomic/AtomicLong.getAndAdd(J)J", Dice.class, "firstState");
    }
  }

  private static void addExtremes(HookTable table) {
    extreme(table, "nextBoolean()", "anyBoolean");
    extreme(table, "nextInt()", "anyInt");
    extreme(table, "nextInt(I)", "intBelow", FIRST);
    extreme(table, "nextInt(II)", "intBetween", FIRST, SECOND);
    extreme(table, "nextLong()", "anyLong");
    extreme(table, "nextLong(J)", "longBelow", FIRST);
    extreme(table, "nextLong(JJ)", "longBetween", FIRST, SECOND);
    extreme(table, "nextFloat()", "unitFloat");
    extreme(table, "nextDouble()", "unitDouble");
    extreme(table, "nextDouble(D)", "doubleBelow", FIRST);
    extreme(table, "nextDouble(DD)", "doubleBetween", FIRST, SECOND);
  }

  private static void extreme(HookTable table, String method, String hook, Object... bounds) {
    String generators =
        RANDOM + " " + THREAD_LOCAL + " " + SPLITTABLE + " java/util/random/RandomGenerator";
    Call enter = Call.to(Extremes.class, "enter");
    table
        .at(generators, method + "?")
        .apply(Edit.around(enter, Call.to(Extremes.class, hook, bounds)));
  }
}
