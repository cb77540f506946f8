package testsmith.execute;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import org.junit.jupiter.api.Test;

class DatesTest {
  private static Object[] spellings(int year) {
    Instant instant = Instant.parse(year + "-03-04T00:00:00Z");
    return new Object[] {
      year,
      year + "-03-04",
      LocalDate.of(year, 3, 4),
      YearMonth.of(year, 3),
      instant,
      instant.toEpochMilli()
    };
  }

  @Test
  void aDayInTheComingYearsIsRecognisedInEverySpelling() {
    for (Object date : spellings(2035)) {
      assertTrue(Dates.couldBeToday(date), date::toString);
    }
  }

  @Test
  void thePastAndTheFarFutureAreSafe() {
    for (int year : new int[] {2001, 2999}) {
      for (Object date : spellings(year)) {
        assertFalse(Dates.couldBeToday(date), date::toString);
      }
    }
  }
}
