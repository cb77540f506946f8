package testsmith.runtime;

import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;

/** Dates for application code, whose rules compare them with each other and with its clock. */
public final class CalendarRecipes {
  private static final Instant NOW = Instant.parse("2024-06-15T10:00:00Z");

  private CalendarRecipes() {}

  @Source(
      value =
          "{java.time.Clock}.fixed({java.time.Instant}.parse(\"2024-06-15T10:00:00Z\"),"
              + " {java.time.ZoneOffset}.UTC)",
      inline = true)
  public static Clock clock() {
    return Clock.fixed(NOW, ZoneOffset.UTC);
  }

  @Source(value = "{java.time.LocalDate}.of(2024, 6, 15).plusDays($0)", inline = true)
  public static LocalDate inDays(int days) {
    return LocalDate.of(2024, 6, 15).plusDays(days);
  }

  @Source(value = "{java.time.LocalDate}.of(2024, 6, 15).minusYears($0)", inline = true)
  public static LocalDate yearsAgo(int years) {
    return LocalDate.of(2024, 6, 15).minusYears(years);
  }

  @Source(value = "{java.time.LocalDateTime}.of(2024, 6, 15, 10, 0).plusHours($0)", inline = true)
  public static LocalDateTime inHours(int hours) {
    return LocalDateTime.of(2024, 6, 15, 10, 0).plusHours(hours);
  }

  @Source(
      value = "{java.time.Instant}.parse(\"2024-06-15T10:00:00Z\").plusSeconds($0)",
      inline = true)
  public static Instant inSeconds(long seconds) {
    return NOW.plusSeconds(seconds);
  }

  @Source(
      value = "{java.time.OffsetDateTime}.parse(\"2024-06-15T10:00:00Z\").plusHours($0)",
      inline = true)
  public static OffsetDateTime offsetInHours(int hours) {
    return NOW.atOffset(ZoneOffset.UTC).plusHours(hours);
  }

  @Source(
      value = "{java.time.ZonedDateTime}.parse(\"2024-06-15T10:00:00Z\").plusHours($0)",
      inline = true)
  public static ZonedDateTime zonedInHours(int hours) {
    return NOW.atZone(ZoneOffset.UTC).plusHours(hours);
  }

  // Code that looks at the real clock may be given no date on which its test could run.

  @Source(value = "{java.time.LocalDateTime}.of(2999, 1, 15, 10, 0)", inline = true)
  public static LocalDateTime distantDateTime() {
    return LocalDateTime.of(2999, 1, 15, 10, 0);
  }

  @Source(value = "{java.time.Instant}.parse(\"2999-01-15T10:00:00Z\")", inline = true)
  public static Instant distantInstant() {
    return Instant.parse("2999-01-15T10:00:00Z");
  }
}
