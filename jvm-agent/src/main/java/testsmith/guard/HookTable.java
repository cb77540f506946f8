package testsmith.guard;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import testsmith.runtime.Guard;

/** Every hook in the JDK, by class, and the words in which the tables of hooks are written. */
final class HookTable {
  private final Map<String, List<Hook>> byClass = new HashMap<>();

  private HookTable() {}

  static HookTable complete() {
    HookTable table = new HookTable();
    // Hooks run in this order, so those that may skip a method come before those that refuse it.
    LoggingHooks.addTo(table);
    MachineHooks.addTo(table);
    FileHooks.addTo(table);
    NetworkHooks.addTo(table);
    ProcessHooks.addTo(table);
    ThreadHooks.addTo(table);
    DesktopHooks.addTo(table);
    SettingHooks.addTo(table);
    BlockingHooks.addTo(table);
    WorldHooks.addTo(table);
    OrderHooks.addTo(table);
    WorkHooks.addTo(table);
    ChoreHooks.addTo(table);
    return table;
  }

  Set<String> classes() {
    return byClass.keySet();
  }

  List<Hook> of(String internalName) {
    return byClass.getOrDefault(internalName, Collections.<Hook>emptyList());
  }

  /**
   * Starts a row. Spaces separate the classes, and the {@link Hook} patterns. A class that this JDK
   * or platform lacks is never loaded, so naming it does no harm.
   */
  Row at(String classes, String methods) {
    return new Row(classes, methods);
  }

  /** Some methods of some classes, waiting to be told what they do. */
  final class Row {
    private final String classes;
    private final String methods;

    private Row(String classes, String methods) {
      this.classes = classes;
      this.methods = methods;
    }

    void apply(Edit edit) {
      for (String name : classes.split(" ", -1)) {
        if (!byClass.containsKey(name)) {
          byClass.put(name, new ArrayList<Hook>());
        }
        for (String pattern : methods.split(" ", -1)) {
          byClass.get(name).add(new Hook(pattern, edit));
        }
      }
    }

    /** Calls a hook on entry. */
    void call(Class<?> owner, String name, Object... arguments) {
      apply(Edit.around(Call.to(owner, name, arguments), null));
    }

    /** Calls a hook on return. It takes the result first, if there is one, and gives another. */
    void filter(Class<?> owner, String name, Object... arguments) {
      apply(Edit.around(null, Call.to(owner, name, arguments)));
    }

    /** Returns at once from a void method if the hook says so. */
    void skipIf(Class<?> owner, String name, Object... arguments) {
      apply(Edit.shortCut(Call.to(owner, name, arguments), null));
    }

    /** Runs the hook in place of the method while a test is watched. */
    void replace(Class<?> owner, String name, Object... arguments) {
      apply(Edit.shortCut(Call.to(Guard.class, "watching"), Call.to(owner, name, arguments)));
    }

    /** Replaces the receiver or a parameter, on entry, by what the hook makes of it. */
    void swap(Call.Operand operand, Class<?> owner, String name, Object... moreArguments) {
      apply(Edit.swap(operand, Call.to(owner, name, moreArguments)));
    }

    void redirect(String method, Class<?> owner, String name) {
      apply(Edit.redirect(Collections.singletonMap(method, Call.to(owner, name))));
    }

    void refuse(String reason) {
      call(Guard.class, "refuse", reason);
    }

    void refuseDamage(String reason) {
      call(Guard.class, "refuseDamage", reason);
    }

    void mark(int mark) {
      call(Guard.class, "mark", mark);
    }
  }
}
