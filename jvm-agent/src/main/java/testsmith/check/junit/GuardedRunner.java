package testsmith.check.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.Test;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.junit.runners.model.TestClass;

/** JUnit 4's usual runner, with the referee's choice of tests and all their code guarded. */
public final class GuardedRunner extends BlockJUnit4ClassRunner {
  public GuardedRunner(Class<?> testClass) throws InitializationError {
    super(new GuardedClass(testClass));
  }

  @Override
  protected Object createTest() throws InvocationTargetException {
    try {
      // Not a method reference, which javac 8 cannot resolve among the overloads.
      return Driver.referee().guarded(() -> super.createTest());
    } catch (InvocationTargetException fromConstructor) {
      throw fromConstructor;
    } catch (Throwable other) {
      throw new InvocationTargetException(other);
    }
  }

  private static final class GuardedClass extends TestClass {
    GuardedClass(Class<?> testClass) {
      super(testClass);
    }

    @Override
    public List<FrameworkMethod> getAnnotatedMethods(Class<? extends Annotation> annotation) {
      List<FrameworkMethod> methods = new ArrayList<>();
      for (FrameworkMethod method : super.getAnnotatedMethods(annotation)) {
        methods.add(new GuardedMethod(method));
      }
      if (annotation == Test.class) {
        List<String> tests = Driver.referee().tests();
        methods.removeIf(method -> !tests.contains(method.getName()));
        methods.sort(Comparator.comparingInt(method -> tests.indexOf(method.getName())));
      }
      return methods;
    }
  }

  private static final class GuardedMethod extends FrameworkMethod {
    GuardedMethod(FrameworkMethod method) {
      super(method.getMethod());
    }

    @Override
    public Object invokeExplosively(Object target, Object... arguments) throws Throwable {
      return Driver.referee().guarded(() -> super.invokeExplosively(target, arguments));
    }
  }
}
