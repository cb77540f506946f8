package testsmith.runtime;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Answers as one of Mockito's mocks would, at a small part of the cost. */
public final class Mock {
  /** The generated subclasses have this interface. */
  public interface Instance {
    void testsmithAnswerWith(Mock mock);
  }

  /** Makes instances of one class, without a constructor. */
  public interface Maker {
    Object newInstance(Mock mock) throws Throwable;
  }

  /** One method that a test may stub or verify. */
  public static final class Script {
    /** Its place among the methods of the statement's mocks. */
    public int number;

    /** Positions among the statement's inputs. The first that is filled gives the answer. */
    public int[] answers;

    /** The position of an array of the answers to the calls after the first, or -1. */
    public int later;

    public int[] failures;

    /** The methods of a function or a listener that the method is given. */
    public Callback[] callbacks;

    /** If not null, the script is only for calls that pass this as their first argument. */
    public Object key;

    /** If not null, the script is only for calls that pass the class of this name. */
    public String selector;

    public int selectorAt;

    boolean selects(Object[] arguments) {
      if (key != null) {
        return key.equals(arguments[0]);
      }
      return selector == null
          || (arguments[selectorAt] != null
              && ((Class<?>) arguments[selectorAt]).getName().equals(selector));
    }
  }

  /** How often the subject was handed a null or a zero that it did not test, or a value as odd. */
  public static int nulls;

  /** The statement and the input that could have answered the last call that got a null, or -1. */
  public static int unansweredStatement;

  public static int unansweredInput;

  /** By name: what makes a mock of each class whose construction is mocked. */
  public static Map<String, Maker> constructions = new HashMap<>();

  private static final Script[] UNSCRIPTED = {};
  private static final Map<String, Mock> statics = new HashMap<>();

  /** By name and descriptor. */
  private final Map<String, Script[]> scripts;

  private final Object[] inputs;
  private final Journal journal;

  /**
   * Without Mockito, a test's proxy gives only zero and null for a call that it has no answer to.
   */
  private final boolean givesEmptyValues;

  /** By property: the arguments of each call of its setter, the latest first. */
  private Map<String, Deque<Object[]>> assigned;

  public Mock(
      Map<String, Script[]> scripts, Object[] inputs, Journal journal, boolean givesEmptyValues) {
    this.givesEmptyValues = givesEmptyValues;
    this.scripts = scripts;
    this.inputs = inputs;
    this.journal = journal;
  }

  public static void begin() {
    nulls = 0;
    unansweredStatement = -1;
    statics.clear();
    Journal.begin();
  }

  /** Answers for the static methods of a class, until the next test. */
  public void standInFor(String internalName) {
    statics.put(internalName, this);
  }

  /** Null where the real methods run, as they do for any initialiser. */
  public static Mock ofStatics(String internalName) {
    return Steps.initialising == 0 ? statics.get(internalName) : null;
  }

  /** Stands in for a constructor. */
  public static Object constructed(String className) throws Throwable {
    if (Steps.initialising > 0) {
      // The mock would stay in a static field, for every later test of the project to find.
      Guard.refuse("makes a timer or a thread pool in a static initialiser");
    }
    return constructions.get(className).newInstance(new Mock(new HashMap<>(), null, null, true));
  }

  public static void noteIfBlank(Object result) {
    nulls += result == null && Steps.initialising == 0 ? 1 : 0;
  }

  public static void noteIfBlank(int result) {
    noteIfBlank((double) result);
  }

  public static void noteIfBlank(long result) {
    noteIfBlank((double) result);
  }

  public static void noteIfBlank(double result) {
    nulls += result == 0 && Steps.initialising == 0 ? 1 : 0;
  }

  /** All that is left of a call that logs. */
  public static void requireLogger(Object logger) {
    if (logger == null) {
      throw new NullPointerException("no logger");
    }
  }

  public Object answer(Object self, String method, Object[] arguments) throws Throwable {
    // JDK code may call a mock in a loop that counts no steps of its own.
    Steps.step();
    for (Script script : scripts.getOrDefault(method, UNSCRIPTED)) {
      if (script.selects(arguments)) {
        Object answer = follow(script, self, method, arguments);
        requireConsistent(method, arguments, answer);
        nulls += Identifiers.contradicts(method, arguments, answer) ? 1 : 0;
        return answer;
      }
    }
    return unstubbed(self, method, arguments);
  }

