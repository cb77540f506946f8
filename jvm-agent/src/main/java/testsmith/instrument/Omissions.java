package testsmith.instrument;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import testsmith.instrument.Site.Operator;

/** The mutants that leave out a condition, a case, a call or an assignment. Most fixes add one. */
final class Omissions {
  /** A larger switch is a table. */
  private static final int MAX_CASES = 64;

  private final MethodNode method;
  private final Flow flow;
  private final Variables variables;

  /** By the right operand of each {@code &&} and {@code ||}, the left one's site and target. */
  private final Map<AbstractInsnNode, Site> leftSites = new HashMap<>();

  private final Map<AbstractInsnNode, AbstractInsnNode> leftTargets = new HashMap<>();

  Omissions(MethodNode method, Flow flow, Variables variables) {
    this.method = method;
    this.flow = flow;
    this.variables = variables;
  }

  /** Must be given the instructions in their order. */
  void add(Site site, AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (Flow.isCondition(node)) {
      addConditions(site, node);
    } else if (Flow.isSwitch(node)) {
      addCases(site, node);
    } else if (node instanceof MethodInsnNode) {
      addCall(site, (MethodInsnNode) node);
    } else if (opcode == Opcodes.PUTFIELD) {
      String name = ((FieldInsnNode) node).name;
      if (!name.contains("$") && !(method.name.equals("<init>") && isBlank(node.getPrevious()))) {
        site.add(Operator.REMOVED_ASSIGNMENT, "removed the assignment to " + name);
      }
    } else if (opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE) {
      if (!variables.fillsNewArray(node)) {
        site.add(Operator.REMOVED_ASSIGNMENT, "removed the assignment to an element");
      }
    } else if (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE) {
      LocalVariableNode variable = variables.named((VarInsnNode) node);
      if (variable != null) {
        site.add(Operator.REMOVED_ASSIGNMENT, "removed the assignment to " + variable.name);
        site.type = Type.getType(variable.desc);
        site.substitute = new VarInsnNode(site.type.getOpcode(Opcodes.ILOAD), variable.index);
      }
    } else if (site.mutant(Operator.MATH) >= 0 && variables.isCompoundAssignment(node)) {
      String symbol = Operators.symbol(Operators.forInts(opcode));
      site.add(Operator.COMPOUND_ASSIGNMENT, "replaced " + symbol + "= with =");
    }
  }

  /** The first of the two mutants always jumps, and the second never does. */
  private void addConditions(Site site, AbstractInsnNode jump) {
    AbstractInsnNode right = rightOperand(jump);
    site.left = leftSites.get(jump);
    site.jumpsAsLeft = target(jump).equals(leftTargets.get(jump));
    if (right == null && site.left == null && controlsLoop(jump)) {
      return;
    }
    boolean jumpsIfTrue = flow.index(target(jump)) < flow.index(jump);
    for (AbstractInsnNode later = right; later != null; later = nextCondition(later)) {
      jumpsIfTrue |= target(jump).equals(Flow.real(later.getNext()));
    }
    site.add(Operator.REMOVED_CONDITION, "replaced a condition with " + jumpsIfTrue);
    site.add(Operator.REMOVED_CONDITION, "replaced a condition with " + !jumpsIfTrue);
    if (right != null) {
      site.add(Operator.LOGICAL, jumpsIfTrue ? "replaced || with &&" : "replaced && with ||");
      leftSites.put(right, site);
      leftTargets.put(right, target(jump));
    }
  }

  /** The condition that this one cuts short, or null. */
  private AbstractInsnNode rightOperand(AbstractInsnNode jump) {
    AbstractInsnNode next = nextCondition(jump);
    boolean isJoined =
        next != null && flow.exits(next).stream().anyMatch(exit -> target(jump).equals(exit.to));
    return isJoined ? next : null;
  }

