package testsmith.instrument;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;
import testsmith.describe.CodeFacts;
import testsmith.describe.Mappers;
import testsmith.describe.Stereotypes;
import testsmith.describe.Wiring;
import testsmith.load.ClassPath;

/** Whether a subject is application code, which test libraries it has, and the team's rules. */
public final class Application {
  private static final int JAVA_11 = 55;

  /**
   * The subject gets its dependencies injected, talks to a database or a container, or works on
   * entities.
   */
  public final boolean isApplication;

  /** The subject was compiled for Java 9 or later. */
  public final boolean hasCollectionFactories;

  /** Tests may have mocks. */
  final boolean isEnabled;

  /** Static methods, as {@code a.B#name}. */
  public final List<String> beforeEach;

  public final List<String> afterEach;

  /** Classes, or methods as {@code a.B#name}. */
  final List<String> neverCalled;

  /** Internal names. */
  final List<String> mockedStatics = new ArrayList<>();

  /** Internal names of the timers and thread pools that are mocked wherever they are made. */
  public final Set<String> mockedSchedulers = new TreeSet<>();

  final boolean mocksFinals;
  private final JsonObject toolkit = new JsonObject();

  /** {@code subject} is an internal name. */
  public Application(ClassPath classPath, ClassFiles classFiles, String subject, JsonObject rules) {
    beforeEach = texts(rules, "before_each");
    afterEach = texts(rules, "after_each");
    neverCalled = texts(rules, "never_call");
    ClassNode mockito = classFiles.header("org/mockito/Mockito");
    boolean hasMockito =
        rules.getBoolean("mockito")
            && mockito != null
            && mockito.methods.stream().anyMatch(it -> it.name.equals("lenient"));
    boolean isFive = hasMockito && (mockito.version & 0xffff) >= JAVA_11;
    byte[] plugin = classPath.readResource("mockito-extensions/org.mockito.plugins.MockMaker");
    boolean isInline =
        plugin == null
            ? isFive
            : hasMockito && new String(plugin, StandardCharsets.UTF_8).matches("(?is).*inline.*");
    if (isInline && classFiles.header("org/mockito/MockedStatic") != null) {
      texts(rules, "mock_static")
          .forEach(it -> mockedStatics.add(it.replaceFirst("#.*", "").replace('.', '/')));
    }
    ClassNode header = classFiles.header(subject);
    hasCollectionFactories = header != null && (header.version & 0xffff) >= Opcodes.V9;
    isEnabled = rules.getBoolean("enabled") && header != null;
    ClassNode code = isEnabled ? ClassFiles.parse(classFiles.bytes(subject), 0) : null;
    boolean usesInfrastructure = isEnabled && Stereotypes.usesInfrastructure(code);
    boolean isInjected =
        isEnabled
            && (!texts(rules, "classes").isEmpty()
                || Wiring.isAnnotated(classFiles, header)
                || Mappers.isEither(classFiles, header)
                || (rules.getBoolean("is_produced") && !new Stereotypes(classFiles).isData(header))
                || ((hasMockito || usesInfrastructure) && Wiring.of(classFiles, header) != null)
                || callsMockedStatic(code));
    isApplication =
        isInjected
            || usesInfrastructure
            || (isEnabled && new Stereotypes(classFiles).handlesEntities(header));
    mockedStatics.removeIf(it -> !isInjected || it.equals(subject));
    mocksFinals = isApplication && isInline;
    if (isInjected && isInline && classFiles.header("org/mockito/MockedConstruction") != null) {
      mockedSchedulers.addAll(Schedulers.madeBy(classFiles, subject));
    }
    JsonArray schedulers = new JsonArray();
    mockedSchedulers.forEach(it -> schedulers.add(it.replace('/', '.')));
    toolkit.put("is_application", isApplication);
    toolkit.put("is_injected", isInjected);
    toolkit.put("schedulers", schedulers);
    toolkit.put("has_mockito", hasMockito);
    toolkit.put("is_five", isFive);
    toolkit.put("mocks_finals", mocksFinals);
    toolkit.put("mocks_statics", !mockedStatics.isEmpty());
    toolkit.put(
        "has_extension", classFiles.header("org/mockito/junit/jupiter/MockitoExtension") != null);
    toolkit.put(
        "has_spring_test",
        classFiles.header("org/springframework/test/util/ReflectionTestUtils") != null);
  }

  /** Null if tests may have no mocks. */
  public JsonObject toolkit() {
    return isEnabled ? toolkit : null;
  }

  private boolean callsMockedStatic(ClassNode subject) {
    if (mockedStatics.isEmpty() || mockedStatics.contains(subject.name)) {
      return false;
    }
    for (MethodNode method : subject.methods) {
      for (Handle callee : new CodeFacts(method).callees()) {
        if (mockedStatics.contains(callee.getOwner())) {
          return true;
        }
      }
    }
    return false;
  }

  private static List<String> texts(JsonObject rules, String key) {
    List<String> texts = new ArrayList<>();
    rules.getArray(key).forEach(it -> texts.add((String) it));
    return texts;
  }
}
