package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.Collection;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import testsmith.runtime.Invoker;
import testsmith.runtime.Journal;
import testsmith.runtime.Mock;

/**
 * Follows a chain of getters, from an object or from an argument that a mock received. Where the
 * written chain would fail, it gives {@link Journal#UNKNOWN}, so that the next can still be tried.
 */
final class Getters extends Invoker {
  private final IntFunction<Member> members;

  /** Members, or else -1 for a list's first element, -2 for its second. */
  private final int[] steps;

  /** By step: the argument of its getter, or null. */
  private final JsonArray keys;

  private final int method;
  private final int call;
  private final int argument;

  /** Null unless the chain starts from an argument. */
  private final Class<?> captured;

  Getters(JsonObject plan, Build build) throws ClassNotFoundException {
    members = build::member;
    steps = Member.positions(plan, "steps");
    keys = plan.getArray("keys");
    method = plan.getInt("method");
    call = plan.getInt("call");
    argument = plan.getInt("argument");
    captured = plan.has("captured") ? build.loader.loadClass(plan.getString("captured")) : null;
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Object value = captured == null ? inputs[0] : capture(Journal.of(inputs[0]));
    for (int i = 0; i < steps.length; i++) {
      int step = steps[i];
      if (value == null || value instanceof Mock.Instance) {
        return Journal.UNKNOWN;
      }
      try {
        value =
            step < 0
                ? element((Collection<?>) value, -1 - step)
                : members.apply(step).invoke(new Object[] {value, keys.get(i)});
      } catch (RuntimeException fromGetter) {
        return Journal.UNKNOWN;
      }
    }
    return value;
  }

  /** Only a list promises an order. */
  private static Object element(Collection<?> elements, int index) {
    if (elements instanceof List) {
      return ((List<?>) elements).get(index);
    }
    if (elements.size() != 1) {
      throw new NoSuchElementException();
    }
    return elements.iterator().next();
  }

  private Object capture(Journal journal) {
    int count = journal == null || method >= journal.counts.length ? 0 : journal.counts[method];
    Object value = call < count ? journal.calls[method][call][argument] : null;
    return captured.isInstance(value) ? value : null;
  }
}
