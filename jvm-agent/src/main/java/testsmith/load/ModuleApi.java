package testsmith.load;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Calls the JDK's API for modules by reflection, because the agent also runs on Java 8. */
public final class ModuleApi {
  private ModuleApi() {}

  /**
   * Calls a public method of a public class of the JDK, which may be one of the receiver's bases.
   */
  public static Object call(Object receiver, String name, Object... arguments) {
    return call(receiver.getClass(), receiver, name, arguments);
  }

  /** Calls a method as this class or interface declares it. */
  public static Object callAs(Class<?> type, Object receiver, String name, Object... arguments) {
    return call(type, receiver, name, arguments);
  }

  static Object callStatic(String className, String name, Object... arguments) {
    return call(type(className), null, name, arguments);
  }

  /** The same as {@link #call}, for a method that returns a collection. */
  static List<Object> list(Object receiver, String name) {
    return new ArrayList<>((Collection<?>) call(receiver, name));
  }

  static Class<?> type(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("modules need Java 9 or later", e);
    }
  }

  private static Object call(Class<?> type, Object receiver, String name, Object[] arguments) {
    Class<?> visible = type;
    while (!Modifier.isPublic(visible.getModifiers())) {
      visible = visible.getSuperclass();
    }
    for (Method method : visible.getMethods()) {
      if (method.getName().equals(name) && accepts(method, arguments)) {
        try {
          return method.invoke(receiver, arguments);
        } catch (InvocationTargetException e) {
          throw new IllegalStateException(e.getCause().toString(), e);
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    throw new IllegalStateException(type.getName() + " has no method " + name);
  }

  private static boolean accepts(Method method, Object[] arguments) {
    Class<?>[] parameters = method.getParameterTypes();
    boolean accepts = parameters.length == arguments.length;
    for (int i = 0; accepts && i < parameters.length; i++) {
      accepts = parameters[i].isInstance(arguments[i]);
    }
    return accepts;
  }
}
