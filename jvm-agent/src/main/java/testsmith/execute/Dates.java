package testsmith.execute;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import testsmith.runtime.World;

/**
 * Recognises a date on which a written test could run. Code that reads the clock may treat such a
 * date specially for a single day, which trying a few dozen worlds would not show.
 */
final class Dates {
  private static final long DAY = 86_400;
  private static final Pattern ISO_DATE = Pattern.compile("(20\\d\\d)-\\d\\d.*");

  private Dates() {}

  /** A number may be a year or a time in milliseconds. */
  @SuppressWarnings("JavaUtilDate")
  static boolean couldBeToday(Object value) {
    if (value instanceof Integer) {
      return isYear((Integer) value);
    }
    if (value instanceof String) {
      Matcher date = ISO_DATE.matcher((String) value);
      return date.matches() && isYear(Integer.parseInt(date.group(1)));
    }
    if (value instanceof Long) {
      return World.couldBeToday((Long) value / 1000);
    }
    if (value instanceof Date && value.getClass().getName().startsWith("java.")) {
      return World.couldBeToday(((Date) value).getTime() / 1000);
    }
    if (value instanceof Instant) {
      return World.couldBeToday(((Instant) value).getEpochSecond());
    }
    return isYear(yearOf(value));
  }

  private static int yearOf(Object value) {
    if (value instanceof LocalDate) {
      return ((LocalDate) value).getYear();
    }
    if (value instanceof LocalDateTime) {
      return ((LocalDateTime) value).getYear();
    }
    if (value instanceof ZonedDateTime) {
      return ((ZonedDateTime) value).getYear();
    }
    if (value instanceof OffsetDateTime) {
      return ((OffsetDateTime) value).getYear();
    }
    if (value instanceof YearMonth) {
      return ((YearMonth) value).getYear();
    }
    return value instanceof Year ? ((Year) value).getValue() : 0;
  }

  private static boolean isYear(int year) {
    return year > 2000
        && year < 3000
        && World.couldBeToday(LocalDate.of(year, 7, 1).toEpochDay() * DAY);
  }
}
