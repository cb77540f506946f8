package testsmith.execute;

import com.grack.nanojson.JsonObject;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import testsmith.runtime.Invoker;
import testsmith.runtime.Unwritable;

/** Makes a call that gives a future, and waits for its result. */
final class Joined extends Invoker {
  private final Member call;
  private final boolean joins;

  Joined(JsonObject plan, Build build) {
    call = build.member(plan.getInt("call"));
    joins = plan.getBoolean("joins");
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Object future = call.invoke(inputs);
    if (future == null) {
      throw new Unwritable("a wait for no future");
    }
    return joins
        ? ((CompletionStage<?>) future).toCompletableFuture().join()
        : ((Future<?>) future).get();
  }
}
