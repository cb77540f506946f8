package testsmith.runtime;

import java.util.Collections;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The hooks that stand in for mutated instructions. With no mutant active they behave as the
 * original, and record each watched mutant as an edge: taken if it would have changed a value
 * (infected the run), and missed if it was only reached.
 *
 * <p>The frequent hooks are kept so short that the quick compiler inlines their test of {@code
 * live}.
 */
public final class Mutation {
  /** Added to a relation whose operands were already measured by {@link #order}. */
  public static final int MEASURED = 8;

  /**
   * Added to the operator of an assignment such as {@code +=}, whose second mutant is {@code =}.
   */
  public static final int COMPOUND = 256;

  // The JVM's opcodes for int. Those for long, float and double follow each.
  private static final int ADD = 96;
  private static final int SUBTRACT = 100;
  private static final int MULTIPLY = 104;
  private static final int DIVIDE = 108;
  private static final int REMAINDER = 112;
  private static final int LEFT = 120;
  private static final int RIGHT = 122;
  private static final int UNSIGNED_RIGHT = 124;
  private static final int AND = 126;
  private static final int OR = 128;

  private static final Object[] REPLACEMENTS = {
    null,
    true,
    false,
    "",
    0,
    0L,
    (short) 0,
    (char) 0,
    0f,
    0d,
    Optional.empty(),
    Collections.emptyList(),
    Collections.emptySet(),
    Collections.emptyMap()
  };

  /** The replacement that follows the constant ones, since a stream can be used only once. */
  private static final int STREAM = REPLACEMENTS.length;

  private static final boolean[] ONLY_ACTIVE = new boolean[Edges.LIMIT];

  private static int active = Edges.NONE;
  private static boolean isRecording = true;

  /** The mutants whose hooks have work to do: the active one, or else all that are watched. */
  private static boolean[] live = Edges.watched;

  /** The least and the greatest number that a live mutant may have. */
  private static int least;

  private static int greatest = Edges.LIMIT;

  /** The active mutant of {@code &&} or {@code ||} has been decided by its left operand. */
  private static boolean isCutShort;

  private Mutation() {}

  /** A run of the original is much faster if nobody wants to know what it infects. */
  public static void setRecording(boolean wanted) {
    isRecording = wanted;
    activate(active);
  }

  public static void activate(int mutant) {
    ONLY_ACTIVE[active] = false;
    ONLY_ACTIVE[mutant] = Edges.watched[mutant];
    active = mutant;
    boolean areAllLive = mutant == Edges.NONE && isRecording;
    live = areAllLive ? Edges.watched : ONLY_ACTIVE;
    least = mutant;
    greatest = areAllLive ? Edges.LIMIT : mutant;
    isCutShort = false;
  }

  /** Unless this holds, an instruction whose mutants lie in this range may run with no hook. */
  public static boolean mayAct(int first, int last) {
    return least <= last && greatest >= first;
  }

  /** The number of the value that stands for "nothing" in a type, given its internal name. */
  public static int emptyOf(String type) {
    switch (type) {
      case "java/lang/Iterable":
      case "java/util/Collection":
      case "java/util/List":
        return STREAM - 3;
      case "java/util/Set":
        return STREAM - 2;
      case "java/util/Map":
        return STREAM - 1;
      case "java/util/stream/Stream":
        return STREAM;
      default:
        for (int number = STREAM - 4; number > 0; number--) {
          if (REPLACEMENTS[number].getClass().getName().equals(type.replace('/', '.'))) {
            return number;
          }
        }
        return 0;
    }
  }

  /** The operator that replaces another, both as opcodes for int. */
  public static int opposite(int operator) {
    switch (operator) {
      case ADD:
        return SUBTRACT;
      case SUBTRACT:
        return ADD;
      case MULTIPLY:
        return DIVIDE;
      case DIVIDE:
      case REMAINDER:
        return MULTIPLY;
      case LEFT:
        return RIGHT;
      case RIGHT:
      case UNSIGNED_RIGHT:
        return LEFT;
      case AND:
        return OR;
      default:
        return AND;
    }
  }

