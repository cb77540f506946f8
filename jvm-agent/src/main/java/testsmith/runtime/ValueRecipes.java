package testsmith.runtime;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.Pattern;

/** How a person would make the JDK's numbers, dates, exceptions and reflective objects. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"})
public final class ValueRecipes {
  private ValueRecipes() {}

  @Source(value = "new {java.lang.Object}()", kotlin = "{kotlin.Any}()")
  public static Object object() {
    return new Object();
  }

  @Source("new {java.lang.StringBuilder}($0)")
  public static StringBuilder builder(String text) {
    return new StringBuilder(text);
  }

  @Source("new {java.lang.StringBuffer}($0)")
  public static StringBuffer stringBuffer(String text) {
    return new StringBuffer(text);
  }

  @Source(value = "{java.math.BigInteger}.valueOf($0)", inline = true)
  public static BigInteger bigInteger(long value) {
    return BigInteger.valueOf(value);
  }

  @Source(value = "{java.math.BigInteger}.valueOf($0).shiftLeft(64)", inline = true)
  public static BigInteger hugeInteger(long value) {
    return BigInteger.valueOf(value).shiftLeft(64);
  }

  @Source(value = "{java.math.BigDecimal}.valueOf($0)", inline = true)
  public static BigDecimal wholeDecimal(long value) {
    return BigDecimal.valueOf(value);
  }

  @Source(value = "{java.math.BigDecimal}.valueOf($0, 2)", inline = true)
  public static BigDecimal cents(long value) {
    return BigDecimal.valueOf(value, 2);
  }

  @Source(value = "new {java.math.BigInteger}($0)", inline = true, fromDigits = true)
  public static BigInteger solvedInteger(String digits) {
    return new BigInteger(matching(digits, "-?(0|[1-9][0-9]*)"));
  }

  @Source(value = "new {java.math.BigDecimal}($0)", inline = true, fromDigits = true)
  public static BigDecimal solvedDecimal(String digits) {
    return new BigDecimal(matching(digits, "-?(0|[1-9][0-9]*)(\\.[0-9]+)?"));
  }

  /**
   * A mutation may change the digits into anything, and with an exponent a sum could take hours.
   */
  private static String matching(String digits, String form) {
    if (digits == null || !digits.matches(form)) {
      throw new Unwritable("a number that is not in plain digits");
    }
    return digits;
  }

  @Source(value = "{java.math.MathContext}.DECIMAL32", inline = true)
  public static MathContext precision() {
    return MathContext.DECIMAL32;
  }

  @Source(value = "{java.util.Locale}.ROOT", inline = true)
  public static Locale root() {
    return Locale.ROOT;
  }

  @Source(value = "{java.util.Locale}.US", inline = true)
  public static Locale us() {
    return Locale.US;
  }

  @Source(value = "{java.util.Locale}.GERMANY", inline = true)
  public static Locale germany() {
    return Locale.GERMANY;
  }

  @Source(value = "{java.util.Locale}.FRENCH", inline = true)
  public static Locale french() {
    return Locale.FRENCH;
  }

  @Source("{java.util.Locale}.forLanguageTag($0)")
  public static Locale locale(String tag) {
    return Locale.forLanguageTag(tag);
  }

  @Source("{java.util.TimeZone}.getTimeZone(\"UTC\")")
  public static TimeZone utcZone() {
    return TimeZone.getTimeZone("UTC");
  }

  @Source("{java.util.TimeZone}.getTimeZone(\"America/New_York\")")
  public static TimeZone summerTimeZone() {
    return TimeZone.getTimeZone("America/New_York");
  }

  @Source(value = "{java.time.ZoneOffset}.UTC", inline = true)
  public static ZoneOffset utc() {
    return ZoneOffset.UTC;
  }

  @Source(value = "{java.time.ZoneId}.of(\"Europe/Paris\")", inline = true)
  public static ZoneId paris() {
    return ZoneId.of("Europe/Paris");
  }

  @Source("new {java.util.Date}($0)")
  public static Date date(long millis) {
    return new Date(millis);
  }

  @Source("new {java.util.GregorianCalendar}($0, $1, $2)")
  public static GregorianCalendar calendar(int year, int month, int day) {
    return new GregorianCalendar(year, month, day);
  }

  @Source(value = "{java.time.Instant}.ofEpochMilli($0)", inline = true)
  public static Instant instant(long millis) {
    return Instant.ofEpochMilli(millis);
  }

  @Source(value = "{java.time.Duration}.ofSeconds($0)", inline = true)
  public static Duration seconds(long seconds) {
    return Duration.ofSeconds(seconds);
  }

  @Source(value = "{java.time.Duration}.ofMillis($0)", inline = true)
  public static Duration millis(long millis) {
    return Duration.ofMillis(millis);
  }

  @Source(value = "{java.time.Period}.of($0, $1, $2)", inline = true)
  public static Period period(int years, int months, int days) {
    return Period.of(years, months, days);
  }

  @Source("{java.time.LocalDate}.of($0, $1, $2)")
  public static LocalDate localDate(int year, int month, int day) {
    return LocalDate.of(year, month, day);
  }

  @Source(value = "{java.time.LocalDate}.of(2020, 1, 15)", inline = true)
  public static LocalDate someDate() {
    return LocalDate.of(2020, 1, 15);
  }

  /** Code that looks at the clock may be given no date on which its test could run. */
  @Source(value = "{java.time.LocalDate}.of(2999, 1, 15)", inline = true)
  public static LocalDate distantDate() {
    return LocalDate.of(2999, 1, 15);
  }

  @Source("{java.time.LocalTime}.of($0, $1)")
  public static LocalTime localTime(int hour, int minute) {
    return LocalTime.of(hour, minute);
  }

  @Source("{java.time.LocalDateTime}.of($0, $1)")
  public static LocalDateTime dateTime(LocalDate date, LocalTime time) {
    return LocalDateTime.of(date, time);
  }

  @Source("{java.time.ZonedDateTime}.ofInstant($0, $1)")
  public static ZonedDateTime zoned(Instant instant, ZoneId zone) {
    return ZonedDateTime.ofInstant(instant, zone);
  }

  @Source("{java.time.OffsetDateTime}.ofInstant($0, $1)")
  public static OffsetDateTime offset(Instant instant, ZoneId zone) {
    return OffsetDateTime.ofInstant(instant, zone);
  }

  @Source("{java.time.Clock}.fixed($0, $1)")
  public static Clock clock(Instant instant, ZoneId zone) {
    return Clock.fixed(instant, zone);
  }

  @Source(value = "new {java.util.UUID}($0, $1)", inline = true)
  public static UUID uuid(long high, long low) {
    return new UUID(high, low);
  }

  @Source("new {java.util.Random}($0)")
  public static Random random(long seed) {
    return new Random(seed);
  }

  @Source("{java.util.regex.Pattern}.compile($0)")
  public static Pattern pattern(String regex) {
    return Pattern.compile(regex);
  }

  @Source("new {java.lang.RuntimeException}($0)")
  public static RuntimeException unchecked(String message) {
    return new RuntimeException(message);
  }

  @Source("new {java.io.IOException}($0)")
  public static IOException checked(String message) {
    return new IOException(message);
  }

  @Source("new {java.lang.Exception}($0, $1)")
  public static Exception caused(String message, Throwable cause) {
    return new Exception(message, cause);
  }

  @Source("new {java.lang.Error}($0)")
  public static Error error(String message) {
    return new Error(message);
  }

  @Source("new {java.lang.Thread}(\"worker\")")
  public static Thread thread() {
    return new Thread("worker");
  }

  @Source(
      value = "{java.lang.Runnable}::run",
      kotlin = "{java.util.concurrent.Executor}(Runnable::run)")
  public static Executor direct() {
    return Runnable::run;
  }

  /** The one pool that a test need not shut down. */
  @Source(value = "{java.util.concurrent.ForkJoinPool}.commonPool()", inline = true)
  public static ForkJoinPool commonPool() {
    return ForkJoinPool.commonPool();
  }

  @Source("$0.getClassLoader()")
  public static ClassLoader loader(Class<?> type) {
    return type.getClassLoader();
  }

  @Source("$0.getGenericSuperclass()")
  public static Type superclass(Class<?> type) {
    return type.getGenericSuperclass();
  }

  @Source(
      value = "({java.lang.reflect.ParameterizedType}) $0.getGenericInterfaces()[0]",
      kotlin = "$0.genericInterfaces[0] as {java.lang.reflect.ParameterizedType}")
  public static ParameterizedType parameterized(Class<?> type) {
    return (ParameterizedType) type.getGenericInterfaces()[0];
  }

  @Source("$0.getTypeParameters()[0]")
  public static TypeVariable<?> variable(Class<?> type) {
    return type.getTypeParameters()[0];
  }

  @Source("$0.getActualTypeArguments()[0]")
  public static Type argument(ParameterizedType type) {
    return type.getActualTypeArguments()[0];
  }

  @Source(
      value =
          "({java.lang.reflect.ParameterizedType}) {java.util.List}.class.getMethod(\"addAll\","
              + " {java.util.Collection}.class).getGenericParameterTypes()[0]",
      kotlin =
          "{kotlin.collections.List}::class.java.getMethod(\"addAll\","
              + " {kotlin.collections.Collection}::class.java).genericParameterTypes[0] as"
              + " {java.lang.reflect.ParameterizedType}")
  public static ParameterizedType wildcarded() throws NoSuchMethodException {
    return (ParameterizedType)
        List.class.getMethod("addAll", Collection.class).getGenericParameterTypes()[0];
  }

  @Source(
      value =
          "({java.lang.reflect.GenericArrayType}) {java.util.List}.class.getMethod(\"toArray\","
              + " {java.lang.Object}[].class).getGenericReturnType()",
      kotlin =
          "{kotlin.collections.List}::class.java.getMethod(\"toArray\","
              + " Array<Any>::class.java).genericReturnType as"
              + " {java.lang.reflect.GenericArrayType}")
  public static GenericArrayType genericArray() throws NoSuchMethodException {
    return (GenericArrayType)
        List.class.getMethod("toArray", Object[].class).getGenericReturnType();
  }

  @Source(
      value = "{java.lang.String}.class.getMethod(\"charAt\", int.class)",
      kotlin = "{kotlin.String}::class.java.getMethod(\"charAt\", {kotlin.Int}::class.java)")
  public static Method method() throws NoSuchMethodException {
    return String.class.getMethod("charAt", int.class);
  }

  @Source(
      value = "{java.util.Arrays}.class.getMethod(\"asList\", {java.lang.Object}[].class)",
      kotlin = "{java.util.Arrays}::class.java.getMethod(\"asList\", Array<Any>::class.java)")
  public static Method staticMethod() throws NoSuchMethodException {
    return Arrays.class.getMethod("asList", Object[].class);
  }

  @Source(
      value = "{java.lang.Integer}.class.getField(\"MAX_VALUE\")",
      kotlin = "{kotlin.Int}::class.javaObjectType.getField(\"MAX_VALUE\")")
  public static Field field() throws NoSuchFieldException {
    return Integer.class.getField("MAX_VALUE");
  }

  @Source(
      value = "{java.lang.String}.class.getConstructor({java.lang.String}.class)",
      kotlin = "{kotlin.String}::class.java.getConstructor({kotlin.String}::class.java)")
  public static Constructor<String> constructor() throws NoSuchMethodException {
    return String.class.getConstructor(String.class);
  }
}
