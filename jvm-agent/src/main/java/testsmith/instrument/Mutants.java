package testsmith.instrument;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import testsmith.describe.ClassFiles;
import testsmith.describe.CodeFacts;

/** The mutants of a subject. Each has the number of an edge, which a test takes by infecting it. */
public final class Mutants {
  /** A method's code may be 64 KB. The rest is for the hooks that count steps. */
  private static final int ROOM = 60_000;

  private static final int BYTES_PER_MUTANT = 28;
  private static final int MIN_MUTANTS_PER_PART = 48;
  private static final int MAX_PARTS = 16;
  private static final Pattern LOGGER =
      Pattern.compile(
          "java/util/logging/|java/lang/System\\$Logger|org/slf4j/"
              + "|org/apache/(log4j|logging/log4j|commons/logging)/");

  final JsonArray json = new JsonArray();
  private final EdgeTable edges;

  /** By class, then by method, a site or null for each instruction. */
  private final Map<String, Map<String, Site[]>> sites = new HashMap<>();

  private final Map<Integer, Integer> laterParts = new HashMap<>();

  /** By name and descriptor, the number and the first line of each method of the first class. */
  private final Map<String, int[]> starts = new HashMap<>();

  Mutants(EdgeTable edges) {
    this.edges = edges;
  }

  public int partOf(int mutant) {
    return laterParts.isEmpty() ? 0 : laterParts.getOrDefault(mutant, 0);
  }

  /** Null if the class has none. */
  Map<String, Site[]> sitesOf(String className) {
    return sites.get(className);
  }

  /** Plans one class, whose methods with code are numbered from {@code firstMethod}. */
  void plan(ClassFiles classFiles, ClassNode owner, List<Coverage> methods, int firstMethod) {
    Set<String> initialising = usedOnlyToInitialise(owner, methods);
    sites.put(owner.name, new HashMap<>());
    for (int i = 0; i < methods.size(); i++) {
      MethodNode method = methods.get(i).method;
      Flow flow = methods.get(i).flow;
      starts.putIfAbsent(
          method.name + method.desc,
          new int[] {firstMethod + i, flow.line(flow.instructions.get(0))});
      if (!initialising.contains(method.name + method.desc)) {
        Operators operators = new Operators(classFiles, owner, method, flow);
        Site[] found = plan(owner.name, methods.get(i), operators, firstMethod + i);
        sites.get(owner.name).put(method.name + method.desc, found);
      }
    }
  }

  private Site[] plan(String owner, Coverage coverage, Operators operators, int method) {
    Flow flow = coverage.flow;
    CodeSizeEvaluator size = new CodeSizeEvaluator(null);
    coverage.method.instructions.accept(size);
    int perPart =
        Math.max((ROOM - size.getMaxSize() * 5 / 4) / BYTES_PER_MUTANT, MIN_MUTANTS_PER_PART);
    BitSet incidental = incidental(owner, flow);
    incidental.or(KotlinPlumbing.in(coverage));
    Site[] byIndex = new Site[flow.size()];
    int count = 0;
    for (AbstractInsnNode node : flow.instructions) {
      if (coverage.isCounted(node) && !incidental.get(flow.index(node))) {
        Site site = operators.of(node);
        int own = site.operators.size();
        if (own > 0 && count < perPart * MAX_PARTS && edges.hasRoom(own + 1)) {
          // The mutant of && or || has a hook at each operand.
          site.part = site.left == null ? count / perPart : site.left.part;
          count += own;
          number(site, method, flow.line(node));
          byIndex[flow.index(node)] = site;
        }
      }
    }
    return flow.instructions.stream()
        .map(node -> siteOf(flow.index(node), coverage, byIndex))
        .toArray(Site[]::new);
  }

  /** The compiler's copies of a finally block share their mutants, but not their variables. */
  private static Site siteOf(int index, Coverage coverage, Site[] byIndex) {
    Site site = byIndex[coverage.representative(index)];
    return site != null && site.substitute instanceof VarInsnNode ? byIndex[index] : site;
  }

  private void number(Site site, int method, int line) {
    site.firstMutant = edges.allocate(site.operators.size(), method, new ArrayList<>());
    for (int i = 0; i < site.operators.size(); i++) {
      String operator = site.operators.get(i).name().toLowerCase(Locale.ROOT);
      describe(site.firstMutant + i, method, line, operator, site.descriptions.get(i));
      if (site.part > 0) {
        laterParts.put(site.firstMutant + i, site.part);
      }
    }
  }

  /** Numbers a mutant of a method's annotations. {@code method} is its name and descriptor. */
  public int addForAnnotation(String method, String operator, String description) {
    int[] start = starts.get(method);
    int id = edges.allocate(1, start[0], new ArrayList<>());
    describe(id, start[0], start[1], operator, description);
    return id;
  }

  private void describe(int id, int method, int line, String operator, String description) {
    JsonObject mutant = new JsonObject();
    mutant.put("id", id);
    mutant.put("method", method);
    mutant.put("line", line);
    mutant.put("operator", operator);
    mutant.put("description", description);
    json.add(mutant);
  }

  /** The instructions of {@code assert} statements and of lines that log. */
  private static BitSet incidental(String owner, Flow flow) {
    BitSet found = new BitSet();
    Set<Integer> logging = new HashSet<>();
    for (AbstractInsnNode node : flow.instructions) {
      if (node instanceof FieldInsnNode
          && ((FieldInsnNode) node).name.equals("$assertionsDisabled")
          && node.getNext() instanceof JumpInsnNode) {
        AbstractInsnNode end = node;
        while (end.getOpcode() != Opcodes.ATHROW && end.getNext() != null) {
          end = end.getNext();
        }
        found.set(flow.index(node), flow.index(end));
      } else if (node instanceof MethodInsnNode
          && LOGGER.matcher(((MethodInsnNode) node).owner).lookingAt()
          && !LOGGER.matcher(owner).lookingAt()
          && flow.line(node) != 0) {
        logging.add(flow.line(node));
      }
    }
    for (AbstractInsnNode node : flow.instructions) {
      if (logging.contains(flow.line(node))) {
        found.set(flow.index(node));
      }
    }
    return found;
  }

  /** A class is initialised once for all tests, so no mutant can be switched on meanwhile. */
  private static Set<String> usedOnlyToInitialise(ClassNode owner, List<Coverage> methods) {
    Set<String> early = new HashSet<>();
    Set<String> later = new HashSet<>();
    Set<String> found = new HashSet<>();
    for (Coverage coverage : methods) {
      MethodNode method = coverage.method;
      boolean isEarly =
          method.name.equals("<clinit>")
              || (method.name.equals("<init>") && (owner.access & Opcodes.ACC_ENUM) != 0);
      if (isEarly) {
        found.add(method.name + method.desc);
      }
      new CodeFacts(method)
          .callees()
          .forEach(callee -> (isEarly ? early : later).add(callee.getName() + callee.getDesc()));
    }
    early.removeAll(later);
    for (Coverage coverage : methods) {
      MethodNode method = coverage.method;
      boolean isHelper =
          (method.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_PRIVATE;
      if (isHelper && early.contains(method.name + method.desc)) {
        found.add(method.name + method.desc);
      }
    }
    return found;
  }
}
