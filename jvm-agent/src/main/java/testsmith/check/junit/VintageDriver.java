package testsmith.check.junit;

import java.util.Collections;
import java.util.List;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.vintage.engine.VintageTestEngine;

/** Runs JUnit 4 tests. {@link GuardedRunner} picks and orders them. */
public final class VintageDriver extends Driver {
  public VintageDriver() {
    super(new VintageTestEngine());
  }

  @Override
  List<DiscoverySelector> select(Class<?> testClass, List<String> tests) {
    return Collections.singletonList(DiscoverySelectors.selectClass(testClass));
  }
}
