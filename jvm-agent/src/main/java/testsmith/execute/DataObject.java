package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.objectweb.asm.tree.ClassNode;
import testsmith.describe.Constraint;
import testsmith.runtime.Answers;
import testsmith.runtime.Invoker;
import testsmith.runtime.Mock;
import testsmith.runtime.Unwritable;

/** Makes an entity or a DTO, and sets those of its properties that the test gives a value. */
final class DataObject extends Invoker {
  private final IntFunction<Member> members;
  private final int start;
  private final int arity;

  /** The builder's, then those that are set on the finished object. */
  private final Property[] properties;

  private final int built;

  /** Negative if there is no builder. */
  private final int build;

  private final Map<Field, Constraint> constraints = new LinkedHashMap<>();

  private static final class Property {
    /** Negative for a private field. */
    int member;

    Field field;

    /** The member is a getter, and the value is added to the collection that it gives. */
    boolean isElement;

    /** If not null, the setter takes it before the value. */
    String key;

    /** What it is given if the test gives it nothing. */
    Object preset = Answers.Special.DEFAULT;

    /** How much a test should avoid setting it. */
    int penalty;
  }

  DataObject(JsonObject plan, Build owner) throws ReflectiveOperationException {
    members = owner::member;
    start = plan.getInt("start");
    arity = plan.getInt("arity");
    built = plan.getInt("built");
    build = plan.getInt("build", -1);
    JsonArray planned = plan.getArray("properties");
    properties = new Property[planned.size()];
    for (int i = 0; i < properties.length; i++) {
      properties[i] = property(planned.getObject(i), owner);
    }
    ClassNode made = owner.classFiles.header(Bytecode.internal(plan.getString("class")));
    for (ClassNode level : owner.classFiles.lineage(made)) {
      for (Constraint constraint : Constraint.allOf(level)) {
        constraints.put(field(owner, constraint.owner, constraint.field.name), constraint);
      }
    }
  }

  private static Property property(JsonObject plan, Build build)
      throws ReflectiveOperationException {
    Property property = new Property();
    property.member = plan.getInt("member", -1);
    property.key = plan.getString("key");
    property.isElement = plan.getBoolean("is_element");
    property.penalty = plan.getInt("penalty");
    if (property.member < 0) {
      property.field = field(build, plan.getString("owner"), plan.getString("field"));
    }
    if (plan.has("text")) {
      property.preset = Bean.preset(plan.getString("type"), plan.getString("text"));
    }
    return property;
  }

  private static Field field(Build build, String owner, String name)
      throws ReflectiveOperationException {
    return (Field) Bean.find(build.loader.loadClass(owner.replace('/', '.')), name, "");
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Object object = members.apply(start).invoke(Arrays.copyOf(inputs, arity));
    for (int i = 0; i <= properties.length; i++) {
      if (object != null && i == built && build >= 0) {
        object = members.apply(build).invoke(new Object[] {object});
      }
      if (object == null) {
        throw new Unwritable("a factory or a builder that gives null");
      }
      if (i < properties.length) {
        Object result = set(object, properties[i], inputs[arity + i]);
        object = i < built ? result : object;
      }
    }
    for (Map.Entry<Field, Constraint> entry : constraints.entrySet()) {
      // An invalid object is as good as a null: it is used only where the code asks for one.
      Mock.nulls += entry.getValue().allows(entry.getKey().get(object)) ? 0 : 2;
    }
    return object;
  }

  /** Gives what the setter did, or else the object. */
  private Object set(Object object, Property property, Object given) throws Throwable {
    Object value = given == Answers.Special.DEFAULT ? property.preset : given;
    if (value == Answers.Special.DEFAULT) {
      return object;
    }
    Mock.nulls += property.penalty;
    if (property.field != null) {
      property.field.set(object, value);
      return object;
    }
    if (property.isElement) {
      add(members.apply(property.member).invoke(new Object[] {object}), value);
      return object;
    }
    Object[] arguments =
        property.key == null
            ? new Object[] {object, value}
            : new Object[] {object, property.key, value};
    return members.apply(property.member).invoke(arguments);
  }

  @SuppressWarnings("unchecked")
  private static void add(Object collection, Object element) {
    try {
      ((Collection<Object>) collection).add(element);
    } catch (UnsupportedOperationException readOnly) {
      throw new Unwritable("a collection that cannot be changed");
    }
  }
}
