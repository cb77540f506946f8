package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import testsmith.describe.ClassFiles;
import testsmith.describe.KotlinScope;
import testsmith.instrument.Application;
import testsmith.instrument.Instrumenter;
import testsmith.instrument.Plan;
import testsmith.load.BuildLoader;
import testsmith.load.ClassPath;
import testsmith.load.Origins;
import testsmith.load.WebStack;
import testsmith.runtime.Guard;
import testsmith.runtime.Marks;
import testsmith.runtime.Mock;
import testsmith.runtime.Probes;
import testsmith.runtime.Statics;
import testsmith.runtime.Steps;
import testsmith.runtime.World;
import testsmith.symbolic.Shadowing;
import testsmith.web.Controller;
import testsmith.web.Server;

/** One build of a subject, instrumented in a class loader of its own. */
public final class Build {
  /** How the simple name of every generated class starts. */
  static final String GENERATED = "$Testsmith";

  public final Plan plan;
  public final Instrumenter instrumenter;

  /** Null unless the tests are in Kotlin, which hides more classes than the JVM does. */
  public KotlinScope kotlin;

  final String testPackage;
  final boolean[][] probes;
  final Statics statics;
  private final List<Member> members = new ArrayList<>();

  private final boolean[][] initialiserProbes;
  final BuildLoader loader;
  final ClassFiles classFiles;
  final Ownership ownership;
  final Frames frames;
  final Promises promises;
  final Accidents accidents;
  private final ClassPath classPath;
  private final Map<String, MockClass> mockClasses = new HashMap<>();
  private final Map<String, Mock.Maker> constructions = new HashMap<>();

  /** Of the members. Copies of the build share the list. */
  private final JsonArray descriptions;

  private int mockClassesTried;

  /** The world in which this build's classes are initialised. */
  final int world;

  /** Null unless this is the copy on which path conditions are recorded. */
  final Shadowing shadowing;

  private final int release;
  private final Origins origins;

  /** Null unless tests send the subject requests. */
  private Controller controller;

  private Server server;

  public Build(ClassPath classPath, ClassFiles classFiles, JsonObject request) {
    this.classFiles = classFiles;
    this.classPath = classPath;
    plan = plan(classPath, classFiles, request);
    testPackage = request.getString("test_package");
    release = request.getInt("release");
    ownership = new Ownership(classPath, classFiles, request.getArray("classes").getString(0, ""));
    frames = new Frames(classFiles);
    promises =
        new Promises(
            this, request.getObject("application").getObject("documented", new JsonObject()));
    accidents = new Accidents(this);
    origins = new Origins(classPath, Collections.singleton(testPackage));
    instrumenter = new Instrumenter(classFiles, plan, origins);
    descriptions = new JsonArray();
    world = 0;
    shadowing = null;
    probes = plan.newProbes();
    initialiserProbes = plan.newProbes();
    loader = newLoader(0);
    statics = new Statics(instrumenter.fields, loader, true);
    mockSchedulers();
  }

  private Build(Build original, int part, int world, Shadowing shadowing) {
    classFiles = original.classFiles;
    classPath = original.classPath;
    plan = original.plan;
    testPackage = original.testPackage;
    release = original.release;
    ownership = original.ownership;
    frames = original.frames;
    promises = original.promises;
    accidents = original.accidents;
    origins = original.origins;
    instrumenter = original.instrumenter;
    descriptions = original.descriptions;
    controller = original.controller;
    kotlin = original.kotlin;
    this.world = world;
    this.shadowing = shadowing;
    probes = plan.newProbes();
    initialiserProbes = plan.newProbes();
    loader = newLoader(part);
    statics = new Statics(instrumenter.fields, loader, true);
    mockSchedulers();
  }

  private BuildLoader newLoader(int part) {
    return new BuildLoader(
        classPath,
        BuildLoader.platform(),
        origins,
        (name, bytes) ->
            shadowing == null
                ? instrumenter.forSearch(name, bytes, part)
                : instrumenter.forRecording(name, bytes, shadowing));
  }

  private void mockSchedulers() {
    for (String scheduler : plan.application.mockedSchedulers) {
      String name = scheduler.replace('/', '.');
      try {
        constructions.put(name, mockClass(name));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("cannot mock " + name, e);
      }
    }
  }

