package testsmith.execute;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The texts from which a test can make an equal value. The controller's render/literals.rs writes
 * the source for each class.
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

  private static final String SPRING_DATA = "org.springframework.data.domain.";

  /** The fields of an order that heeds case, and leaves nulls to the database. */
  private static final Pattern PLAIN_ORDER =
      Pattern.compile("\\[(ASC|DESC), ([\\w.]+), false, NATIVE]");

  private Spellings() {}

  static boolean mayExistFor(Class<?> type) {
    return PARSED.contains(type) || type.getName().startsWith(SPRING_DATA);
  }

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
    } else if (name.equals(SPRING_DATA + "PageRequest")) {
      List<Object> state = state(value);
      String order = state.size() == 3 ? order(state.get(2)) : null;
      text = order == null ? null : state.get(0) + " " + state.get(1) + " " + order;
    } else if (name.equals(SPRING_DATA + "Sort")) {
      text = order(value);
    }
    return text != null && text.length() <= MAX_LENGTH ? text : null;
  }

  /** One of Spring Data's orders, if it is by one property or by none. */
  private static String order(Object sort) {
    List<Object> state = sort.getClass().getName().endsWith(".Sort") ? state(sort) : null;
    if (state == null || state.size() != 1 || !(state.get(0) instanceof List)) {
      return null;
    }
    List<?> orders = (List<?>) state.get(0);
    if (orders.size() != 1) {
      return orders.isEmpty() ? "UNSORTED" : null;
    }
    Matcher plain = PLAIN_ORDER.matcher(state(orders.get(0)).toString());
    return plain.matches() ? plain.group(2) + ": " + plain.group(1) : null;
  }

  /** An object's fields, the superclass's first. Its getters would count steps and leave marks. */
  private static List<Object> state(Object value) {
    List<Object> state = new ArrayList<>();
    try {
      for (Class<?> type = value.getClass(); type != Object.class; type = type.getSuperclass()) {
        int at = 0;
        for (Field field : type.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
            field.setAccessible(true);
            state.add(at++, field.get(value));
          }
        }
      }
    } catch (IllegalAccessException | RuntimeException closed) {
      state.clear();
    }
    return state;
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
