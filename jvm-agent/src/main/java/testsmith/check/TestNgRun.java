package testsmith.check;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Runs tests as TestNG does: on one instance, between their configuration methods, and once for
 * each row of a data provider. TestNG's own runner has no way to put all of that under the guards.
 */
final class TestNgRun {
  private static final String ANNOTATIONS = "org.testng.annotations.";

  private final Class<?> testClass;
  private final Referee referee;

  /** Those of superclasses first, and those of one class by their names. */
  private final List<Method> methods;

  private Object instance;

  TestNgRun(Class<?> testClass, Referee referee) {
    this.testClass = testClass;
    this.referee = referee;
    methods = methodsOf(testClass);
  }

  void run() {
    try {
      Constructor<?> constructor = testClass.getDeclaredConstructor();
      constructor.setAccessible(true);
      instance = unwrapped(constructor::newInstance);
      configure(null, "BeforeSuite", "BeforeTest", "BeforeClass");
      for (String test : referee.tests()) {
        methods.stream().filter(it -> it.getName().equals(test)).forEach(this::runTest);
      }
      configure(null, "AfterClass", "AfterTest", "AfterSuite");
    } catch (Throwable failure) {
      referee.failedAsWhole(failure);
    }
  }

  /** A test whose arguments come from anything but a plain data provider is not run. */
  private void runTest(Method test) {
    Method provider = providerOf(test);
    if (provider == null) {
      if (test.getParameterCount() == 0) {
        runRow(test, new Object[0]);
      }
      return;
    }
    List<Object[]> rows;
    referee.starting(test.getName());
    try {
      rows = unwrapped(() -> rowsOf(provider.invoke(instance, argumentsOf(provider, test))));
    } catch (Throwable failure) {
      referee.finished(failure);
      return;
    }
    for (int row = 0; row < rows.size(); row++) {
      referee.inRow("[" + (row + 1) + "]");
      runRow(test, rows.get(row));
    }
    referee.finished(null);
  }

  private void runRow(Method test, Object[] arguments) {
    referee.starting(test.getName());
    Throwable failure = null;
    try {
      configure(test, "BeforeMethod");
      callExpecting(test, arguments);
    } catch (Throwable thrown) {
      failure = thrown;
    }
    try {
      configure(test, "AfterMethod");
    } catch (Throwable thrown) {
      failure = failure == null ? thrown : failure;
    }
    referee.finished(failure);
  }

  private void callExpecting(Method test, Object[] arguments) throws Throwable {
    Class<?>[] expected = element(test, "Test", "expectedExceptions", new Class<?>[0]);
    try {
      unwrapped(() -> test.invoke(instance, arguments));
    } catch (Throwable thrown) {
      if (Arrays.stream(expected).noneMatch(it -> it.isInstance(thrown))) {
        throw thrown;
      }
      return;
    }
    if (expected.length > 0) {
      throw new AssertionError("expected " + expected[0].getName());
    }
  }

  /** Calls the methods with these annotations, unless they need one of TestNG's own objects. */
  private void configure(Method test, String... annotations) throws Throwable {
    for (String annotation : annotations) {
      List<Method> ordered = new ArrayList<>(methods);
      if (annotation.startsWith("After")) {
        Collections.reverse(ordered);
      }
      for (Method method : ordered) {
        if (element(method, annotation, "enabled", false) && needsOnlyTheTest(method)) {
          unwrapped(() -> method.invoke(instance, argumentsOf(method, test)));
        }
      }
    }
  }

  private Method providerOf(Method test) {
    String wanted = element(test, "Test", "dataProvider", "");
    Class<?> owner = element(test, "Test", "dataProviderClass", Object.class);
    boolean isOwn = owner == Object.class;
    for (Method method : isOwn ? methods : methodsOf(owner)) {
      String name = element(method, "DataProvider", "name", null);
      if (name != null
          && wanted.equals(name.isEmpty() ? method.getName() : name)
          && (isOwn || Modifier.isStatic(method.getModifiers()))
          && needsOnlyTheTest(method)) {
        return method;
      }
    }
    return null;
  }

  private static List<Object[]> rowsOf(Object provided) {
    Iterator<?> all =
        provided instanceof Object[]
            ? Arrays.asList((Object[]) provided).iterator()
            : (Iterator<?>) provided;
    List<Object[]> rows = new ArrayList<>();
    all.forEachRemaining(
        row -> rows.add(row instanceof Object[] ? (Object[]) row : new Object[] {row}));
    return rows;
  }

  private static boolean needsOnlyTheTest(Method method) {
    return Arrays.stream(method.getParameterTypes()).allMatch(Method.class::equals);
  }

  private static Object[] argumentsOf(Method method, Method test) {
    return Collections.nCopies(method.getParameterCount(), test).toArray();
  }

  private <T> T unwrapped(Referee.Action<T> reflectiveCall) throws Throwable {
    try {
      return referee.guarded(reflectiveCall);
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  private static List<Method> methodsOf(Class<?> type) {
    List<Method> all = new ArrayList<>();
    Set<String> overriding = new HashSet<>();
    for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
      List<Method> own = new ArrayList<>(Arrays.asList(level.getDeclaredMethods()));
      own.removeIf(
          it ->
              it.isSynthetic()
                  || !overriding.add(it.getName() + Arrays.toString(it.getParameterTypes())));
      own.sort(Comparator.comparing(Method::getName));
      own.forEach(it -> it.setAccessible(true));
      all.addAll(0, own);
    }
    return all;
  }

  /** An element of one of TestNG's annotations, whose classes are the project's. */
  @SuppressWarnings("unchecked")
  private static <T> T element(Method method, String annotation, String name, T otherwise) {
    for (Annotation found : method.getDeclaredAnnotations()) {
      if (found.annotationType().getName().equals(ANNOTATIONS + annotation)) {
        try {
          return (T) found.annotationType().getMethod(name).invoke(found);
        } catch (ReflectiveOperationException e) {
          throw new LinkageError("TestNG's @" + annotation + " has no " + name, e);
        }
      }
    }
    return otherwise;
  }
}
