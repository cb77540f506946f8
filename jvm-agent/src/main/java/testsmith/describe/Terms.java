package testsmith.describe;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.List;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Recovers the expressions that a method's instructions take, with the names of its source. */
public final class Terms {
  private static final int MAX_INSTRUCTIONS = 3000;
  private static final int MAX_DEPTH = 4;
  private static final int MAX_ARGUMENTS = 2;
  private static final int MAX_TEXT = 60;

  /** In the order of their opcodes, of which each has four. */
  private static final String[] OPERATORS = {"plus", "minus", "times", "over", "modulo"};

  private final ClassNode owner;
  private final MethodNode method;
  private final Frame<SourceValue>[] frames;

  private Terms(ClassNode owner, MethodNode method, Frame<SourceValue>[] frames) {
    this.owner = owner;
    this.method = method;
    this.frames = frames;
  }

  /** Null for a method that is too long, or that the verifier would reject. */
  public static Terms of(ClassNode owner, MethodNode method) {
    Sources throughCopies =
        new Sources() {
          @Override
          public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
            return instruction instanceof VarInsnNode
                ? super.copyOperation(instruction, value)
                : value;
          }
        };
    try {
      return method.instructions.size() > MAX_INSTRUCTIONS
          ? null
          : new Terms(owner, method, new Analyzer<>(throughCopies).analyze(owner.name, method));
    } catch (AnalyzerException malformed) {
      return null;
    }
  }

  /** The expression of an operand, counted from 1 at the top of the stack. */
  public JsonObject operand(AbstractInsnNode user, int place) {
    return term(source(user, place), MAX_DEPTH);
  }

  /** The instruction that gives an operand. Null if there are several, or none. */
  public AbstractInsnNode source(AbstractInsnNode user, int place) {
    Frame<SourceValue> frame = frames[method.instructions.indexOf(user)];
    return frame == null ? null : only(frame.getStack(frame.getStackSize() - place));
  }

  /**
   * The descriptor of what an instruction gives, where the class file tells it. Otherwise empty.
   */
  public String descriptor(AbstractInsnNode node) {
    if (node instanceof MethodInsnNode) {
      return Type.getReturnType(((MethodInsnNode) node).desc).getDescriptor();
    } else if (node instanceof FieldInsnNode) {
      return ((FieldInsnNode) node).desc;
    } else if (node instanceof VarInsnNode) {
      LocalVariableNode declared = declaration((VarInsnNode) node);
      return declared == null ? "" : declared.desc;
    }
    int opcode = node == null ? Opcodes.NOP : node.getOpcode();
    return opcode == Opcodes.INSTANCEOF ? "Z" : opcode == Opcodes.CALOAD ? "C" : "";
  }

  public static JsonObject of(String kind, Object value) {
    JsonObject term = new JsonObject();
    term.put("kind", kind);
    term.put("value", value);
    return term;
  }

  /** Null unless the instruction pushes a number or a string. */
  public static Object literal(AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.ICONST_5) {
      return opcode - Opcodes.ICONST_0;
    } else if (opcode == Opcodes.LCONST_0 || opcode == Opcodes.LCONST_1) {
      return (long) opcode - Opcodes.LCONST_0;
    } else if (opcode >= Opcodes.FCONST_0 && opcode <= Opcodes.DCONST_1) {
      return (double) (opcode - (opcode < Opcodes.DCONST_0 ? Opcodes.FCONST_0 : Opcodes.DCONST_0));
    } else if (opcode == Opcodes.BIPUSH || opcode == Opcodes.SIPUSH) {
      return ((IntInsnNode) node).operand;
    }
    Object loaded = node instanceof LdcInsnNode ? ((LdcInsnNode) node).cst : null;
    return loaded instanceof Number || loaded instanceof String ? loaded : null;
  }

  /** The compiler copies a constant's value, so its name is found again by that value. */
  public JsonObject ofLiteral(Object value) {
    List<FieldNode> alike =
        owner.fields.stream().filter(it -> value.equals(it.value)).collect(Collectors.toList());
    boolean isCommon = value instanceof Number && Math.abs(((Number) value).doubleValue()) <= 1;
    String text = value.toString();
    if (alike.size() == 1 && !isCommon) {
      return of("constant", alike.get(0).name);
    } else if (value instanceof Number) {
      return of("number", text.replaceFirst("\\.0$", ""));
    }
    boolean isPlain = text.length() <= MAX_TEXT && text.chars().allMatch(it -> it < 0x80);
    return isPlain ? of("text", text) : of("unknown", null);
  }

  private JsonObject term(AbstractInsnNode node, int depth) {
    if (node == null || depth == 0) {
      return of("unknown", null);
    }
    int opcode = node.getOpcode();
    Object literal = literal(node);
    if (literal != null) {
      return ofLiteral(literal);
    } else if (opcode == Opcodes.ACONST_NULL) {
      return of("null", null);
    } else if (node instanceof LdcInsnNode && ((LdcInsnNode) node).cst instanceof Type) {
      return of("constant", simpleName(((Type) ((LdcInsnNode) node).cst).getClassName()));
    } else if (node instanceof VarInsnNode) {
      return variable((VarInsnNode) node, depth);
    } else if (opcode == Opcodes.GETSTATIC) {
      return of("constant", ((FieldInsnNode) node).name);
    } else if (opcode == Opcodes.GETFIELD) {
      return member(((FieldInsnNode) node).name, node, true, 0, depth);
    } else if (node instanceof MethodInsnNode) {
      return call((MethodInsnNode) node, depth);
    } else if (opcode == Opcodes.CHECKCAST || (opcode >= Opcodes.I2L && opcode <= Opcodes.I2S)) {
      return term(source(node, 1), depth);
    } else if (opcode == Opcodes.ARRAYLENGTH) {
      return member("length", node, true, 0, depth);
    } else if (opcode >= Opcodes.IALOAD && opcode <= Opcodes.SALOAD) {
      return member("get", node, true, 1, depth);
    } else if (opcode >= Opcodes.LCMP && opcode <= Opcodes.DCMPG) {
      return member("compareTo", node, true, 1, depth);
    } else if (opcode == Opcodes.INSTANCEOF) {
      String type = simpleName(((TypeInsnNode) node).desc);
      return of("instance_of", JsonArray.from(term(source(node, 1), depth - 1), type));
    } else if (opcode >= Opcodes.IADD && opcode <= Opcodes.DREM) {
      JsonObject left = term(source(node, 2), depth - 1);
      JsonObject right = term(source(node, 1), depth - 1);
      return of("operation", JsonArray.from(left, OPERATORS[(opcode - Opcodes.IADD) / 4], right));
    }
    return of("unknown", null);
  }

  private JsonObject call(MethodInsnNode call, int depth) {
    boolean isBoxing =
        call.owner.startsWith("java/lang/")
            && (call.name + call.desc).matches("valueOf\\(.\\).*|[a-z]+Value\\(\\).");
    if (isBoxing) {
      return term(source(call, 1), depth);
    }
    if (call.name.startsWith("access$")) {
      return of("unknown", null);
    }
    boolean hasReceiver = call.getOpcode() != Opcodes.INVOKESTATIC;
    return member(call.name, call, hasReceiver, Type.getArgumentCount(call.desc), depth);
  }

  private JsonObject member(
      String name, AbstractInsnNode node, boolean hasReceiver, int arity, int depth) {
    JsonArray arguments = new JsonArray();
    for (int i = 0; i < Math.min(arity, MAX_ARGUMENTS); i++) {
      arguments.add(term(source(node, arity - i), depth - 1));
    }
    JsonObject member = new JsonObject();
    member.put("name", name);
    member.put("receiver", hasReceiver ? term(source(node, arity + 1), depth - 1) : null);
    member.put("arguments", arguments);
    return of("member", member);
  }

  private JsonObject variable(VarInsnNode load, int depth) {
    if (load.var == 0 && (method.access & Opcodes.ACC_STATIC) == 0) {
      return of("this", null);
    }
    SourceValue stores = frames[method.instructions.indexOf(load)].getLocal(load.var);
    AbstractInsnNode store = only(stores);
    LocalVariableNode declared = declaration(load);
    JsonObject variable = new JsonObject();
    variable.put("name", declared == null ? "" : nameOf(declared));
    variable.put("is_parameter", stores.insns.isEmpty());
    variable.put("is_counter", stores.insns.stream().anyMatch(IincInsnNode.class::isInstance));
    variable.put("origin", term(store instanceof VarInsnNode ? source(store, 1) : null, depth - 1));
    return of("variable", variable);
  }

  /** An object's class says more than a name of one or two letters. */
  private static String nameOf(LocalVariableNode local) {
    boolean isObject = local.desc.startsWith("L") && !local.desc.startsWith("Ljava/lang/");
    return isObject && local.name.length() <= 2 && !local.name.equals("id")
        ? simpleName(Type.getType(local.desc).getClassName())
        : local.name;
  }

  private LocalVariableNode declaration(VarInsnNode load) {
    int at = method.instructions.indexOf(load);
    for (int i = 0; method.localVariables != null && i < method.localVariables.size(); i++) {
      LocalVariableNode local = method.localVariables.get(i);
      if (local.index == load.var
          && method.instructions.indexOf(local.start) <= at
          && at < method.instructions.indexOf(local.end)) {
        return local;
      }
    }
    return null;
  }

  private static AbstractInsnNode only(SourceValue value) {
    return value.insns.size() == 1 ? value.insns.iterator().next() : null;
  }

  private static String simpleName(String name) {
    return name.replaceAll(".*[./$]", "");
  }
}
