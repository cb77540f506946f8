package testsmith.execute;

import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Tells an accident from an exception that the code chose: one that it throws itself or through a
 * precondition, or that it has promised.
 */
final class Accidents {
  private static final int MAX_CAUSES = 5;
  private static final int MAX_REMEMBERED = 20_000;
  private static final Pattern PRECONDITION_CLASS =
      Pattern.compile(".*\\.(Objects|Preconditions|Validate|Assert|Asserts|Args|Verify)");
  private static final Pattern PRECONDITION_METHOD =
      Pattern.compile("(check|require|assert|verify|ensure)[A-Z].*|.*Exact|orElseThrow");
  private static final Pattern NULL_CHECK = Pattern.compile(".*(Non|Not|not|non)Null.*");

  private final Build build;
  private final Frames frames;
  private final Promises promises;
  private final Map<String, Boolean> plainTypes = new HashMap<>();

  /** By the exception's class and its frames. A search meets the same few again and again. */
  private final Map<List<Object>, Boolean> verdicts = new HashMap<>();

  private Throwable expected;

  Accidents(Build build) {
    this.build = build;
    frames = build.frames;
    promises = build.promises;
  }

  /** Notes an exception that a contract of the JDK's prescribes for the call that threw it. */
  void expect(Throwable thrown) {
    expected = thrown;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isAccident(Throwable thrown) {
    if (thrown == expected || !isPlain(thrown.getClass())) {
      return false;
    }
    Throwable cause = unwrapped(thrown);
    Class<?> type = cause.getClass();
    if (build.ownership.isProjects(type.getName()) || !isPlain(type)) {
      return false;
    }
    List<StackTraceElement> stack = Frames.of(cause);
    List<Object> key = new ArrayList<>(stack);
    key.add(type.getName());
    if (verdicts.size() == MAX_REMEMBERED) {
      verdicts.clear();
    }
    return verdicts.computeIfAbsent(key, unused -> !isChosen(type, stack));
  }

  /** A future only passes on what its task threw, and a catch-all does not make a null expected. */
  private Throwable unwrapped(Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MAX_CAUSES && isPlain(cause.getClass()); depth++) {
      if (cause.getClass() == NullPointerException.class) {
        return cause;
      }
      cause = cause.getCause();
    }
    boolean isWrapper =
        thrown.getClass() == CompletionException.class
            || thrown.getClass() == ExecutionException.class;
    return isWrapper && thrown.getCause() != null ? thrown.getCause() : thrown;
  }

  /** Whether its stack and its cause are safe to ask for. No guard is armed against an override. */
  private boolean isPlain(Class<?> type) {
    return plainTypes.computeIfAbsent(
        type.getName(),
        unused -> {
          try {
            return type.getMethod("getStackTrace").getDeclaringClass().getClassLoader() == null
                && type.getMethod("getCause").getDeclaringClass().getClassLoader() == null;
          } catch (NoSuchMethodException | LinkageError unknown) {
            return false;
          }
        });
  }

  private boolean isChosen(Class<?> type, List<StackTraceElement> stack) {
    int own = 0;
    boolean isFromLibrary = false;
    for (;
        own < stack.size() && !build.ownership.isProjects(stack.get(own).getClassName());
        own++) {
      isFromLibrary |= frames.isOnClassPath(stack.get(own));
    }
    // The test has made the exception, for a mock or a stub to throw.
    if (stack.isEmpty() || Frames.isStub(stack.get(0))) {
      return type != NullPointerException.class && type != ClassCastException.class;
    }
    if (type == AssertionError.class) {
      return false;
    }
    if (promises.isPromised(type, stack)) {
      return true;
    }
    if (own == stack.size()) {
      // The test itself has called the JDK, as it does to show that a list cannot be changed.
      return !isFromLibrary && (type == UnsupportedOperationException.class || isRefusal(type));
    }
    StackTraceElement caller = stack.get(own);
    StackTraceElement callee = own == 0 ? null : stack.get(own - 1);
    boolean isNullCheck =
        type == NullPointerException.class
            || stack.subList(0, own + 1).stream()
                .anyMatch(frame -> NULL_CHECK.matcher(frame.getMethodName()).matches());
    if (isNullCheck && !isAskedForBySubject(stack.subList(own, stack.size()))) {
      return false;
    }
    boolean isDeliberate =
        (!frames.isOnClassPath(stack.get(0)) || frames.constructs(stack.get(0), type))
            && (callee == null || isAskedFor(callee, caller));
    return isDeliberate || (!isFromLibrary && isRefusal(type));
  }

  /** The JDK's ways to turn down an argument, which code that parses or reads relies on. */
  private static boolean isRefusal(Class<?> type) {
    // A malformed charset or path is only a test's bad set-up.
    return (IllegalArgumentException.class.isAssignableFrom(type)
            && !type.getName().startsWith("java.nio."))
        || DateTimeException.class.isAssignableFrom(type)
        || Promises.isChecked(type);
  }

  /** A check for null in another class says nothing of the subject, unless that calls just it. */
  private boolean isAskedForBySubject(List<StackTraceElement> stack) {
    return stack.stream()
        .filter(frame -> build.ownership.isSubjects(frame.getClassName()) || !isPrecondition(frame))
        .limit(1)
        .anyMatch(frame -> build.ownership.isSubjects(frame.getClassName()));
  }

  /**
   * Whether the caller has a library check a precondition, or make an exception for it to throw.
   */
  private boolean isAskedFor(StackTraceElement callee, StackTraceElement caller) {
    for (AbstractInsnNode node : frames.instructions(caller)) {
      if (node instanceof MethodInsnNode
          && ((MethodInsnNode) node).name.equals(callee.getMethodName())) {
        if (node.getNext().getOpcode() == Opcodes.ATHROW) {
          return true;
        }
        // The compiler checks so for a null before a method reference or a switch.
        if (node.getPrevious().getOpcode() == Opcodes.DUP
            && node.getNext().getOpcode() == Opcodes.POP) {
          return false;
        }
      }
    }
    return isPrecondition(callee);
  }

  private static boolean isPrecondition(StackTraceElement frame) {
    return !frame.getClassName().startsWith("kotlin.")
        && (PRECONDITION_CLASS.matcher(frame.getClassName()).matches()
            || PRECONDITION_METHOD.matcher(frame.getMethodName()).matches());
  }
}
