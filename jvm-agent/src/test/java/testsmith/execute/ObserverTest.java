package testsmith.execute;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ObserverTest {
  private final Output out = new Output();
  private final int start = out.size();

  static class Shared extends RuntimeException {}

  private static final class Hidden extends Shared {}

  private Input observed(String testPackage, Object... values) {
    new Observer(out, testPackage, null, true).putResult(values, values.length - 1);
    Input in = new Input(out.since(start), 0);
    out.truncate(start);
    return in;
  }

  private static Object text(Input in) {
    return Literals.read(Tags.TEXT, in);
  }

  @Test
  void anObservedLiteralIsReadBackAsTheSameValue() {
    List<Object> values =
        Arrays.asList(
            null,
            true,
            (byte) -1,
            '\uffff',
            (short) -2,
            -3,
            Long.MIN_VALUE,
            -0f,
            Double.NaN,
            "é\ud800");
    for (Object value : values) {
      Input in = observed("", value);

      assertEquals(value, Literals.read(in.get(), in));
    }
  }

  @Test
  void anEarlierObjectIsNamedButAnImmutableValueIsStated() {
    Object made = new Object();
    Input in = observed("", "first", made, made);

    assertEquals(Arrays.asList(Tags.SAME, 1), Arrays.asList(in.get(), in.get()));
    assertEquals(Tags.PARSED, observed("", BigDecimal.TEN, BigDecimal.TEN).get());
  }

  @Test
  void anObjectHasTheNearestClassThatTheTestCanName() {
    Input near = observed("testsmith.execute", new Hidden());
    Input far = observed("elsewhere", new Hidden());

    assertEquals(
        Arrays.asList(Tags.OBJECT, "testsmith.execute", "ObserverTest.Shared"),
        Arrays.asList(near.get(), text(near), text(near)));
    assertEquals(
        Arrays.asList(Tags.OBJECT, "java.lang", "RuntimeException"),
        Arrays.asList(far.get(), text(far), text(far)));
  }

  @Test
  void aLongListIsKnownOnlyByItsSize() {
    Input in = observed("", Arrays.asList(Collections.nCopies(17, "a").toArray()));

    assertEquals(Arrays.asList(Tags.LIST, 17, 0), Arrays.asList(in.get(), in.getInt(), in.get()));
  }

  @Test
  void aListOfTheSubjectsOwnIsNeverRead() {
    List<String> own =
        new AbstractList<String>() {
          @Override
          public String get(int index) {
            throw new AssertionError("the observer ran the subject's code");
          }

          @Override
          public int size() {
            return 1;
          }
        };

    assertEquals(Tags.OBJECT, observed("", own).get());
  }
}
