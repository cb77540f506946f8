package testsmith.execute;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.IALOAD;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.SALOAD;
import static org.objectweb.asm.Opcodes.SASTORE;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceValue;
import testsmith.describe.ClassFiles;
import testsmith.describe.Sources;

/**
 * Follows a dereferenced null back through the bytecode to where it may have come from. Where there
 * are several places, the one that says least against the code is taken.
 */
final class NullSources {
  private static final int MAX_CALLS = 3;
  private static final int MAX_METHODS = 40;

  /** The controller reads the ordinal. */
  enum Kind {
    /** Nothing in the code makes it, so it was passed in. */
    GIVEN,
    /** The code assigns, passes or returns the constant itself. */
    OWN,
    /** A look-up, an element, another library or a field that is set later. */
    UNKNOWN,
    /** A property or a dependency that a caller or a container was meant to fill. */
    UNFILLED
  }

  Kind kind = Kind.GIVEN;

  /** The field or the method that gave it, if one did. */
  String name = "";

  private final Build build;

  /** By class, name and descriptor. It outlives a failure, since a large method takes long. */
  private final Map<String, Body> analysed;

  private final List<StackTraceElement> stack;
  private int methodsLeft = MAX_METHODS;

  /** The JVM's message, where it has one, says which of a line's dereferences failed. */
  NullSources(
      Build build, Map<String, Body> analysed, List<StackTraceElement> stack, String message) {
    this.analysed = analysed;
    this.build = build;
    this.stack = stack;
    int depth = 0;
    while (depth < stack.size() && !build.frames.isOnClassPath(stack.get(depth))) {
      depth++;
    }
    if (depth == 0 && !stack.isEmpty()) {
      followDereferences(message);
    } else if (depth < stack.size()) {
      followArguments(depth, -1);
    }
  }

  private void followDereferences(String message) {
    for (Body body : bodiesAt(0)) {
      List<AbstractInsnNode> line = Frames.instructions(stack.get(0), body.method);
      List<AbstractInsnNode> named =
          line.stream().filter(node -> isNamedBy(message, node)).collect(Collectors.toList());
      for (AbstractInsnNode node : named.isEmpty() ? line : named) {
        int above = operandsAboveObject(node);
        if (above >= 0) {
          follow(body, node, above, 0, 0);
        }
      }
    }
  }

  private static boolean isNamedBy(String message, AbstractInsnNode node) {
    String action = message.split(" because ", -1)[0];
    return node instanceof MethodInsnNode
        ? action.contains('.' + ((MethodInsnNode) node).name + '(')
        : node instanceof FieldInsnNode
            ? action.endsWith('"' + ((FieldInsnNode) node).name + '"')
            : action.contains(" array") && operandsAboveObject(node) >= 0;
  }

  /** How many operands lie above the one that an instruction dereferences. Negative if none is. */
  private static int operandsAboveObject(AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (node instanceof MethodInsnNode) {
      return opcode == INVOKESTATIC ? -1 : Type.getArgumentCount(((MethodInsnNode) node).desc);
    }
    if (opcode == GETFIELD || opcode == ARRAYLENGTH) {
      return 0;
    }
    if (opcode == PUTFIELD || (opcode >= IALOAD && opcode <= SALOAD)) {
      return 1;
    }
    return opcode >= IASTORE && opcode <= SASTORE ? 2 : -1;
  }

  /**
   * Follows one argument of the call that a frame is making, or all if the position is negative.
   */
  private void followArguments(int depth, int position) {
    String callee = stack.get(depth - 1).getMethodName();
    boolean isFound = false;
    for (Body body : bodiesAt(depth)) {
      for (AbstractInsnNode node : Frames.instructions(stack.get(depth), body.method)) {
        if (node instanceof MethodInsnNode && ((MethodInsnNode) node).name.equals(callee)) {
          isFound = true;
          Type[] parameters = Type.getArgumentTypes(((MethodInsnNode) node).desc);
          for (int i = 0; i < parameters.length; i++) {
            if ((position < 0 || position == i) && parameters[i].getSort() >= Type.ARRAY) {
              follow(body, node, parameters.length - 1 - i, depth, 0);
            }
          }
        }
      }
    }
    if (!isFound) {
      note(Kind.UNKNOWN, "");
    }
  }

  /** {@code calls} counts the calls that lead from the frame at {@code depth} to the body. */
  private void follow(Body body, AbstractInsnNode user, int above, int depth, int calls) {
    Frame<SourceValue> frame = body.frames[body.method.instructions.indexOf(user)];
    if (frame == null) {
      return;
    }
    List<AbstractInsnNode> sources =
        new ArrayList<>(frame.getStack(frame.getStackSize() - 1 - above).insns);
    // The set is ordered by identity hashes.
    sources.sort(Comparator.comparingInt(body::positionOf));
    for (AbstractInsnNode source : sources) {
      if (source.getOpcode() == ACONST_NULL) {
        note(Kind.OWN, body.owner + '.' + body.method.name);
      } else if (source instanceof FieldInsnNode) {
        followField((FieldInsnNode) source);
      } else if (source instanceof MethodInsnNode) {
        followResult((MethodInsnNode) source, depth, calls);
      } else if (source instanceof VarInsnNode) {
        int position = body.parameterAt(((VarInsnNode) source).var);
        if (position >= 0 && calls == 0 && depth + 1 < stack.size()) {
          followArguments(depth + 1, position);
        }
      } else if (source.getOpcode() == Opcodes.AALOAD) {
        note(Kind.UNKNOWN, "");
      }
    }
  }

