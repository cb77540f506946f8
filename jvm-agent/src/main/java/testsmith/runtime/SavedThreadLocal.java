package testsmith.runtime;

/**
 * Follows what a test does with a thread-local variable that a static field leads to. It is
 * followed through hooks, because reading it afterwards could run the subject's code for an initial
 * value.
 */
public final class SavedThreadLocal implements Snapshot.Restorer {
  /** The value is saved anew in each test, so only the state nearest to it is. */
  private static final int MAX_OBJECTS = 24;

  final ThreadLocal<?> variable;

  private final Snapshot owner;

  /** The value that the variable started with, or was lazily given. */
  private Object initial;

  /** The state of the initial value. Null until the test has seen that value. */
  private Snapshot content;

  /** What the test last set the variable to. */
  private Object assigned;

  SavedThreadLocal(ThreadLocal<?> variable, Snapshot owner) {
    this.variable = variable;
    this.owner = owner;
  }

  public static Object got(Object value, ThreadLocal<?> variable) {
    SavedThreadLocal saved = find(variable);
    if (saved != null && saved.initial == null && saved.assigned == null && value != null) {
      saved.startWith(value);
    }
    return value;
  }

  public static void setting(ThreadLocal<?> variable, Object value) {
    SavedThreadLocal saved = find(variable);
    if (saved != null && Writes.isStoredIn(variable)) {
      saved.assigned = value;
    } else if (saved != null) {
      saved.startWith(value);
    }
  }

  public static void removing(ThreadLocal<?> variable) {
    SavedThreadLocal saved = find(variable);
    if (saved != null) {
      saved.forget();
    }
  }

  @Override
  public int restore() {
    int marks = content == null ? 0 : content.restore();
    boolean leaks =
        (marks & Marks.LEAKS) != 0 || (assigned != null && !Snapshot.same(assigned, initial));
    forget();
    variable.remove();
    return leaks ? Snapshot.LEAKED : 0;
  }

  private static SavedThreadLocal find(ThreadLocal<?> variable) {
    return Guard.watching() && Steps.initialising == 0 ? Statics.saved(variable) : null;
  }

  private void startWith(Object value) {
    initial = value;
    Guard.pause();
    try {
      content = owner.sibling();
      content.saveFrom(value, MAX_OBJECTS);
    } catch (IllegalAccessException | LinkageError unreadable) {
      content = null;
    } finally {
      Guard.resume();
    }
  }

  private void forget() {
    initial = null;
    content = null;
    assigned = null;
  }
}
