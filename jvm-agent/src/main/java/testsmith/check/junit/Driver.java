package testsmith.check.junit;

import java.util.List;
import java.util.function.BiConsumer;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import testsmith.check.Referee;

/** Runs one class on the JUnit Platform with one engine. This package is loaded with JUnit. */
abstract class Driver implements BiConsumer<Class<?>, Referee> {
  /** JUnit creates extensions and runners itself, so they cannot be handed their referee. */
  private static final ThreadLocal<Referee> REFEREE = new ThreadLocal<>();

  private final Launcher launcher;

  Driver(TestEngine engine) {
    launcher =
        LauncherFactory.create(
            LauncherConfig.builder()
                .enableTestEngineAutoRegistration(false)
                .enableLauncherSessionListenerAutoRegistration(false)
                .enableLauncherDiscoveryListenerAutoRegistration(false)
                .enablePostDiscoveryFilterAutoRegistration(false)
                .enableTestExecutionListenerAutoRegistration(false)
                .addTestEngines(engine)
                .build());
  }

  static Referee referee() {
    return REFEREE.get();
  }

  /** Selects these tests, so that they run in this order. */
  abstract List<DiscoverySelector> select(Class<?> testClass, List<String> tests);

  @Override
  public void accept(Class<?> testClass, Referee referee) {
    REFEREE.set(referee);
    try {
      launcher.execute(
          LauncherDiscoveryRequestBuilder.request()
              .selectors(select(testClass, referee.tests()))
              .enableImplicitConfigurationParameters(false)
              .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true")
              .configurationParameter("junit.platform.stacktrace.pruning.enabled", "false")
              .configurationParameter("junit.platform.discovery.listener.default", "logging")
              .build(),
          new Listener());
    } finally {
      REFEREE.remove();
    }
  }

  private static final class Listener implements TestExecutionListener {
    @Override
    public void executionStarted(TestIdentifier identifier) {
      TestSource source = identifier.getSource().orElse(null);
      if (identifier.isTest() && source instanceof MethodSource) {
        referee().starting(((MethodSource) source).getMethodName());
      }
    }

    @Override
    public void executionSkipped(TestIdentifier identifier, String reason) {
      // Jupiter creates the instance before it decides to skip a test.
      referee().finished(new AssertionError("JUnit skipped this test: " + reason));
    }

    @Override
    public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
      Throwable failure = result.getThrowable().orElse(null);
      if (identifier.isTest() && identifier.getSource().orElse(null) instanceof MethodSource) {
        referee().finished(failure);
      } else if (failure != null) {
        referee().failedAsWhole(failure);
      }
    }
  }
}
