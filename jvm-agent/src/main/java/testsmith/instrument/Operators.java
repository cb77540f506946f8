package testsmith.instrument;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;
import testsmith.instrument.Site.Operator;
import testsmith.runtime.Mutation;

/** Decides which mutants an instruction has. */
final class Operators {
  private static final String[] SYMBOLS = {"+", "-", "*", "/", "%", "", "<<", ">>", ">>>"};
  private static final String[] BITWISE = {"&", "|", "^"};
  private static final List<String> SYMMETRIC =
      Arrays.asList("min", "max", "equals", "deepEquals", "hypot", "addExact", "multiplyExact");

  /** That of a setter which returns {@code this}. */
  private static final int MAX_ACCESSOR_LENGTH = 5;

  /** In instructions. A longer method is a table, or a tool wrote it. */
  private static final int MAX_WRITTEN_LENGTH = 5000;

  private final Flow flow;
  private final Type result;
  private final Omissions omissions;
  private final Substitutions substitutions;

  /**
   * More mutants of an accessor, a hash or generated code would ask for tests that nobody wants.
   */
  private final boolean isRoutine;

  Operators(ClassFiles classFiles, ClassNode owner, MethodNode method, Flow flow) {
    this.flow = flow;
    result = Type.getReturnType(method.desc);
    Variables variables = new Variables(owner.name, method, flow);
    omissions = new Omissions(method, flow, variables);
    substitutions = new Substitutions(classFiles, owner, method, flow, variables);
    isRoutine =
        method.name.equals("hashCode")
            || isAccessor(flow)
            || flow.instructions.size() > MAX_WRITTEN_LENGTH;
  }

  private static boolean isAccessor(Flow flow) {
    return flow.instructions.size() <= MAX_ACCESSOR_LENGTH
        && flow.instructions.stream().noneMatch(it -> it instanceof MethodInsnNode)
        && flow.instructions.stream()
            .anyMatch(
                it -> it.getOpcode() == Opcodes.GETFIELD || it.getOpcode() == Opcodes.PUTFIELD);
  }

