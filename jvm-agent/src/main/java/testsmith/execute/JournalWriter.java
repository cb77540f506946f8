package testsmith.execute;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import testsmith.runtime.Contents;
import testsmith.runtime.Journal;
import testsmith.runtime.Marks;

/** Writes the calls that mocks received, with each argument as a stub could state it. */
final class JournalWriter {
  private final Observer observer;
  private final Output out;

  private Journal journal;
  private Object[] values;
  private int done;
  private int marks;

  JournalWriter(Observer observer, Output out) {
    this.observer = observer;
    this.out = out;
  }

  /**
   * {@code values} are those of the test's statements, of which {@code done} have run. Gives the
   * marks for what the written arguments depend on.
   */
  int put(Journal journal, Object[] values, int done) {
    this.journal = journal;
    this.values = values;
    this.done = done;
    marks = 0;
    out.putByte(Tags.JOURNAL);
    for (int method = 0; method < journal.counts.length; method++) {
      int rows = Math.min(journal.counts[method], Journal.MAX_ROWS);
      if (rows > 0) {
        out.putByte(1);
        out.putShort(method);
        out.putInt(journal.counts[method]);
        out.putByte(rows);
        for (int row = 0; row < rows; row++) {
          out.putByte(journal.calls[method][row].length);
          Arrays.stream(journal.calls[method][row]).forEach(this::putArgument);
        }
      }
    }
    out.putByte(0);
    return marks;
  }

  @SuppressWarnings("ReferenceEquality")
  private void putArgument(Object value) {
    Object[] contents = Contents.of(value);
    if (contents == null || Arrays.stream(values, 0, done).anyMatch(it -> it == value)) {
      putElement(value);
    } else if (journal.hasChanged(value)) {
      // A stub would see it as it was, and a verification as it is now.
      out.putByte(Tags.UNKNOWN);
    } else if (value instanceof Map || value instanceof Set) {
      if (observer.hasFactory(value, contents)) {
        putContents(value instanceof Map ? Tags.MAP : Tags.SET, contents);
      } else {
        putElement(value);
      }
    } else {
      putContents(value instanceof List ? Tags.LIST : Tags.ARRAY, contents);
    }
  }

  private void putContents(int tag, Object[] contents) {
    out.putByte(tag);
    out.putInt(contents.length);
    out.putByte(contents.length);
    Arrays.stream(contents).forEach(this::putElement);
  }

  private void putElement(Object value) {
    String date = value == null ? null : Spellings.inZone(value);
    if (date != null) {
      observer.putParsed(value, date);
      marks |= Marks.ZONE;
    } else if (value instanceof Class && observer.isNameable((Class<?>) value)) {
      out.putByte(Tags.CLASS);
      observer.putClass((Class<?>) value);
    } else {
      observer.putAmong(value, values, done);
    }
  }
}
