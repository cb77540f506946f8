package testsmith.check.junit;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;

/** Runs JUnit 5 tests. */
public final class JupiterDriver extends Driver {
  public JupiterDriver() {
    super(new JupiterTestEngine());
  }

  @Override
  List<DiscoverySelector> select(Class<?> testClass, List<String> tests) {
    Method[] methods = testClass.getDeclaredMethods();
    List<DiscoverySelector> selectors = new ArrayList<>();
    for (String test : tests) {
      for (Method method : methods) {
        if (method.getName().equals(test)
            && AnnotationSupport.isAnnotated(method, Testable.class)) {
          selectors.add(DiscoverySelectors.selectMethod(testClass, method));
        }
      }
      for (Class<?> nested : testClass.getDeclaredClasses()) {
        if (nested.getSimpleName().equals(test)) {
          selectors.add(DiscoverySelectors.selectClass(nested));
        }
      }
    }
    return selectors;
  }
}
