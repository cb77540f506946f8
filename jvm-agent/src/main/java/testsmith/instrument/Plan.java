package testsmith.instrument;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jacoco.core.internal.analysis.ClassAnalyzer;
import org.jacoco.core.internal.analysis.ClassCoverageImpl;
import org.jacoco.core.internal.analysis.StringPool;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.CallFacts;
import testsmith.describe.ClassFiles;
import testsmith.describe.CodeFacts;
import testsmith.describe.Digest;
import testsmith.describe.Mappers;
import testsmith.runtime.Edges;
import testsmith.runtime.Parsers;
import testsmith.shape.Shapes;

/**
 * What is measured in one build. The subject's classes get probes and distances. The methods that
 * they call get distances too, since the check that guards a subject's branch often lies there.
 */
public final class Plan {
  private static final int MAX_CALLEE_EDGES = 3000;
  private static final int MAX_CALLEE_METHODS = 600;

  /** Methods with more instructions could not hold their hooks within 64 KB. */
  private static final int MAX_HOOKED_INSTRUCTIONS = 12_000;

  public final EdgeTable edges = new EdgeTable();

  /** Null unless this is the build that holds the mutants, which has no probes. */
  public final Mutants mutants;

  public final Application application;

  private final ClassFiles classFiles;
  private final List<String> subjects;
  private final int[] probeCounts;
  private final Map<String, Map<String, Hooks>> hooks = new HashMap<>();
  private final Deque<Handle> callees = new ArrayDeque<>();
  private final JsonArray methods = new JsonArray();
  private final JsonArray goals = new JsonArray();
  private final InlinedLines inlined = new InlinedLines();
  private final Shapes shapes;
  private final Decisions decisions;
  private int probeTotal;

  /** What a build measures. */
  public enum Measure {
    COVERAGE,
    DISTANCES,
    MUTANTS
  }

  /** Names are internal. */
  public Plan(
      ClassFiles classFiles, List<String> subjects, Measure measure, Application application) {
    this.application = application;
    boolean distances = measure == Measure.DISTANCES;
    mutants = measure == Measure.MUTANTS ? new Mutants(edges) : null;
    this.classFiles = classFiles;
    this.subjects = subjects;
    shapes = new Shapes(classFiles);
    decisions = new Decisions(classFiles);
    probeCounts = new int[subjects.size()];
    for (int number = 0; number < subjects.size(); number++) {
      planSubject(number, distances);
      probeTotal += probeCounts[number];
    }
    inlined.applyTo(goals, methods);
    if (distances) {
      planCallees();
    }
    // A parser's own classes read no documents of any one shape.
    if (distances && !isInParser()) {
      shapes.addTo(methods, subjects);
    }
  }

  /** One empty array of probes for each class of the subject. */
  public boolean[][] newProbes() {
    boolean[][] probes = new boolean[probeCounts.length][];
    for (int number = 0; number < probes.length; number++) {
      probes[number] = new boolean[probeCounts[number]];
    }
    return probes;
  }

  public JsonObject toJson() {
    JsonObject json = new JsonObject();
    json.put("toolkit", application.toolkit());
    json.put("probes", probeTotal);
    json.put("methods", methods);
    json.put("goals", goals);
    json.put("decisions", decisions.decisions);
    json.put("returns", decisions.returns);
    json.put("edges", edges.toJson());
    json.put("mutants", mutants == null ? new JsonArray() : mutants.json);
    return json;
  }

  boolean isSubject(String className) {
    return subjects.contains(className);
  }

  /** The class's number among those with probes, or -1. */
  int probedNumber(String className) {
    int number = subjects.indexOf(className);
    return number >= 0 && probeCounts[number] > 0 ? number : -1;
  }

  /** By method name and descriptor. Null if the class has none. */
  Map<String, Hooks> hooksOf(String className) {
    return hooks.get(className);
  }

  private void planSubject(int number, boolean distances) {
    String name = subjects.get(number);
    ClassNode header = classFiles.header(name);
    if (header == null || (header.access & Opcodes.ACC_SYNTHETIC) != 0) {
      return;
    }
    List<Coverage> found = new ArrayList<>();
    ClassAnalyzer context =
        new ClassAnalyzer(new ClassCoverageImpl(name, 0, false), null, new StringPool()) {
          @Override
          public MethodProbesVisitor visitMethod(
              int access, String method, String descriptor, String signature, String[] thrown) {
            Coverage coverage = new Coverage(this);
            found.add(coverage);
            return coverage;
          }

          @Override
          public void visitTotalProbeCount(int count) {
            probeCounts[number] = mutants == null ? count : 0;
          }
        };
    new ClassReader(classFiles.bytes(name)).accept(new ClassProbesAdapter(context, false), 0);
    found.removeIf(coverage -> coverage.flow.instructions.isEmpty());
    if (mutants != null) {
      mutants.plan(classFiles, header, found, methods.size());
    } else if (context.getClassAnnotations().contains("Lkotlin/Metadata;")) {
      inlined.find(header, found, probeTotal);
    }
    for (Coverage coverage : found) {
      Distances planned = new Distances(coverage.flow, edges, methods.size());
      if (distances && planHooks(name, coverage.method, planned)) {
        planned.planDependence(name, coverage.method);
        decisions.add(header, coverage, planned, methods.size(), probeTotal);
      }
      if (mutants == null) {
        addGoals(coverage, planned);
      }
      addMethod(name, coverage.method, true);
    }
    for (ClassNode parent = classFiles.header(header.superName);
        parent != null;
        parent = classFiles.header(parent.superName)) {
      for (MethodNode inherited : parent.methods) {
        callees.add(
            new Handle(
                Opcodes.H_INVOKEVIRTUAL, parent.name, inherited.name, inherited.desc, false));
      }
    }
  }

