package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Type;

/** Makes the mappers that an injected object depends on, and hands them to each other. */
final class RealMappers {
  private final List<Constructor<?>> constructors = new ArrayList<>();
  private final List<int[]> arguments = new ArrayList<>();
  private final List<Field> fields = new ArrayList<>();

  /** By field: the position of its owner, and that of its value. */
  private final List<int[]> assignments = new ArrayList<>();

  RealMappers(JsonArray plan, ClassLoader loader) throws ReflectiveOperationException {
    for (int position = 0; position < plan.size(); position++) {
      JsonObject mapper = plan.getObject(position);
      Class<?> type = loader.loadClass(mapper.getString("class"));
      Constructor<?> constructor =
          Arrays.stream(type.getDeclaredConstructors())
              .filter(it -> Type.getConstructorDescriptor(it).equals(mapper.get("constructor")))
              .findFirst()
              .orElseThrow(() -> new NoSuchMethodException(type.getName()));
      constructor.setAccessible(true);
      constructors.add(constructor);
      arguments.add(Member.positions(mapper, "arguments"));
      for (Object pair : mapper.getArray("fields")) {
        fields.add(field(type, ((JsonArray) pair).getString(0)));
        assignments.add(new int[] {position, ((JsonArray) pair).getInt(1)});
      }
    }
  }

  Object[] make() throws Throwable {
    Object[] made = new Object[constructors.size()];
    try {
      for (int i = 0; i < made.length; i++) {
        Object[] given = Arrays.stream(arguments.get(i)).mapToObj(at -> made[at]).toArray();
        made[i] = constructors.get(i).newInstance(given);
      }
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    }
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).set(made[assignments.get(i)[0]], made[assignments.get(i)[1]]);
    }
    return made;
  }

  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    throw new NoSuchFieldException(type.getName() + '.' + name);
  }
}
