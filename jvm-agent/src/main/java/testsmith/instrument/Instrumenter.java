package testsmith.instrument;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.instr.ClassInstrumenter;
import org.jacoco.core.internal.instr.IProbeArrayStrategy;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;
import testsmith.guard.CallSites;
import testsmith.load.Origins;
import testsmith.load.WebStack;
import testsmith.runtime.Parsers;
import testsmith.runtime.StaticFields;
import testsmith.symbolic.Shadowing;

/** Rewrites a build's classes as they load. A method that grows too large gets fewer hooks. */
public final class Instrumenter {
  public final StaticFields fields = new StaticFields();

  private final ClassFiles classFiles;
  private final Plan plan;
  private final Seams seams;

  private final Origins origins;

  /** By the part of the mutants, then by class. The copies of a build load the same classes. */
  private final Map<Integer, Map<String, byte[]>> rewritten = new HashMap<>();

  public Instrumenter(ClassFiles classFiles, Plan plan, Origins origins) {
    this.classFiles = classFiles;
    this.origins = origins;
    this.plan = plan;
    seams = new Seams(plan.application);
  }

  /** With everything that the search needs. {@code part} chooses among a large method's mutants. */
  public byte[] forSearch(String binaryName, byte[] original, int part) {
    return rewritten
        .computeIfAbsent(part, it -> new HashMap<>())
        .computeIfAbsent(binaryName, it -> rewrite(binaryName, original, part));
  }

  /**
   * For recording path conditions. A dependency is followed only where the subject calls it, since
   * shadowing a class takes time.
   */
  public byte[] forRecording(String binaryName, byte[] original, Shadowing shadowing) {
    String name = binaryName.replace('.', '/');
    Map<String, Hooks> hooks = plan.hooksOf(name);
    boolean isProjects = origins.isProjects(binaryName);
    if (hooks == null && !isProjects) {
      return forSearch(binaryName, original, 0);
    }
    try {
      byte[] opened = seams.apply(original, plan.isSubject(name) ? original : null);
      return shadowing.apply(
          addLimits(opened, isProjects, Collections.emptySet()),
          method ->
              hooks != null && hooks.containsKey(method)
                  ? hooks.get(method).decisionEdges
                  : Collections.emptyList());
    } catch (MethodTooLargeException | ClassTooLargeException tooLarge) {
      return forSearch(binaryName, original, 0);
    }
  }

  private byte[] rewrite(String binaryName, byte[] original, int part) {
    String name = binaryName.replace('.', '/');
    Map<String, Site[]> sites = plan.mutants == null ? null : plan.mutants.sitesOf(name);
    byte[] probed =
        sites == null ? forCoverage(binaryName, original) : Schemata.compile(original, sites, part);
    Set<String> withoutDistances = new HashSet<>();
    Set<String> withoutLimits = new HashSet<>();
    while (true) {
      try {
        byte[] measured = addDistances(name, probed, withoutDistances);
        byte[] opened = seams.apply(measured, plan.isSubject(name) ? original : null);
        return addLimits(opened, origins.isProjects(binaryName), withoutLimits);
      } catch (MethodTooLargeException tooLarge) {
        String method = tooLarge.getMethodName() + tooLarge.getDescriptor();
        if (!withoutDistances.add(method) && !withoutLimits.add(method)) {
          return probed;
        }
      } catch (ClassTooLargeException tooLarge) {
        return probed;
      }
    }
  }

  /** Makes generated code report its use of static state, as the class path's own code does. */
  public MethodVisitor withStaticAccess(MethodVisitor next) {
    return StaticAccess.of(next, classFiles, origins, fields, "", Opcodes.ACC_PUBLIC, "", "()V");
  }

  /**
   * With the first part of the mutants, for written tests to run on. Steps are counted, since a
   * mutant may loop.
   */
  public byte[] withMutants(String binaryName, byte[] original) {
    Map<String, Site[]> sites = plan.mutants.sitesOf(binaryName.replace('.', '/'));
    if (sites == null) {
      return original;
    }
    ClassReader reader = new ClassReader(Schemata.compile(original, sites, 0));
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    boolean frames = hasFrames(reader.readUnsignedShort(6));
    ClassVisitor limits =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
            return name.equals("<clinit>") ? next : new Limits(next, false, frames);
          }
        };
    reader.accept(limits, 0);
    try {
      return writer.toByteArray();
    } catch (MethodTooLargeException | ClassTooLargeException tooLarge) {
      return original;
    }
  }

  /** With JaCoCo's probes alone. Like JaCoCo, this gives up on a class that cannot hold them. */
  public byte[] forCoverage(String binaryName, byte[] original) {
    try {
      return addProbes(binaryName.replace('.', '/'), original);
    } catch (MethodTooLargeException | ClassTooLargeException tooLarge) {
      return original;
    }
  }

  private byte[] addProbes(String name, byte[] original) {
    int number = plan.probedNumber(name);
    if (number < 0) {
      return original;
    }
    // Straight into a writer: a tree would overwrite the notes that JaCoCo keeps on each label.
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    ClassInstrumenter probes = new ClassInstrumenter(new SharedProbes(number), writer);
    boolean frames = hasFrames(reader.readUnsignedShort(6));
    reader.accept(new ClassProbesAdapter(probes, frames), ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  private byte[] addDistances(String name, byte[] bytes, Set<String> skipped) {
    Map<String, Hooks> hooks = plan.hooksOf(name);
    if (hooks == null) {
      return bytes;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    for (MethodNode method : node.methods) {
      String key = method.name + method.desc;
      if (hooks.containsKey(key) && !skipped.contains(key)) {
        hooks.get(key).insertInto(method.instructions);
      }
    }
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    node.accept(writer);
    return writer.toByteArray();
  }

  private byte[] addLimits(byte[] bytes, boolean isProjects, Set<String> skipped) {
    ClassReader reader = new ClassReader(bytes);
    if (!isProjects && WebStack.isFakeContainer(reader.getClassName())) {
      return bytes;
    }
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    boolean frames = hasFrames(reader.readUnsignedShort(6));
    // Like the JDK, a parser takes no steps and keeps its caches, whose state no test can see.
    boolean isParser = !isProjects && Parsers.isUnfollowed(reader.getClassName());
    ClassVisitor limits =
        new ClassVisitor(Opcodes.ASM9, new CallSites(writer, isProjects)) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
            if (skipped.contains(name + descriptor)) {
              return next;
            }
            if (isParser) {
              return name.equals("<clinit>")
                  ? new Limits(next, true, frames)
                  : ParserEntry.of(
                      new Loops(next, "turnInParser"), reader.getClassName(), access, name, frames);
            }
            next = new Limits(next, name.equals("<clinit>"), frames);
            return StaticAccess.of(
                next, classFiles, origins, fields, reader.getClassName(), access, name, descriptor);
          }
        };
    reader.accept(limits, 0);
    return writer.toByteArray();
  }

  static boolean hasFrames(int majorVersion) {
    return majorVersion >= Opcodes.V1_6;
  }

  /** Fetches the probe array from the runtime, so that the class gains no members. */
  private static final class SharedProbes implements IProbeArrayStrategy {
    private final int number;

    private SharedProbes(int number) {
      this.number = number;
    }

    @Override
    public int storeInstance(MethodVisitor code, boolean inInitialiser, int variable) {
      Hooks.push(number).accept(code);
      Hooks.call("Probes", "of", "(I)[Z").accept(code);
      code.visitVarInsn(Opcodes.ASTORE, variable);
      return 1;
    }

    @Override
    public void addMembers(ClassVisitor owner, int probeCount) {}
  }
}
