package testsmith.runtime;

import java.util.HashSet;
import java.util.Set;

/** Bounds loops, recursion and allocation by counting, so that a limit never depends on speed. */
public final class Steps {
  /** Far below what a default stack holds, so that a written test cannot overflow. */
  private static final int MAX_DEPTH = 600;

  private static final int ELEMENTS_PER_STEP = 16;
  private static final int SLOW_CALL = 3000;
  private static final int MAX_PARSER_TURNS = 3_000_000;
  private static final int REQUEST = 2000;
  private static final int INITIALISER_BUDGET = 200_000_000;

  /** An initialiser that takes this many steps runs for a tenth of a second or more. */
  private static final int SLOW_INITIALISER = 40_000_000;

  /** Without instrumentation, a step of the JDK's takes as long as this many of the subject's. */
  private static final int JDK_WEIGHT = 20;

  /** The classes whose initialisers have been slow. */
  public static final Set<String> SLOW_CLASSES = new HashSet<>();

  /** Thrown at every step past a limit, so that catching it does not help a loop go on. */
  public static final class Exhausted extends Error {
    private static final long serialVersionUID = 1L;

    private Exhausted() {
      super("the test ran past its limit", null, false, false);
    }
  }

  /** How many class initialisers are running. Nothing that they do is traced. */
  static int initialising;

  private static int left = Integer.MAX_VALUE;
  private static int budget;
  private static int depth;
  private static int parserTurns;
  private static boolean isInRequest;
  private static int leftOutsideInitialiser;
  private static int depthOutsideInitialiser;
  private static long owedOutsideInitialiser;
  private static long chargedBeforeInitialiser;

  private Steps() {}

  public static void start(int steps) {
    budget = steps;
    left = steps;
    depth = 0;
    parserTurns = 0;
    JdkWork.owed = 0;
    initialising = 0;
  }

  /** Exceptions skip {@link #leave}, so the depth is corrected between statements. */
  public static void nextStatement() {
    depth = 0;
  }

  public static int used() {
    return left < 0 ? budget : budget - left;
  }

  public static boolean exhausted() {
    return left < 0;
  }

  public static void step() {
    if (--left < 0) {
      throw exhaust();
    }
  }

  /**
   * The turn of a loop in a library that parses. Their number depends on its caches, so they are
   * not steps. But a loop that never ends would cost a worker.
   */
  public static void turnInParser() {
    if (initialising == 0 && budget < Integer.MAX_VALUE && ++parserTurns > MAX_PARSER_TURNS) {
      throw exhaust();
    }
  }

  public static void enter() {
    if (--left < 0 || ++depth > MAX_DEPTH) {
      throw exhaust();
    }
  }

  public static void leave() {
    depth--;
  }

  public static void allocate(int elements) {
    spend(elements / ELEMENTS_PER_STEP);
  }

  public static void allocate(int rows, int columns) {
    spend(Math.max(rows, 0) * (1 + Math.max(columns, 0) / (long) ELEMENTS_PER_STEP));
  }

  /** Charges for JDK arithmetic whose time grows faster than the number of digits asked for. */
  public static void digits(int count) {
    spend((long) count * count / ELEMENTS_PER_STEP);
  }

  /** Charges for a JDK call that is slow whatever its arguments, so that the search shuns it. */
  public static void slowCall() {
    spend(SLOW_CALL);
  }

  /** Charges for the work of Spring's, whose classes count no steps. */
  public static void enterRequest() {
    spend(REQUEST);
    isInRequest = true;
  }

  public static void exitRequest() {
    isInRequest = false;
  }

  /** A handler that throws skips {@link #leave}, and Spring then carries on. */
  public static void exitHandler() {
    if (isInRequest) {
      depth = 0;
    }
  }

  /** Whether Spring is handling a request, and has not called any code that counts steps. */
  static boolean isInWebStack() {
    return isInRequest && depth == 0 && initialising == 0;
  }

  public static void enterInitialiser() {
    if (initialising++ == 0) {
      leftOutsideInitialiser = left;
      depthOutsideInitialiser = depth;
      owedOutsideInitialiser = JdkWork.owed;
      chargedBeforeInitialiser = JdkWork.charged;
      left = INITIALISER_BUDGET;
      depth = 0;
    }
    Edges.listen(0);
    Guard.enterInitialiser();
  }

  /**
   * Fails an initialiser that swallowed a refusal. Only the first test to use the class would be
   * marked otherwise, though every test of it does the same action when it runs alone.
   */
  public static void completeInitialiser() {
    if ((Guard.marks & Marks.REFUSED) != 0) {
      throw new ExceptionInInitializerError("a static initialiser " + Guard.refusal());
    }
    exitInitialiser();
  }

  public static void exitInitialiser() {
    Guard.exitInitialiser();
    if (--initialising == 0) {
      long inJdk = JdkWork.charged - chargedBeforeInitialiser;
      if (INITIALISER_BUDGET - left + JDK_WEIGHT * inJdk > SLOW_INITIALISER) {
        SLOW_CLASSES.add(Callers.initialisingClass());
      }
      JdkWork.owed = owedOutsideInitialiser;
      left = leftOutsideInitialiser;
      depth = depthOutsideInitialiser;
      Edges.listen(0);
      Statics.acceptInitialisers();
    }
  }

  /** Each thread has a depth of its own. Gives the one that is replaced. */
  static int swapDepth(int other) {
    int replaced = depth;
    depth = other;
    return replaced;
  }

  static void useUp() {
    left = -1;
  }

  /** Where steps have no limit, as in the final check, the JDK's work has none either. */
  static void spendInJdk(long steps) {
    if (budget < Integer.MAX_VALUE || initialising > 0) {
      spend(steps);
    }
  }

  static void spend(long steps) {
    if (steps > left) {
      Culprit.note("allocates too much");
      throw exhaust();
    }
    left -= (int) Math.max(steps, 0);
  }

  private static Exhausted exhaust() {
    Culprit.note("runs on");
    left = -1;
    return new Exhausted();
  }
}