  /** For a mutant that infects whenever it is reached. */
  public static boolean fires(int mutant) {
    return live[mutant] && fires(mutant, true);
  }

  private static boolean fires(int mutant, boolean infects) {
    if (active != Edges.NONE) {
      return mutant == active && Steps.initialising == 0;
    }
    if (isWanted(mutant)) {
      if (infects) {
        Edges.take(mutant);
      } else {
        Edges.missNumbers(mutant, 1, Edges.NO_OPERANDS, 0, 0);
      }
    }
    return false;
  }

  /** Stands for the mutants of a large method that are compiled into another copy of the class. */
  public static void reach(int first, int end) {
    for (int mutant = first; mutant < end; mutant++) {
      fires(mutant);
    }
  }

  /** Relations are numbered as in {@link Jumps}. The boundary's mutant follows the negation's. */
  public static boolean holds(int left, int right, int relation, int negation) {
    int kind = relation & 6;
    boolean holds =
        (kind == 0 ? left == right : kind == 2 ? left < right : left > right)
            == ((relation & 1) == 0);
    if (kind != 0 && live[negation + 1]) {
      if (left == right) {
        holds ^= fires(negation + 1, true);
      } else if (relation < MEASURED && isWanted(negation + 1)) {
        Jumps.missLongs(negation + 1, left, right);
      }
    }
    return holds ^ fires(negation);
  }

  @SuppressWarnings("ReferenceEquality")
  public static boolean same(Object left, Object right, boolean jumpsIfSame, int negation) {
    return ((left == right) == jumpsIfSame) ^ fires(negation);
  }

  /** One mutant always jumps, and the one after it never does. */
  public static boolean decide(boolean jumps, int always) {
    int opposed = jumps ? always + 1 : always;
    int agreed = jumps ? always : always + 1;
    if (isWanted(agreed)) {
      fires(agreed, false);
    }
    return jumps ^ fires(opposed);
  }

  /** The mutant goes on to the right operand where the original does not, and the reverse. */
  public static boolean leftOperand(boolean jumps, int mutant) {
    if (!live[mutant] || !fires(mutant, jumps)) {
      return jumps;
    }
    isCutShort = !jumps;
    return false;
  }

  public static boolean rightOperand(boolean jumps, boolean jumpsAsLeft, int mutant) {
    if (!live[mutant] || !fires(mutant, jumps == jumpsAsLeft) || !isCutShort) {
      return jumps;
    }
    isCutShort = false;
    return !jumpsAsLeft;
  }

  /** The value that a switch sees, where the mutant has no case for {@code key}. */
  public static int key(int value, int key, int absent, int mutant) {
    return live[mutant] ? liveKey(value, key, absent, mutant) : value;
  }

  private static int liveKey(int value, int key, int absent, int mutant) {
    if (value != key && isWanted(mutant)) {
      Jumps.missLongs(mutant, value, key);
    }
    return value == key && fires(mutant) ? absent : value;
  }

  public static int order(long left, long right, int boundary) {
    if (left != right && isWanted(boundary)) {
      Jumps.missLongs(boundary, left, right);
    }
    return Long.compare(left, right);
  }

  public static int order(float left, float right, int unordered, int boundary) {
    return order((double) left, (double) right, unordered, boundary);
  }

  public static int order(double left, double right, int unordered, int boundary) {
    if (left != right && isWanted(boundary)) {
      Jumps.missDoubles(boundary, left, right);
    }
    return left < right ? -1 : left > right ? 1 : left == right ? 0 : unordered;
  }

  public static int math(int left, int right, int operator, int mutant) {
    if (operator >= COMPOUND) {
      return replace(math(left, right, operator - COMPOUND, mutant), right, mutant + 1);
    }
    if (live[mutant]) {
      int other = opposite(operator);
      boolean infects =
          isWanted(mutant)
              && (mayThrow(operator, right)
                  || apply(left, right, operator) != apply(left, right, other));
      operator = fires(mutant, infects) ? other : operator;
    }
    return apply(left, right, operator);
  }