  private static Plan plan(ClassPath classPath, ClassFiles classFiles, JsonObject request) {
    List<String> classes = new ArrayList<>();
    for (Object name : request.getArray("classes")) {
      classes.add(Bytecode.internal((String) name));
    }
    Application application =
        new Application(
            classPath,
            classFiles,
            classes.isEmpty() ? "" : classes.get(0),
            request.getObject("application"));
    return new Plan(
        classFiles, classes, Plan.Measure.valueOf(request.getString("measure")), application);
  }

  /**
   * The same build in a new class loader, with one part of the mutants of its large methods, and
   * with its classes initialised in some world.
   */
  Build copy(int part, int world) {
    return new Build(this, part, world, null);
  }

  /** The same build in a new class loader, for recording path conditions. */
  Build shadowed() {
    return new Build(this, 0, 0, new Shadowing());
  }

  /**
   * Starts MockMvc if the subject is a controller, and describes its mappings. If Spring rejects
   * it, this says why instead, and tests call its methods. No class may have been loaded yet.
   */
  public Map<String, Object> serve(JsonObject request) {
    if (plan.application.isApplication && !namesWebStack(request.getObject("application"))) {
      String subject = Bytecode.internal(request.getArray("classes").getString(0));
      controller = Controller.of(classPath, classFiles, subject);
    }
    if (controller == null) {
      return Collections.emptyMap();
    }
    origins.shareWeb();
    String failure = startServer();
    if (failure != null) {
      return Collections.singletonMap("mock_mvc_failure", failure);
    }
    if (plan.mutants != null) {
      controller.addMutants(plan.mutants);
    }
    return Collections.singletonMap("controller", controller.toJson());
  }

  /** Gives what went wrong, or null. It is guarded, since it runs the project's initialisers. */
  private String startServer() {
    activate();
    Steps.start(Integer.MAX_VALUE);
    Guard.begin();
    String failure = null;
    try {
      server = new Server(controller, loader);
    } catch (Throwable rejection) {
      failure = Server.describe(rejection);
    } finally {
      Guard.end();
      statics.finish(true);
    }
    return Guard.refusal() != null ? "it " + Guard.refusal() : failure;
  }

  /** The shared classes cannot be rewritten for one subject, as these rules would need. */
  private static boolean namesWebStack(JsonObject rules) {
    return Stream.of("never_call", "mock_static")
        .flatMap(key -> rules.getArray(key).stream())
        .anyMatch(entry -> WebStack.holds((String) entry));
  }

  /** A copy of the build starts its own within a test, whose marks that must not change. */
  Server server() {
    if (server == null) {
      int marks = Guard.marks;
      Guard.resume();
      try {
        server = new Server(controller, loader);
      } catch (Throwable rejection) {
        throw new LinkageError("MockMvc did not start", rejection);
      } finally {
        Guard.pause();
        Guard.marks = marks | (Guard.marks & Marks.REFUSED);
      }
    }
    return server;
  }

  /** Adds the members from number {@code first} on. Those that it has already stay as they are. */
  public void define(int first, JsonArray more) {
    for (int i = descriptions.size() - first; i < more.size(); i++) {
      descriptions.add(more.getObject(i));
    }
  }

  Member member(int number) {
    while (members.size() <= number) {
      int next = members.size();
      members.add(new Member(descriptions.getObject(next), generatedName(next), this));
    }
    return members.get(number);
  }

  MockClass mockClass(String mocked) throws ReflectiveOperationException {
    if (!mockClasses.containsKey(mocked)) {
      String name = generatedName(mockClassesTried++) + "Mock";
      mockClasses.put(mocked, new MockClass(this, mocked, name));
    }
    return mockClasses.get(mocked);
  }

  private String generatedName(int number) {
    return (testPackage.isEmpty() ? "" : testPackage + '.') + GENERATED + number;
  }

  /** Points the runtime's hooks at this build. */
  void activate() {
    Probes.use(probes, initialiserProbes);
    statics.activate();
    World.selectForInitialisers(world);
    World.setOldestRelease(release);
    Mock.constructions = constructions;
    Thread.currentThread().setContextClassLoader(loader);
  }
}