  /** A site with no operators if it has none. The instructions must come in their order. */
  Site of(AbstractInsnNode node) {
    Site site = new Site();
    int opcode = node.getOpcode();
    if (Flow.isCondition(node)) {
      site.add(Operator.NEGATED_CONDITION, "negated a condition");
      if (opcode < Opcodes.IF_ACMPEQ && (opcode - Opcodes.IFEQ) % 6 >= 2) {
        site.add(Operator.BOUNDARY, "moved a condition's boundary");
      }
    } else if (opcode >= Opcodes.INEG && opcode <= Opcodes.DNEG) {
      site.add(Operator.NEGATION, "removed a minus sign");
    } else if (opcode >= Opcodes.IADD && opcode <= Opcodes.LXOR) {
      int operator = forInts(opcode);
      site.add(
          Operator.MATH,
          "replaced " + symbol(operator) + " with " + symbol(Mutation.opposite(operator)));
    } else if (node instanceof IincInsnNode && !endsLoop(node)) {
      site.add(Operator.INCREMENT, "reversed an increment");
    } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.ARETURN) {
      addReturns(site, node);
    } else if (node instanceof MethodInsnNode) {
      addCalls(site, (MethodInsnNode) node);
    } else if (constant(node) != null && isTelling(node)) {
      Number value = constant(node);
      site.add(Operator.CONSTANT, "replaced " + value + " with " + changed(value));
    }
    if (!isRoutine && !leadsToThrow(node)) {
      omissions.add(site, node);
      substitutions.add(site, node);
    }
    return site;
  }

  /** The types of a call's receiver, if it has one, and of its arguments. */
  static List<Type> operands(MethodInsnNode call) {
    List<Type> operands = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(call.desc)));
    if (call.getOpcode() != Opcodes.INVOKESTATIC) {
      operands.add(0, Type.getObjectType(call.owner));
    }
    return operands;
  }

  /** The opcode that does to ints what an arithmetic opcode does to its type. */
  static int forInts(int opcode) {
    return opcode - (opcode - Opcodes.IADD) % (opcode < Opcodes.ISHL ? 4 : 2);
  }

  /** The number that an instruction pushes, or null. */
  static Number constant(AbstractInsnNode node) {
    int opcode = node == null ? -1 : node.getOpcode();
    if (opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.DCONST_1) {
      Number[] values = {-1, 0, 1, 2, 3, 4, 5, 0L, 1L, 0f, 1f, 2f, 0d, 1d};
      return values[opcode - Opcodes.ICONST_M1];
    } else if (opcode == Opcodes.BIPUSH || opcode == Opcodes.SIPUSH) {
      return ((IntInsnNode) node).operand;
    }
    Object loaded = node instanceof LdcInsnNode ? ((LdcInsnNode) node).cst : null;
    return loaded instanceof Number ? (Number) loaded : null;
  }

  /** One becomes zero, which keeps a boolean one, and any other number grows by one. */
  static Number changed(Number value) {
    int step = value.doubleValue() == 1 ? -1 : 1;
    if (value instanceof Integer) {
      return value.intValue() + step;
    } else if (value instanceof Long) {
      return value.longValue() + step;
    } else if (value instanceof Float) {
      return value.floatValue() + step;
    }
    return value.doubleValue() + step;
  }

  private void addReturns(Site site, AbstractInsnNode node) {
    AbstractInsnNode previous = node.getPrevious();
    boolean isBoxed = previous instanceof MethodInsnNode && isBoxing((MethodInsnNode) previous);
    Number known = constant(isBoxed ? previous.getPrevious() : previous);
    boolean isZero = known != null && known.doubleValue() == 0;
    if (result.getSort() == Type.BOOLEAN || result.getClassName().equals("java.lang.Boolean")) {
      boolean isPrimitive = result.getSort() == Type.BOOLEAN;
      int no = isPrimitive ? 0 : Mutation.emptyOf(result.getInternalName());
      if (known == null || isZero) {
        addReturn(site, "true", isPrimitive ? 1 : no - 1);
      }
      if (!isZero) {
        addReturn(site, "false", no);
      }
    } else if (result.getSort() < Type.ARRAY) {
      if (!isZero) {
        addReturn(site, "0", 0);
      }
    } else {
      int empty = Mutation.emptyOf(result.getInternalName());
      boolean isAlready =
          empty == 0 ? previous.getOpcode() == Opcodes.ACONST_NULL : isZero || isEmpty(previous);
      if (!isAlready) {
        addReturn(site, empty == 0 ? "null" : "an empty value", empty);
      }
    }
  }

  private static void addReturn(Site site, String value, int replacement) {
    site.add(Operator.RETURN, "returned " + value).replacements.add(replacement);
  }

  private void addCalls(Site site, MethodInsnNode call) {
    if (call.desc.endsWith(")V") && !call.name.equals("<init>")) {
      site.add(Operator.VOID_CALL, "removed the call to " + call.name);
    }
    Type[] parameters = Type.getArgumentTypes(call.desc);
    int last = parameters.length - 1;
    if (last > 0
        && parameters[last].equals(parameters[last - 1])
        && !SYMMETRIC.contains(call.name)
        && !leadsToThrow(call)) {
      String name =
          call.name.equals("<init>")
              ? "new " + call.owner.substring(call.owner.lastIndexOf('/') + 1)
              : call.name;
      site.add(Operator.SWAPPED_ARGUMENTS, "swapped the last two arguments of " + name);
    }
  }

  /** Not one that the compiler made, that another mutant stands for, or that only sets a size. */
  private boolean isTelling(AbstractInsnNode node) {
    AbstractInsnNode next = Flow.real(node.getNext());
    int after = next == null ? Opcodes.NOP : next.getOpcode();
    boolean isCapacity =
        next instanceof MethodInsnNode
            && ((MethodInsnNode) next).owner.matches("java/(util/\\w+|lang/StringBu\\w+)")
            && ((MethodInsnNode) next).name.equals("<init>");
    boolean isIndex = node.getPrevious() != null && node.getPrevious().getOpcode() == Opcodes.DUP;
    return !(after >= Opcodes.IRETURN && after <= Opcodes.ARETURN)
        && after != Opcodes.GOTO
        && after != Opcodes.NEWARRAY
        && after != Opcodes.ANEWARRAY
        && !isCapacity
        && !isIndex
        && !leadsToThrow(node);
  }

  /** Such code builds an exception's message, which tests do not assert. */
  private boolean leadsToThrow(AbstractInsnNode node) {
    while (flow.exits(node).size() == 1 && node.getOpcode() != Opcodes.GOTO) {
      AbstractInsnNode next = flow.exits(node).get(0).to;
      if (next == null || node.getOpcode() == Opcodes.PUTFIELD) {
        break;
      }
      node = next;
    }
    return node.getOpcode() == Opcodes.ATHROW;
  }

  /** Reversing a loop's counter only makes it run away, which any test notices. */
  private boolean endsLoop(AbstractInsnNode node) {
    AbstractInsnNode next = node.getNext();
    return next.getOpcode() == Opcodes.GOTO
        && flow.index(((JumpInsnNode) next).label) < flow.index(node);
  }

  private static boolean isBoxing(MethodInsnNode call) {
    return call.owner.startsWith("java/lang/") && call.name.equals("valueOf");
  }

  private static boolean isEmpty(AbstractInsnNode node) {
    return node instanceof LdcInsnNode
        ? ((LdcInsnNode) node).cst.equals("")
        : node instanceof MethodInsnNode
            && ((MethodInsnNode) node).owner.startsWith("java/util/")
            && ((MethodInsnNode) node).name.startsWith("empty");
  }

  static String symbol(int operator) {
    if (operator >= Opcodes.IAND) {
      return BITWISE[(operator - Opcodes.IAND) / 2];
    }
    return SYMBOLS[
        operator < Opcodes.ISHL
            ? (operator - Opcodes.IADD) / 4
            : 6 + (operator - Opcodes.ISHL) / 2];
  }
}
