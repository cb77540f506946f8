package testsmith.web;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Calls Spring by name, since each project brings its own version of it. */
final class Calls {
  private final ClassLoader loader;
  private final Map<String, Class<?>> types = new HashMap<>();

  /** By the class, the name and the classes of the arguments. */
  private final Map<List<Object>, Method> methods = new HashMap<>();

  Calls(ClassLoader loader) {
    this.loader = loader;
  }

  Class<?> type(String name) throws ClassNotFoundException {
    if (!types.containsKey(name)) {
      types.put(name, loader.loadClass(name));
    }
    return types.get(name);
  }

  /** Takes the constructor whose parameters are exactly the classes of the arguments. */
  Object construct(String className, Object... arguments) throws ReflectiveOperationException {
    Class<?>[] types = Arrays.stream(arguments).map(Object::getClass).toArray(Class<?>[]::new);
    Constructor<?> constructor = type(className).getDeclaredConstructor(types);
    constructor.setAccessible(true);
    return constructor.newInstance(arguments);
  }

  /** An array of one element, for a parameter with variable arguments. */
  static Object arrayOf(Object element) {
    Object array = Array.newInstance(element.getClass(), 1);
    Array.set(array, 0, element);
    return array;
  }

  /** Calls a public method, which is static if the target is a class. Throws what it throws. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  <T> T call(Object target, String name, Object... arguments) throws Throwable {
    Class<?> owner = target instanceof Class ? (Class<?>) target : target.getClass();
    List<Object> key = new ArrayList<>(Arrays.asList(owner, name));
    for (Object argument : arguments) {
      key.add(argument.getClass());
    }
    Method method = methods.computeIfAbsent(key, it -> find(owner, name, arguments));
    try {
      return (T) method.invoke(target, arguments);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    }
  }

  private static Method find(Class<?> owner, String name, Object[] arguments) {
    for (Method method : owner.getMethods()) {
      Class<?>[] types = method.getParameterTypes();
      boolean fits = method.getName().equals(name) && types.length == arguments.length;
      for (int i = 0; fits && i < types.length; i++) {
        fits = types[i].isInstance(arguments[i]);
      }
      if (fits) {
        method.setAccessible(true);
        return method;
      }
    }
    throw new NoSuchMethodError(owner.getName() + '.' + name);
  }
}
