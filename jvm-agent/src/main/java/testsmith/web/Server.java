package testsmith.web;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import testsmith.runtime.Unwritable;

/**
 * A standalone MockMvc, set up as the written suite sets it up.
 *
 * <p>Setting one up takes as long as hundreds of requests. So it is made once, around an instance
 * that no constructor has touched, and each test's controller lends that instance its fields.
 */
public final class Server {
  static final String SERVLET = "org.springframework.test.web.servlet.";

  private static final int MAX_CAUSES = 20;

  final Controller controller;
  final Calls calls;
  private final Object instance;
  private final List<Field> fields = new ArrayList<>();
  private final Object mockMvc;

  /** Throws whatever Spring has against the controller. It runs code of the project's. */
  public Server(Controller controller, ClassLoader loader) throws Throwable {
    this.controller = controller;
    calls = new Calls(loader);
    Class<?> type = calls.type(controller.name);
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          fields.add(field);
        }
      }
    }
    Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    unsafe.setAccessible(true);
    instance = calls.call(unsafe.get(null), "allocateInstance", type);
    mockMvc = build();
  }

  /** The innermost cause, on one line. Spring's wrappers only say which bean it was making. */
  public static String describe(Throwable rejection) {
    Throwable cause = rejection;
    for (int depth = 0; cause.getCause() != null && depth < MAX_CAUSES; depth++) {
      cause = cause.getCause();
    }
    return cause.toString().replaceAll("[^!-~]+", " ");
  }

  private Object build() throws Throwable {
    Class<?> builders = calls.type(SERVLET + "setup.MockMvcBuilders");
    Object builder = calls.call(builders, "standaloneSetup", Calls.arrayOf(instance));
    List<Object> advice = new ArrayList<>();
    for (String name : controller.advice) {
      advice.add(calls.construct(name));
    }
    calls.call(builder, "setControllerAdvice", (Object) advice.toArray());
    if (controller.takesPageable()) {
      Object resolver = calls.construct(Controller.PAGEABLE_RESOLVER);
      calls.call(builder, "setCustomArgumentResolvers", Calls.arrayOf(resolver));
    }
    if (controller.hasViews) {
      String resolver = "org.springframework.web.servlet.view.InternalResourceViewResolver";
      calls.call(
          builder, "setViewResolvers", Calls.arrayOf(calls.construct(resolver, "/views/", "")));
    }
    return calls.call(builder, "build");
  }

  /** Gives the {@code MvcResult}. Throws the exception that the controller let out, if any. */
  Object perform(Object subject, Object request) throws Throwable {
    copy(subject, instance);
    try {
      return calls.call(calls.call(mockMvc, "perform", request), "andReturn");
    } catch (Exception wrapper) {
      if (!wrapper.getClass().getName().endsWith("ServletException")
          || wrapper.getCause() == null) {
        throw new Unwritable("a request that MockMvc fails on");
      }
      throw wrapper.getCause();
    } finally {
      copy(instance, subject);
    }
  }

  private void copy(Object from, Object to) throws IllegalAccessException {
    for (Field field : fields) {
      field.set(to, field.get(from));
    }
  }
}
