package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Type;
import testsmith.runtime.Answers;
import testsmith.runtime.CalendarRecipes;
import testsmith.runtime.Invoker;
import testsmith.runtime.Journal;
import testsmith.runtime.Mock;
import testsmith.runtime.Parsers;
import testsmith.runtime.TreeRecipes;

/** Makes an object as a container would: constructs it, injects it, and initialises it. */
final class Bean extends Invoker {
  private final Mocks mocks;
  private final RealMappers mappers;
  private final Member constructor;
  private final int arity;

  /** What to inject: the constructor's arguments, then those of each step. */
  private final JsonArray supplies;

  /** Fields and methods. */
  private final List<Object> steps = new ArrayList<>();

  Bean(JsonObject plan, Build build) throws ReflectiveOperationException {
    mocks = new Mocks(plan, build);
    mappers = new RealMappers(plan.getArray("mappers"), build.loader);
    constructor = build.member(plan.getInt("constructor"));
    arity = plan.getInt("arity");
    supplies = plan.getArray("supplies");
    for (Object element : plan.getArray("steps")) {
      JsonObject step = (JsonObject) element;
      Class<?> owner = build.loader.loadClass(step.getString("owner"));
      steps.add(find(owner, step.getString("name"), step.getString("descriptor")));
    }
  }

  /** The field or method, made accessible. */
  static Object find(Class<?> owner, String name, String descriptor)
      throws ReflectiveOperationException {
    if (!descriptor.startsWith("(")) {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    }
    for (Method method : owner.getDeclaredMethods()) {
      if (method.getName().equals(name) && Type.getMethodDescriptor(method).equals(descriptor)) {
        method.setAccessible(true);
        return method;
      }
    }
    throw new NoSuchMethodException(owner.getName() + '.' + name);
  }

  /** Throws what the method throws. */
  static Object call(Method method, Object receiver, Object... arguments) throws Throwable {
    try {
      return method.invoke(receiver, arguments);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    }
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Journal journal = mocks.newJournal();
    Object[] made = mocks.make(inputs, journal);
    Object[] real = mappers.make();
    Object bean = constructor.invoke(supply(0, arity, inputs, made, real));
    journal.owner = bean;
    int next = arity;
    for (Object step : steps) {
      int count = step instanceof Field ? 1 : ((Method) step).getParameterCount();
      Object[] values = supply(next, count, inputs, made, real);
      next += count;
      if (step instanceof Field) {
        ((Field) step).set(bean, values[0]);
      } else {
        call((Method) step, bean, values);
      }
    }
    return bean;
  }

  private Object[] supply(int first, int count, Object[] inputs, Object[] made, Object[] real) {
    Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      JsonObject supply = supplies.getObject(first + i);
      if (supply.has("mock")) {
        values[i] = made[supply.getInt("mock")];
      } else if (supply.has("mapper")) {
        values[i] = real[supply.getInt("mapper")];
      } else {
        values[i] = supply.has("input") ? inputs[supply.getInt("input")] : Answers.Special.DEFAULT;
      }
      if (values[i] == Answers.Special.DEFAULT) {
        values[i] = preset(supply.getString("type"), supply.getString("text"));
      }
    }
    return values;
  }

  /** The controller has checked the text, and writes the same value as source. */
  static Object preset(String descriptor, String text) {
    switch (descriptor) {
      case "Ljava/lang/String;":
        return text;
      case "Z":
        return Boolean.valueOf(text);
      case "I":
        return Integer.valueOf(text);
      case "J":
        return Long.valueOf(text);
      case "D":
        return Double.valueOf(text);
      case "Ljava/math/BigDecimal;":
        return new BigDecimal(text);
      case "Ljava/time/Duration;":
        return Duration.ofMillis(Long.parseLong(text));
      case "Ljava/time/Clock;":
        return CalendarRecipes.clock();
      default:
        String name = Type.getType(descriptor).getClassName();
        return Parsers.holds(name) ? TreeRecipes.mapper(name) : Mock.empty(descriptor);
    }
  }
}
