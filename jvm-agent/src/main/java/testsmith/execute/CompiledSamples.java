package testsmith.execute;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static testsmith.load.ModuleApi.call;
import static testsmith.load.ModuleApi.callAs;

import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.GeneratorAdapter;
import testsmith.load.Progress;
import testsmith.runtime.Guard;
import testsmith.runtime.Invoker;
import testsmith.runtime.Unwritable;

/**
 * Compiles a sample of Java and finds its parts, as the suite's helpers of the same names do. Each
 * sample is compiled once, since that takes as long as hundreds of tests. javac's trees are reached
 * by reflection, because the agent is built for Java 8, which does not have them.
 */
final class CompiledSamples extends Invoker {
  private static final String TASK = "com.sun.source.util.JavacTask";
  private static final String TREES = "com.sun.source.util.Trees";

  private static final Map<String, Sample> bySource = new HashMap<>();
  private static final IdentityHashMap<Object, Sample> byTask = new IdentityHashMap<>();
  private static StandardJavaFileManager files;
  private static Object scanner;

  private final String step;

  /** The source to compile, or the class to find. */
  private final String argument;

  private final Class<?> wanted;
  private final Build build;

  CompiledSamples(JsonObject plan, Build build) throws ClassNotFoundException {
    step = plan.getString("step");
    argument = plan.getString("argument");
    wanted = step.equals("find") ? build.loader.loadClass(argument) : null;
    this.build = build;
  }

  @Override
  public Object invoke(Object[] inputs) throws IOException, ReflectiveOperationException {
    Guard.pause();
    try {
      if (step.equals("compile")) {
        return (bySource.containsKey(argument) ? bySource.get(argument) : compile()).task;
      }
      Sample sample = byTask.get(inputs[0]);
      Object result = sample == null ? null : take(sample, inputs);
      if (result == null) {
        throw new Unwritable("no part of a sample");
      }
      return result;
    } finally {
      Guard.resume();
    }
  }

  private Object take(Sample sample, Object[] inputs) {
    if (step.equals("getContext")) {
      return call(sample.task, step);
    }
    if (step.equals("pathTo")) {
      return sample.paths.get(inputs[1]);
    }
    int remaining = (Integer) inputs[1];
    for (Object part : sample.parts) {
      if (wanted.isInstance(part) && remaining-- == 0) {
        return part;
      }
    }
    return null;
  }

  private Sample compile() throws IOException, ReflectiveOperationException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    if (files == null) {
      scanner = build.loader.define("TestsmithScanner", scanner()).getConstructor().newInstance();
      files = javac.getStandardFileManager(null, null, null);
      files.setLocation(StandardLocation.CLASS_PATH, emptyList());
    }
    JavaFileObject file =
        new SimpleJavaFileObject(URI.create("string:///Sample.java"), JavaFileObject.Kind.SOURCE) {
          @Override
          public CharSequence getCharContent(boolean ignoresErrors) {
            return argument;
          }
        };
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    Sample sample =
        new Sample(
            javac.getTask(
                null, files, found, singletonList("-proc:none"), null, singletonList(file)));
    Class<?> task = Class.forName(TASK);
    // The first sample also loads javac, which takes seconds.
    Progress.beat();
    Object unit = ((Iterable<?>) callAs(task, sample.task, "parse")).iterator().next();
    Progress.beat();
    callAs(task, sample.task, "analyze");
    Progress.beat();
    if (found.getDiagnostics().stream().noneMatch(it -> it.getKind() == Diagnostic.Kind.ERROR)) {
      sample.list(unit);
    }
    bySource.put(argument, sample);
    byTask.put(sample.task, sample);
    return sample;
  }

  /** A {@code TreeScanner} that adds each tree to the list that it is given. */
  private static byte[] scanner() {
    String base = "com/sun/source/util/TreeScanner";
    String scan = "(Lcom/sun/source/tree/Tree;Ljava/lang/Object;)Ljava/lang/Object;";
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, "TestsmithScanner", null, base, null);
    GeneratorAdapter constructor = Bytecode.method(writer, "<init>", "()V");
    constructor.loadThis();
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, base, "<init>", "()V", false);
    constructor.returnValue();
    constructor.endMethod();
    GeneratorAdapter code = Bytecode.method(writer, "scan", scan);
    code.loadArg(1);
    code.loadArg(0);
    code.visitMethodInsn(
        Opcodes.INVOKEINTERFACE, "java/util/List", "add", "(Ljava/lang/Object;)Z", true);
    code.pop();
    code.loadThis();
    code.loadArgs();
    code.visitMethodInsn(Opcodes.INVOKESPECIAL, base, "scan", scan, false);
    code.returnValue();
    code.endMethod();
    return writer.toByteArray();
  }

  private static final class Sample {
    final Object task;
    final IdentityHashMap<Object, Object> paths = new IdentityHashMap<>();

    /** Each tree in the order of the source, followed by its element and its type. */
    final Set<Object> parts = new LinkedHashSet<>();

    Sample(Object task) {
      this.task = task;
    }

    void list(Object unit) throws ClassNotFoundException {
      Class<?> api = Class.forName(TREES);
      Object trees = callAs(api, null, "instance", task);
      List<Object> all = new ArrayList<>();
      call(scanner, "scan", unit, all);
      for (Object tree : all) {
        if (tree != null) {
          Object path = callAs(api, trees, "getPath", unit, tree);
          paths.put(tree, path);
          parts.add(tree);
          parts.add(callAs(api, trees, "getElement", path));
          parts.add(callAs(api, trees, "getTypeMirror", path));
        }
      }
    }
  }
}
