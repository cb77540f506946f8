package testsmith.instrument;

import java.util.ArrayList;
import java.util.List;

/** An instruction that is mutated. Its mutants have consecutive numbers. */
final class Site {
  /** All but the last two are PIT's default operators. */
  enum Operator {
    NEGATED_CONDITION,
    BOUNDARY,
    MATH,
    INCREMENT,
    NEGATION,
    VOID_CALL,
    RETURN,
    CONSTANT,
    SWAPPED_ARGUMENTS
  }

  final List<Operator> operators = new ArrayList<>();
  final List<String> descriptions = new ArrayList<>();

  /** For a return: what each mutant returns, as a value or as a number that the runtime knows. */
  final List<Integer> replacements = new ArrayList<>();

  int firstMutant;

  /** The copy of the class that holds it. Only a very large method needs more than one. */
  int part;

  Site add(Operator operator, String description) {
    operators.add(operator);
    descriptions.add(description);
    return this;
  }

  /** The number of its mutant by an operator, or -1. */
  int mutant(Operator operator) {
    return operators.contains(operator) ? firstMutant + operators.indexOf(operator) : -1;
  }
}
