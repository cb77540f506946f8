package testsmith.load;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void theMarkerHoldsHeartbeatTestAndStatementInNativeOrder() {
    ByteBuffer marker = ByteBuffer.allocateDirect(12);
    Progress.attach(marker);

    Progress.beat();
    Progress.at(7, 3);

    int[] ints = new int[3];
    marker.order(ByteOrder.nativeOrder()).asIntBuffer().get(ints);
    assertArrayEquals(new int[] {2, 7, 3}, ints);
  }
}