  public static long math(long left, int right, int operator, int mutant) {
    return math(left, (long) right, operator, mutant);
  }

  public static long math(long left, long right, int operator, int mutant) {
    if (operator >= COMPOUND) {
      return replace(math(left, right, operator - COMPOUND, mutant), right, mutant + 1);
    }
    if (live[mutant]) {
      int other = opposite(operator);
      boolean infects =
          isWanted(mutant)
              && (mayThrow(operator, right)
                  || apply(left, right, operator) != apply(left, right, other));
      operator = fires(mutant, infects) ? other : operator;
    }
    return apply(left, right, operator);
  }

  /** A double has over twice a float's digits, so rounding its result gives the float's own. */
  public static float math(float left, float right, int operator, int mutant) {
    return (float) math((double) left, (double) right, operator, mutant);
  }

  public static double math(double left, double right, int operator, int mutant) {
    if (operator >= COMPOUND) {
      return replace(math(left, right, operator - COMPOUND, mutant), right, mutant + 1);
    }
    double result = apply(left, right, operator);
    return live[mutant] ? replace(result, apply(left, right, opposite(operator)), mutant) : result;
  }

  public static int replace(int value, int other, int mutant) {
    return live[mutant] && fires(mutant, value != other) ? other : value;
  }

  public static long replace(long value, long other, int mutant) {
    return live[mutant] && fires(mutant, value != other) ? other : value;
  }

  public static float replace(float value, float other, int mutant) {
    return live[mutant] && fires(mutant, Float.compare(value, other) != 0) ? other : value;
  }

  public static double replace(double value, double other, int mutant) {
    return live[mutant] && fires(mutant, Double.compare(value, other) != 0) ? other : value;
  }

  public static Object replace(Object value, int replacement, int mutant) {
    return live[mutant] ? replaceLive(value, replacement, mutant) : value;
  }

  private static Object replaceLive(Object value, int replacement, int mutant) {
    Object other = replacement == STREAM ? Stream.empty() : REPLACEMENTS[replacement];
    return differs(value, other, mutant) ? other : value;
  }

  /** Whether the mutant puts {@code other} in place of a value. */
  public static boolean differs(Object value, Object other, int mutant) {
    return live[mutant] && differsLive(value, other, mutant);
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean differsLive(Object value, Object other, int mutant) {
    // Any other `equals`, such as a collection's, could run the subject's code.
    boolean isPlain =
        other instanceof String
            || other instanceof Character
            || (other instanceof Number && other.getClass().getClassLoader() == null);
    return fires(mutant, value != other && !(isPlain && other.equals(value)));
  }

  private static boolean isWanted(int mutant) {
    return live[mutant]
        && active == Edges.NONE
        && Edges.hits[mutant] == 0
        && Steps.initialising == 0;
  }

  private static boolean mayThrow(int operator, long right) {
    return right == 0 && operator >= MULTIPLY && operator <= REMAINDER;
  }

  private static int apply(int left, int right, int operator) {
    if (operator == UNSIGNED_RIGHT) {
      return left >>> right;
    }
    boolean isShift = operator == LEFT || operator == RIGHT;
    return (int) apply((long) left, (long) (isShift ? right & 31 : right), operator);
  }

  private static long apply(long left, long right, int operator) {
    switch (operator) {
      case ADD:
        return left + right;
      case SUBTRACT:
        return left - right;
      case MULTIPLY:
        return left * right;
      case DIVIDE:
        return left / right;
      case REMAINDER:
        return left % right;
      case LEFT:
        return left << right;
      case RIGHT:
        return left >> right;
      case UNSIGNED_RIGHT:
        return left >>> right;
      case AND:
        return left & right;
      case OR:
        return left | right;
      default:
        return left ^ right;
    }
  }

  private static double apply(double left, double right, int operator) {
    switch (operator) {
      case ADD:
        return left + right;
      case SUBTRACT:
        return left - right;
      case MULTIPLY:
        return left * right;
      case DIVIDE:
        return left / right;
      default:
        return left % right;
    }
  }
}
