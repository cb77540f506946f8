package testsmith.runtime;

import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Answers a question whose answer we cannot know: the value of a variable or a property that the
 * build does not set. On world 0's machine it is unset. On others it is a path, {@code true}, a
 * number or a word. The final check also learns what the code compares that word with, and then
 * tries each of those constants as the answer.
 */
public final class Questions {
  private static final String WORD = "madeupanswer";
  private static final String[] ANSWERS = {null, "/srv/" + WORD, "true", "7", WORD, "false"};
  private static final int MAX_CONSTANTS = 32;

  /** Causes can form a cycle. */
  private static final int MAX_CAUSES = 20;

  private static final Set<String> constants = new TreeSet<>();
  private static final Set<String> switchingClasses = new TreeSet<>();

  private static String onlyAnswer;
  private static boolean wasAsked;

  private Questions() {}

  /** Forgets what was asked. Unless it is null, the text answers every question that follows. */
  public static void restart(String answer) {
    onlyAnswer = answer;
    wasAsked = false;
    constants.clear();
    switchingClasses.clear();
  }

  /** Whether any test or initialiser has asked something since the restart. */
  public static boolean wasAsked() {
    return wasAsked;
  }

  /** What the made-up word has been compared with. */
  public static Set<String> constants() {
    return constants;
  }

  /** The internal names of the classes that have switched on the made-up word. */
  public static Set<String> switchingClasses() {
    return switchingClasses;
  }

  /**
   * Whether the code threw because an answer was malformed, as a path is where a number is wanted.
   * No machine is set up in that way, so the run says nothing about the test.
   */
  public static boolean isRejection(Throwable thrown) {
    if (!wasAsked || (World.machine.number == 0 && onlyAnswer == null)) {
      return false;
    }
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
      boolean isComplaint = !(cause instanceof Error) && String.valueOf(cause).contains(WORD);
      if (isComplaint
          || cause instanceof IllegalArgumentException
          || cause instanceof ClassNotFoundException) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }

  /** Runs before two objects are compared, or the second is looked up in the first. */
  public static void compared(Object left, Object right) {
    if (isWord(left)) {
      learn(Collections.singleton(right));
    } else if (isWord(right)) {
      learn(alternatives(left));
    }
  }

  /** Runs before a string is hashed, as every switch on one does. */
  public static void switched(Object value, String className) {
    if (isWord(value)) {
      switchingClasses.add(className);
    }
  }

  /** Notes that the test depends on something that the user's machine may keep secret. */
  public static void note() {
    wasAsked = true;
    Guard.mark(Marks.MACHINE | Marks.QUESTION);
  }

  /** The first machines give every name one answer. The later ones mix the answers. */
  static String answer(String name) {
    note();
    if (onlyAnswer != null) {
      return onlyAnswer;
    }
    int machine = World.machine.number;
    if (machine < ANSWERS.length) {
      return ANSWERS[machine];
    }
    long draw = Dice.mix(31L * name.hashCode() + machine) >>> 1;
    return draw % 2 == 0 ? null : ANSWERS[1 + (int) (draw / 2 % (ANSWERS.length - 1))];
  }

  /** What a file that an initialiser reads holds. */
  static String word() {
    return WORD;
  }

  private static boolean isWord(Object value) {
    return wasAsked && value instanceof String && WORD.equalsIgnoreCase((String) value);
  }

  private static Collection<?> alternatives(Object holder) {
    if (holder instanceof Class && ((Class<?>) holder).isEnum()) {
      Set<String> names = new TreeSet<>();
      for (Object constant : ((Class<?>) holder).getEnumConstants()) {
        names.add(((Enum<?>) constant).name());
      }
      return names;
    }
    boolean isJdk = holder != null && Callers.isJdk(holder.getClass());
    if (isJdk && holder instanceof Map) {
      return ((Map<?, ?>) holder).keySet();
    }
    return isJdk && holder instanceof Collection
        ? (Collection<?>) holder
        : Collections.singleton(holder);
  }

  private static void learn(Collection<?> candidates) {
    for (Object candidate : candidates) {
      if (candidate instanceof String && !isWord(candidate) && constants.size() < MAX_CONSTANTS) {
        constants.add((String) candidate);
      }
    }
  }
}