  private void planCallees() {
    int edgeLimit = edges.size() + MAX_CALLEE_EDGES;
    int methodLimit = methods.size() + MAX_CALLEE_METHODS;
    Map<String, ClassNode> withCode = new HashMap<>();
    Set<String> seen = new HashSet<>();
    while (!callees.isEmpty() && edges.size() < edgeLimit && methods.size() < methodLimit) {
      Handle callee = callees.remove();
      String mapper = Mappers.implementationOf(classFiles, callee.getOwner());
      if (mapper != null) {
        callees.addFirst(
            new Handle(Opcodes.H_INVOKEVIRTUAL, mapper, callee.getName(), callee.getDesc(), false));
      }
      ClassNode owner =
          classFiles.declaringMethod(callee.getOwner(), callee.getName(), callee.getDesc());
      if (owner == null
          || subjects.contains(owner.name)
          || (Parsers.isUnfollowed(owner.name) && !isInParser())
          || !seen.add(owner.name + '.' + callee.getName() + callee.getDesc())) {
        continue;
      }
      if (!withCode.containsKey(owner.name)) {
        withCode.put(owner.name, ClassFiles.parse(classFiles.bytes(owner.name), 0));
        callees.add(new Handle(Opcodes.H_INVOKESTATIC, owner.name, "<clinit>", "()V", false));
      }
      if (callee.getName().equals("<init>") && !owner.interfaces.isEmpty()) {
        addMethodsOnFiles(withCode.get(owner.name));
      }
      for (MethodNode method : withCode.get(owner.name).methods) {
        if (method.name.equals(callee.getName()) && method.desc.equals(callee.getDesc())) {
          Flow flow = new Flow(method.instructions);
          planHooks(owner.name, method, new Distances(flow, edges, methods.size()));
          addMethod(owner.name, method, false);
        }
      }
    }
  }

  /**
   * A call through an interface names no code. Where the object that is made for it uses files, its
   * constants and comparisons are all that tells which files a test needs.
   */
  private void addMethodsOnFiles(ClassNode made) {
    for (MethodNode method : made.methods) {
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof MethodInsnNode
            && (((MethodInsnNode) node).owner.startsWith("java/io/File")
                || ((MethodInsnNode) node).owner.startsWith("java/nio/file/"))) {
          callees.add(
              new Handle(Opcodes.H_INVOKEVIRTUAL, made.name, method.name, method.desc, false));
        }
      }
    }
  }

  private boolean isInParser() {
    return subjects.stream().anyMatch(Parsers::isUnfollowed);
  }

  private boolean planHooks(String owner, MethodNode method, Distances distances) {
    int size = method.instructions.size();
    if (method.name.equals("<clinit>") || size > MAX_HOOKED_INSTRUCTIONS || !edges.hasRoom(size)) {
      return false;
    }
    distances.plan();
    hooks.putIfAbsent(owner, new HashMap<>());
    hooks.get(owner).put(method.name + method.desc, distances.hooks);
    return true;
  }

  private void addMethod(String owner, MethodNode method, boolean inSubject) {
    JsonObject json = new JsonObject();
    json.put("class", owner.replace('/', '.'));
    json.put("name", method.name);
    json.put("descriptor", method.desc);
    json.put("in_subject", inSubject);
    json.put("digest", Digest.of(method));
    CodeFacts facts = new CodeFacts(method);
    facts.addTo(json);
    if (application.isApplication || (application.isEnabled && inSubject)) {
      json.put("expectations", CallFacts.of(method));
    }
    callees.addAll(facts.callees());
    shapes.add(owner, method);
    methods.add(json);
  }

  private void addGoals(Coverage coverage, Distances distances) {
    for (Coverage.Branch branch : coverage.branches()) {
      JsonArray ways = new JsonArray();
      for (Flow.Exit exit : branch.exits) {
        if (distances.edgeOf(exit) != Edges.NONE) {
          ways.add(distances.edgeOf(exit));
        }
      }
      addGoal("branch", branch.line, coverage.probesOf(branch.exits), ways);
    }
    Map<Integer, BitSet> lines = new TreeMap<>();
    for (AbstractInsnNode node : coverage.flow.instructions) {
      if (coverage.isCounted(node)) {
        lines.putIfAbsent(coverage.flow.line(node), new BitSet());
        lines.get(coverage.flow.line(node)).or(coverage.probesOf(node));
      }
    }
    for (Map.Entry<Integer, BitSet> line : lines.entrySet()) {
      addGoal("line", line.getKey(), line.getValue(), new JsonArray());
    }
  }

  private void addGoal(String kind, int line, BitSet probes, JsonArray ways) {
    JsonArray numbers = new JsonArray();
    for (int probe = probes.nextSetBit(0); probe >= 0; probe = probes.nextSetBit(probe + 1)) {
      numbers.add(probeTotal + probe);
    }
    JsonObject goal = new JsonObject();
    goal.put("kind", kind);
    goal.put("method", methods.size());
    goal.put("line", line);
    goal.put("probes", numbers);
    goal.put("edges", ways);
    goals.add(goal);
  }
}
