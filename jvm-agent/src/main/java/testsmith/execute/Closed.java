package testsmith.execute;

import com.grack.nanojson.JsonObject;
import testsmith.runtime.Guard;
import testsmith.runtime.Invoker;
import testsmith.runtime.Pools;
import testsmith.runtime.Steps;

/** Constructs an object that the written test closes in a {@code finally} block. */
final class Closed extends Invoker {
  private final Member call;
  private final Member closer;

  Closed(JsonObject plan, Build build) {
    call = build.member(plan.getInt("call"));
    closer = build.member(plan.getInt("closer"));
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Object made = call.invoke(inputs);
    Pools.closeAfterTest(() -> close(made));
    return made;
  }

  private void close(Object made) {
    try {
      closer.invoke(new Object[] {made});
    } catch (Throwable failure) {
      if (!Steps.exhausted()) {
        Guard.reject("fails when it is closed");
      }
    }
  }
}
