package sample;

import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Currency;
import java.util.UUID;

/** Checks whose real work is in the JDK, where the search has no distances to follow. */
public final class Contact {
  private Contact() {}

  /** Whether the text is an ISO date in the last century or this one. */
  public static boolean isValidDate(String date) {
    try {
      return LocalDate.parse(date).getYear() >= 1900;
    } catch (DateTimeParseException malformed) {
      return false;
    }
  }

  /** Whether the text is the ISO code of a currency that has cents. */
  public static boolean isValidCurrency(String code) {
    try {
      return Currency.getInstance(code).getDefaultFractionDigits() == 2;
    } catch (IllegalArgumentException unknown) {
      return false;
    }
  }

  /** Whether the text is a UUID of a known version. */
  public static boolean isValidUuid(String uuid) {
    try {
      return UUID.fromString(uuid).version() > 0;
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }
}
