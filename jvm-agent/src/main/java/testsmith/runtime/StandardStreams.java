package testsmith.runtime;

import java.io.FileDescriptor;
import java.io.InputStream;

/** Takes the process's standard streams away from tests. */
public final class StandardStreams {
  public static final String READS_INPUT = "reads standard input";

  private StandardStreams() {}

  public static void replace() {
    System.setOut(new Sink());
    System.setErr(new Sink());
    System.setIn(new NoInput());
  }

  public static void open(FileDescriptor descriptor) {
    if (descriptor == FileDescriptor.in
        || descriptor == FileDescriptor.out
        || descriptor == FileDescriptor.err) {
      Guard.refuse("opens a standard stream of the process");
    }
  }

  /** Refuses a test, and is empty to anything else. */
  private static final class NoInput extends InputStream {
    @Override
    public int read() {
      Guard.refuse(READS_INPUT);
      return -1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      return read();
    }

    @Override
    public int available() {
      Guard.refuse(READS_INPUT);
      return 0;
    }

    @Override
    public void close() {
      Guard.refuse(Sink.CLOSES);
    }
  }
}
