package testsmith.execute;

import com.grack.nanojson.JsonObject;
import java.lang.reflect.InvocationTargetException;
import testsmith.runtime.EventThread;
import testsmith.runtime.Invoker;

/** Makes a call as {@code SwingUtilities.invokeAndWait} would. */
final class OnEventThread extends Invoker {
  private final Member call;

  OnEventThread(JsonObject plan, Build build) {
    call = build.member(plan.getInt("call"));
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Throwable[] thrown = {null};
    EventThread.invokeAndWait(
        () -> {
          try {
            call.invoke(inputs);
          } catch (Throwable failure) {
            thrown[0] = failure;
          }
        });
    if (thrown[0] == null) {
      return null;
    }
    // An error of the agent's or the JVM's decides the outcome, and must not be hidden.
    throw thrown[0] instanceof Exception ? new InvocationTargetException(thrown[0]) : thrown[0];
  }
}