  private void followResult(MethodInsnNode call, int depth, int calls) {
    if (call.owner.startsWith("java/lang/String") || call.name.equals("valueOf")) {
      return;
    }
    ClassNode owner = build.classFiles.declaringMethod(call.owner, call.name, call.desc);
    Body callee = null;
    if (owner != null
        && calls < MAX_CALLS
        && build.ownership.isProjects(owner.name.replace('/', '.'))) {
      for (MethodNode method : build.frames.methodsOf(owner.name)) {
        if (method.name.equals(call.name) && method.desc.equals(call.desc)) {
          callee = analyse(owner.name, method);
        }
      }
    }
    if (callee == null) {
      note(Kind.UNKNOWN, "");
      return;
    }
    for (AbstractInsnNode node : callee.method.instructions) {
      if (node.getOpcode() == ARETURN) {
        follow(callee, node, 0, depth, calls + 1);
      }
    }
  }

  private void followField(FieldInsnNode read) {
    ClassNode owner = build.classFiles.declaringField(read.owner, read.name);
    FieldNode field = owner == null ? null : ClassFiles.field(owner, read.name);
    if (field == null) {
      return;
    }
    String id = owner.name + '.' + field.name;
    if (read.getOpcode() == GETSTATIC) {
      note((field.access & ACC_FINAL) != 0 ? Kind.GIVEN : Kind.UNFILLED, id);
      return;
    }
    boolean isAlwaysSet = true;
    boolean isCleared = false;
    boolean isTested = false;
    boolean isFillable = field.visibleAnnotations != null;
    for (MethodNode method : build.frames.methodsOf(owner.name)) {
      boolean sets = false;
      boolean isConstructor = method.name.equals("<init>");
      for (AbstractInsnNode node : method.instructions) {
        if (node.getOpcode() == PUTFIELD && ((FieldInsnNode) node).name.equals(field.name)) {
          boolean isNull = node.getPrevious().getOpcode() == ACONST_NULL;
          sets |= !isNull;
          isCleared |= isNull && !isConstructor;
        } else if (node.getOpcode() == GETFIELD && ((FieldInsnNode) node).name.equals(field.name)) {
          int next = node.getNext().getOpcode();
          isTested |= next == Opcodes.IFNULL || next == Opcodes.IFNONNULL;
        } else if (isConstructor && node instanceof MethodInsnNode) {
          MethodInsnNode call = (MethodInsnNode) node;
          sets |= call.name.equals("<init>") && call.owner.equals(owner.name);
        }
      }
      isAlwaysSet &= sets || !isConstructor;
      isFillable |= sets && (isConstructor || method.name.matches("(set|with|init|config).*"));
    }
    if (isAlwaysSet) {
      // A class that never tests the field only frees memory by clearing it, and is then done with.
      note(!isCleared ? Kind.GIVEN : isTested ? Kind.OWN : Kind.UNKNOWN, id);
    } else {
      note(isFillable ? Kind.UNFILLED : Kind.UNKNOWN, id);
    }
  }

  private void note(Kind found, String source) {
    if (found.compareTo(kind) > 0) {
      kind = found;
      name = source;
    }
  }

  private List<Body> bodiesAt(int depth) {
    String owner = Bytecode.internal(stack.get(depth).getClassName());
    List<Body> bodies = new ArrayList<>();
    for (MethodNode method : build.frames.methodsOf(owner)) {
      if (!Frames.instructions(stack.get(depth), method).isEmpty()) {
        Body body = analyse(owner, method);
        if (body == null) {
          note(Kind.UNKNOWN, "");
        } else {
          bodies.add(body);
        }
      }
    }
    return bodies;
  }

  /** Null for a method that has no code, or is one too many. */
  private Body analyse(String owner, MethodNode method) {
    if ((method.access & ACC_ABSTRACT) != 0 || methodsLeft-- <= 0) {
      return null;
    }
    String key = owner + '.' + method.name + method.desc;
    try {
      if (!analysed.containsKey(key)) {
        analysed.put(
            key,
            new Body(owner, method, new Analyzer<>(new ThroughCopies()).analyze(owner, method)));
      }
      return analysed.get(key);
    } catch (AnalyzerException malformed) {
      return null;
    }
  }

  static final class Body {
    final String owner;
    final MethodNode method;
    final Frame<SourceValue>[] frames;

    Body(String owner, MethodNode method, Frame<SourceValue>[] frames) {
      this.owner = owner;
      this.method = method;
      this.frames = frames;
    }

    int positionOf(AbstractInsnNode source) {
      return source instanceof VarInsnNode
          ? -((VarInsnNode) source).var - 1
          : method.instructions.indexOf(source);
    }

    /** Negative for {@code this}. */
    int parameterAt(int variable) {
      int slot = (method.access & ACC_STATIC) != 0 ? 0 : 1;
      Type[] parameters = Type.getArgumentTypes(method.desc);
      for (int i = 0; i < parameters.length; slot += parameters[i++].getSize()) {
        if (slot == variable) {
          return i;
        }
      }
      return -1;
    }
  }

  /** A value keeps its source through variables and casts. A parameter's is a load of its own. */
  private static final class ThroughCopies extends Sources {
    @Override
    public SourceValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
      return new SourceValue(type.getSize(), new VarInsnNode(Opcodes.ALOAD, local));
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode node, SourceValue value) {
      return value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode node, SourceValue value) {
      return node.getOpcode() == CHECKCAST ? value : super.unaryOperation(node, value);
    }
  }
}
