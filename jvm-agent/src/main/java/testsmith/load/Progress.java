package testsmith.load;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Tells the controller that the worker is alive and which test it is running, through shared memory
 * that outlasts a crash.
 */
public final class Progress {
  private static final int HEARTBEAT = 0;
  private static final int TEST = 4;
  private static final int STATEMENT = 8;

  private static ByteBuffer marker = ByteBuffer.allocate(12);

  private Progress() {}

  /** Reports to {@code shared} from now on: three ints in native order. */
  public static void attach(ByteBuffer shared) {
    marker = shared.duplicate().order(ByteOrder.nativeOrder());
  }

  /** Restarts the controller's wait. */
  public static void beat() {
    marker.putInt(HEARTBEAT, marker.getInt(HEARTBEAT) + 1);
  }

  /** Names the culprit in case the worker is lost, and restarts the controller's wait. */
  public static void at(int test, int statement) {
    marker.putInt(TEST, test);
    marker.putInt(STATEMENT, statement);
    beat();
  }
}