  private Object follow(Script script, Object self, String method, Object[] arguments)
      throws Throwable {
    int call = journal.note(script.number, arguments);
    for (int failure : script.failures) {
      if (inputs[failure] instanceof Throwable) {
        throw (Throwable) inputs[failure];
      }
    }
    Object answer = Answers.Special.DEFAULT;
    for (int input : script.answers) {
      answer = answer == Answers.Special.DEFAULT ? inputs[input] : answer;
    }
    for (Callback callback : script.callbacks) {
      if (callback.isWanted(inputs)) {
        Object result = callback.run(arguments, inputs);
        if (callback.givesResult) {
          return result;
        }
        // Mockito has an empty value only for a call that is not stubbed, and for a primitive.
        answer = answer == Answers.Special.DEFAULT && method.endsWith(";") ? null : answer;
      }
    }
    if (answer == Answers.Special.DEFAULT) {
      Object fallback = unstubbed(self, method, arguments);
      if (script.answers.length == 1 && fallback == null) {
        unansweredStatement = journal.statement;
        unansweredInput = script.answers[0];
      }
      return fallback;
    }
    if (call > 0 && script.later >= 0 && inputs[script.later] instanceof Object[]) {
      Object[] later = (Object[]) inputs[script.later];
      answer = later.length == 0 ? answer : later[Math.min(call, later.length) - 1];
      // A test reads better if another answer goes with another question.
      nulls += call == 1 && journal.repeatsFirst(script.number, arguments) ? 1 : 0;
    }
    return answer == Answers.Special.ECHO
        ? arguments[0]
        : answer == Answers.Special.THIS ? self : answer;
  }

  /** No test is written in which a getter contradicts what the subject gave to its setter. */
  private void requireConsistent(String method, Object[] arguments, Object answer) {
    boolean isSetter = method.startsWith("set") && arguments.length > 0;
    if (!isSetter && (assigned == null || !(method.startsWith("get") || method.startsWith("is")))) {
      return;
    }
    String property = method.substring(method.startsWith("is") ? 2 : 3, method.indexOf('('));
    if (isSetter) {
      assigned = assigned == null ? new HashMap<>() : assigned;
      assigned.computeIfAbsent(property, it -> new ArrayDeque<>()).addFirst(arguments);
    } else if (assigned.containsKey(property)) {
      for (Object[] set : assigned.get(property)) {
        if (set.length == arguments.length + 1 && Journal.startsAlike(set, arguments)) {
          if (!Journal.isSame(set[arguments.length], answer)) {
            Guard.reject("has a mock that forgets what it was given; it needs the real object");
          }
          return;
        }
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private Object unstubbed(Object self, String method, Object[] arguments) {
    if (method.equals("equals(Ljava/lang/Object;)Z")) {
      return self == arguments[0];
    }
    if (method.equals("hashCode()I")) {
      Guard.mark(Marks.IDENTITY);
      return System.identityHashCode(self);
    }
    if (method.equals("toString()Ljava/lang/String;")) {
      Guard.mark(Marks.IDENTITY);
      return "Mock, hashCode: " + System.identityHashCode(self);
    }
    String result = method.substring(method.indexOf(')') + 1);
    if (!givesEmptyValues && result.length() > 1) {
      return null;
    }
    if (method.startsWith("compareTo(") && method.endsWith(";)I") && arguments.length == 1) {
      return self == arguments[0] ? 0 : 1;
    }
    return empty(result);
  }

  /** What Mockito's {@code RETURNS_DEFAULTS} gives for the type of this descriptor. */
  @SuppressWarnings("JdkObsolete")
  public static Object empty(String descriptor) {
    switch (descriptor) {
      case "Z":
      case "Ljava/lang/Boolean;":
        return false;
      case "C":
      case "Ljava/lang/Character;":
        return '\0';
      case "B":
      case "Ljava/lang/Byte;":
        return (byte) 0;
      case "S":
      case "Ljava/lang/Short;":
        return (short) 0;
      case "I":
      case "Ljava/lang/Integer;":
        return 0;
      case "J":
      case "Ljava/lang/Long;":
        return 0L;
      case "F":
      case "Ljava/lang/Float;":
        return 0f;
      case "D":
      case "Ljava/lang/Double;":
        return 0d;
      case "Ljava/lang/Iterable;":
      case "Ljava/util/ArrayList;":
        return new ArrayList<>();
      case "Ljava/util/Collection;":
      case "Ljava/util/List;":
      case "Ljava/util/LinkedList;":
        return new LinkedList<>();
      case "Ljava/util/Set;":
      case "Ljava/util/HashSet;":
        return new HashSet<>();
      case "Ljava/util/LinkedHashSet;":
        return new LinkedHashSet<>();
      case "Ljava/util/SortedSet;":
      case "Ljava/util/TreeSet;":
        return new TreeSet<>();
      case "Ljava/util/Map;":
      case "Ljava/util/HashMap;":
        return new HashMap<>();
      case "Ljava/util/LinkedHashMap;":
        return new LinkedHashMap<>();
      case "Ljava/util/SortedMap;":
      case "Ljava/util/TreeMap;":
        return new TreeMap<>();
      case "Ljava/util/Optional;":
        return Optional.empty();
      case "Ljava/util/OptionalInt;":
        return OptionalInt.empty();
      case "Ljava/util/OptionalLong;":
        return OptionalLong.empty();
      case "Ljava/util/OptionalDouble;":
        return OptionalDouble.empty();
      case "Ljava/util/stream/Stream;":
        return Stream.empty();
      case "Ljava/util/stream/IntStream;":
        return IntStream.empty();
      case "Ljava/util/stream/LongStream;":
        return LongStream.empty();
      case "Ljava/util/stream/DoubleStream;":
        return DoubleStream.empty();
      case "Ljava/time/Duration;":
        return Duration.ZERO;
      default:
        return null;
    }
  }
}
