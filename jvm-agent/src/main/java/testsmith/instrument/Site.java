package testsmith.instrument;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;

/** An instruction that is mutated. Its mutants have consecutive numbers. */
final class Site {
  /** The first seven are PIT's default operators. */
  enum Operator {
    NEGATED_CONDITION,
    BOUNDARY,
    MATH,
    INCREMENT,
    NEGATION,
    VOID_CALL,
    RETURN,
    CONSTANT,
    SWAPPED_ARGUMENTS,
    REMOVED_CONDITION,
    LOGICAL,
    REMOVED_CALL,
    REMOVED_ASSIGNMENT,
    COMPOUND_ASSIGNMENT,
    VARIABLE,
    NAMED_CONSTANT,
    STRING,
    SIBLING_METHOD
  }

  final List<Operator> operators = new ArrayList<>();
  final List<String> descriptions = new ArrayList<>();

  /**
   * For a return: what each mutant returns, as a value or as a number that the runtime knows. For a
   * switch: the key of each mutant's case, and then a key that has no case.
   */
  final List<Integer> replacements = new ArrayList<>();

  /** What a mutant reads or calls in place of this instruction's variable, constant or method. */
  AbstractInsnNode substitute;

  /** The declared type of the value that is replaced. */
  Type type;

  /** For a call that is removed: the operand that stands for its result, or -1 if none does. */
  int keptOperand = -1;

  /** For the right operand of {@code &&} or {@code ||}: the site of the left one. */
  Site left;

  /** Whether the left operand's jump leads where this one's does. */
  boolean jumpsAsLeft;

  int firstMutant;

  /** The copy of the class that holds it. Only a very large method needs more than one. */
  int part;

  Site add(Operator operator, String description) {
    operators.add(operator);
    descriptions.add(description);
    return this;
  }

  /** The number of its first mutant by an operator, or -1. */
  int mutant(Operator operator) {
    return operators.contains(operator) ? firstMutant + operators.indexOf(operator) : -1;
  }
}
