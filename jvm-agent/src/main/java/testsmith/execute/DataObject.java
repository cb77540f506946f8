package testsmith.execute;

import com.grack.nanojson.JsonObject;
import java.util.Arrays;
import java.util.function.IntFunction;
import testsmith.runtime.Answers;
import testsmith.runtime.Invoker;
import testsmith.runtime.Unwritable;

/** Makes an entity or a DTO, and sets those of its properties that the test gives a value. */
final class DataObject extends Invoker {
  private final IntFunction<Member> members;
  private final int start;
  private final int arity;

  /** The builder's methods, then the setters. */
  private final int[] properties;

  private final int built;

  /** Negative if there is no builder. */
  private final int build;

  DataObject(JsonObject plan, Build owner) {
    members = owner::member;
    start = plan.getInt("start");
    arity = plan.getInt("arity");
    properties = Member.positions(plan, "properties");
    built = plan.getInt("built");
    build = plan.getInt("build", -1);
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Object object = members.apply(start).invoke(Arrays.copyOf(inputs, arity));
    for (int i = 0; i <= properties.length; i++) {
      if (object == null) {
        throw new Unwritable("a factory or a builder that gives null");
      }
      if (i == built && build >= 0) {
        object = members.apply(build).invoke(new Object[] {object});
      }
      if (i < properties.length && inputs[arity + i] != Answers.Special.DEFAULT) {
        Object result =
            members.apply(properties[i]).invoke(new Object[] {object, inputs[arity + i]});
        object = i < built ? result : object;
      }
    }
    return object;
  }
}
