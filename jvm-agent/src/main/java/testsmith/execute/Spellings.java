package testsmith.execute;

import testsmith.runtime.Steps;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The texts from which a test of application code can make an equal value. The controller's
 * render/literals.rs writes the source for each class.
 */
final class Spellings {
  static final int MAX_LENGTH = 80;

  private static final List<Class<?>> PARSED =
      Arrays.asList(
          BigDecimal.class,
          BigInteger.class,
          LocalDate.class,
          LocalDateTime.class,
          LocalTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          YearMonth.class,
          Period.class,
          Instant.class,
          Duration.class,
          UUID.class,
          URI.class);

  /** Spring Data's texts, where the order is by one property or by none. */
  private static final Pattern SORT = Pattern.compile("UNSORTED|[\\w.]+: (ASC|DESC)");

  private static final Pattern PAGE =
      Pattern.compile("Page request \\[number: (\\d+), size (\\d+), sort: (" + SORT + ")]");

  private Spellings() {}

  /** Null if the value has none. */
  static String of(Object value) {
    String text = null;
    String name = value.getClass().getName();
    if (PARSED.contains(value.getClass())) {
      // Spelling a huge number takes long.
      Object digits = value instanceof BigDecimal ? ((BigDecimal) value).unscaledValue() : value;
      boolean isHuge =
          digits instanceof BigInteger && ((BigInteger) digits).bitLength() > 3 * MAX_LENGTH;
      text = isHuge ? null : value.toString();
    } else if (name.equals("org.springframework.data.domain.PageRequest")) {
      Matcher page = PAGE.matcher(countedText(value));
      text = page.matches() ? page.replaceFirst("$1 $2 $3") : null;
    } else if (name.equals("org.springframework.data.domain.Sort")) {
      text = SORT.matcher(countedText(value)).matches() ? countedText(value) : null;
    }
    return text != null && text.length() <= MAX_LENGTH ? text : null;
  }

  /** A library's code counts steps, of which the test may have none left. */
  private static String countedText(Object value) {
    try {
      return value.toString();
    } catch (Steps.Exhausted late) {
      return "";
    }
  }

  /** The text of one of JDBC's dates, which depends on the time zone. Null for any other value. */
  static String inZone(Object value) {
    // By name, since the JDK may lack the module.
    String name = value.getClass().getName();
    try {
      boolean isExact =
          name.equals("java.sql.Date")
              ? Date.valueOf(value.toString()).equals(value)
              : name.equals("java.sql.Timestamp")
                  && Timestamp.valueOf(value.toString()).equals(value);
      return isExact ? value.toString() : null;
    } catch (IllegalArgumentException outOfRange) {
      return null;
    }
  }
}
