package testsmith.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** What the methods of a lambda or a stub do, as the test scripted it. */
public final class Answers {
  /** An answer that is not a plain value. */
  public enum Special {
    /** Not overridden or, if abstract, zero or null. */
    DEFAULT,
    /** The first argument. */
    ECHO,
    THROW,
    THIS
  }

  /** More than an assertion would list. */
  private static final int MAX_CALLS = 17;

  /** The stubs of the running test, or null if nobody observes it. */
  private static List<Answers> observed;

  private final Object[] inputs;
  private final int first;
  private final int statement = Edges.statement;
  private final List<String> calls;

  public Answers(Object[] inputs, int first) {
    this.inputs = inputs;
    this.first = first;
    calls = observed == null ? null : new ArrayList<>();
    if (observed != null) {
      observed.add(this);
    }
  }

  public static void begin(boolean observing) {
    observed = observing ? new ArrayList<>() : null;
  }

  static boolean isObserved() {
    return observed != null;
  }

  /** Null if the statement made no stub. */
  public static List<String> callsReceived(int statement) {
    for (int i = 0; i < observed.size(); i++) {
      if (observed.get(i).statement == statement) {
        return observed.get(i).calls;
      }
    }
    return null;
  }

  public boolean isRecorded(int slot) {
    return calls != null && calls.size() < MAX_CALLS;
  }

  /** Notes a call as a written stub would, with those of its arguments that are plain values. */
  public void record(String method, Object[] arguments) {
    StringJoiner call = new StringJoiner(", ", method + "(", ")");
    for (Object argument : arguments) {
      // Through raw types, anything may arrive, and its `toString` is not ours to run.
      boolean isPlain = argument == null || argument.getClass().getName().startsWith("java.lang.");
      call.add(isPlain ? String.valueOf(argument) : "?");
    }
    calls.add(call.toString());
  }

  public boolean isDefault(int slot) {
    return inputs[first + slot] == Special.DEFAULT;
  }

  public boolean isThrow(int slot) {
    return inputs[first + slot] == Special.THROW;
  }

  /** Kotlin has no way to write a null answer for a result that is not nullable. */
  public static Object nonNull(Object answer) {
    if (answer == null) {
      throw new Unwritable("a null answer");
    }
    return answer;
  }

  public Object answer(int slot, Object self, Object firstArgument, Object zero) {
    // JDK code may call a stub in a loop that counts no steps of its own.
    Steps.step();
    Object answer = inputs[first + slot];
    if (answer == Special.ECHO) {
      return firstArgument;
    }
    return answer == Special.THIS ? self : answer == Special.DEFAULT ? zero : answer;
  }
}
