package testsmith.check.junit;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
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

  /** JUnit's sources of arguments that run no code of the test class. */
  private static final Pattern LITERAL_SOURCE =
      Pattern.compile(
          "org\\.junit\\.jupiter\\.params\\.provider\\.(Value|Csv|Enum|Null|Empty)ArgumentsProvider");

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

  /** The referee knows all the tests of a nested class by that class's name. */
  static void starting(Class<?> owner, String method) {
    String test = method;
    for (Class<?> type = owner; type.isMemberClass(); type = type.getEnclosingClass()) {
      test = type.getSimpleName();
    }
    referee().starting(test);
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
              .filters((PostDiscoveryFilter) test -> FilterResult.includedIf(canGuard(test)))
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

  /** JUnit calls a factory of arguments or of tests where the guards would not see it. */
  private static boolean canGuard(TestDescriptor test) {
    TestSource source = test.getSource().orElse(null);
    if (!(source instanceof MethodSource)) {
      return true;
    }
    Method method = ((MethodSource) source).getJavaMethod();
    return !AnnotationSupport.isAnnotated(method, TestFactory.class)
        && AnnotationSupport.findRepeatableAnnotations(method, ArgumentsSource.class).stream()
            .allMatch(found -> LITERAL_SOURCE.matcher(found.value().getName()).matches());
  }

  /** JUnit would initialise an enum outside the guards, to look up the constant of a row. */
  private static void initialiseEnums(Method method) {
    for (Class<?> type : method.getParameterTypes()) {
      try {
        if (type.isEnum()) {
          referee().guarded(type::getEnumConstants);
        }
      } catch (Throwable failure) {
        referee().failedAsWhole(failure);
      }
    }
  }

  private static final class Listener implements TestExecutionListener {
    @Override
    public void executionStarted(TestIdentifier identifier) {
      TestSource source = identifier.getSource().orElse(null);
      if (source instanceof MethodSource) {
        MethodSource method = (MethodSource) source;
        if (identifier.isContainer()) {
          initialiseEnums(method.getJavaMethod());
          return;
        }
        starting(method.getJavaClass(), method.getMethodName());
        if (identifier.getUniqueIdObject().getLastSegment().getType().endsWith("invocation")) {
          referee().inRow(identifier.getDisplayName());
        }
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
      TestSource source = identifier.getSource().orElse(null);
      if (source instanceof MethodSource) {
        // A parameterised test fails as a whole if its rows cannot be read.
        if (identifier.isContainer() && failure != null) {
          starting(((MethodSource) source).getJavaClass(), ((MethodSource) source).getMethodName());
        }
        referee().finished(failure);
      } else if (failure != null) {
        referee().failedAsWhole(failure);
      }
    }
  }
}