  /** The condition that follows with no statement in between, or null. */
  private AbstractInsnNode nextCondition(AbstractInsnNode jump) {
    AbstractInsnNode node = Flow.real(jump.getNext());
    while (node != null && !Flow.isCondition(node) && !endsStatement(node)) {
      node = Flow.real(node.getNext());
    }
    return Flow.isCondition(node) ? node : null;
  }

  private static boolean endsStatement(AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (node instanceof MethodInsnNode) {
      return ((MethodInsnNode) node).desc.endsWith(")V") && opcode != Opcodes.INVOKESPECIAL;
    }
    return (opcode >= Opcodes.ISTORE && opcode <= Opcodes.POP2)
        || (opcode >= Opcodes.GOTO && opcode <= Opcodes.RETURN)
        || opcode == Opcodes.IINC
        || opcode == Opcodes.PUTFIELD
        || opcode == Opcodes.PUTSTATIC
        || opcode == Opcodes.ATHROW;
  }

  /** Without its only condition, a loop runs away or does not run, as with the negated one. */
  private boolean controlsLoop(AbstractInsnNode jump) {
    AbstractInsnNode last = ((JumpInsnNode) jump).label;
    while (last != null && last.getOpcode() < 0) {
      last = last.getPrevious();
    }
    return last != null
        && last.getOpcode() == Opcodes.GOTO
        && jump.equals(nextCondition(((JumpInsnNode) last).label))
        && flow.index(last) > flow.index(jump);
  }

  private static AbstractInsnNode target(AbstractInsnNode jump) {
    return Flow.real(((JumpInsnNode) jump).label);
  }

  /** Cases that share their code are one branch, so only these mutants ask for a test of each. */
  private static void addCases(Site site, AbstractInsnNode node) {
    List<Integer> keys =
        node instanceof LookupSwitchInsnNode
            ? ((LookupSwitchInsnNode) node).keys
            : IntStream.rangeClosed(
                    ((TableSwitchInsnNode) node).min, ((TableSwitchInsnNode) node).max)
                .boxed()
                .collect(Collectors.toList());
    List<LabelNode> labels = Flow.labelsOf(node);
    for (int i = 0; i < keys.size() && site.operators.size() < MAX_CASES; i++) {
      if (!labels.get(i).equals(Flow.defaultOf(node))) {
        site.add(Operator.REMOVED_CONDITION, "removed a case of a switch");
        site.replacements.add(keys.get(i));
      }
    }
    int absent = -1;
    while (keys.contains(absent)) {
      absent--;
    }
    site.replacements.add(absent);
  }

  /** A result can go if nothing uses it, or if an operand of its type can take its place. */
  private static void addCall(Site site, MethodInsnNode call) {
    Type result = Type.getReturnType(call.desc);
    List<Type> operands = Operators.operands(call);
    int next = call.getNext().getOpcode();
    // The compiler checks a copy of a value for null with a call whose result it drops.
    boolean isNullCheck =
        next == Opcodes.POP
            && call.getPrevious() != null
            && call.getPrevious().getOpcode() == Opcodes.DUP;
    if (result.getSort() == Type.VOID || call.name.contains("$") || isNullCheck) {
      return;
    } else if (next != Opcodes.POP && next != Opcodes.POP2) {
      site.keptOperand = operands.indexOf(result);
      // A lookup that takes and gives any object does not pass its argument on.
      boolean isErased = result.getDescriptor().equals("Ljava/lang/Object;");
      if (site.keptOperand < 0 || isErased || isConcatenation(call)) {
        return;
      }
    }
    site.add(Operator.REMOVED_CALL, "removed the call to " + call.name);
  }

  /** Other mutants change the same text, and old compilers make these calls for {@code +}. */
  private static boolean isConcatenation(MethodInsnNode call) {
    return call.owner.startsWith("java/lang/StringBu") && call.name.equals("append");
  }

  private static boolean isBlank(AbstractInsnNode node) {
    Number number = Operators.constant(node);
    return number == null ? node.getOpcode() == Opcodes.ACONST_NULL : number.doubleValue() == 0;
  }
}
