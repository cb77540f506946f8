package testsmith.runtime;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Numbers the static fields and the class initialisers that hooks refer to. Class loaders that
 * share instrumented classes share these numbers, and each has {@link Statics} of its own.
 */
public final class StaticFields {
  private final Map<String, Entry> byName = new HashMap<>();
  private final List<Entry> entries = new ArrayList<>();

  /** A static field, or a class's initialiser. */
  static final class Entry {
    final int number;
    final String owner;
    final String name;

    /** It is declared by the project, and not by a dependency. */
    final boolean isProjects;

    /** It holds a plain value that its own class assigns after initialisation. */
    boolean isSetting;

    Entry(int number, String owner, String name, boolean isProjects) {
      this.number = number;
      this.owner = owner;
      this.name = name;
      this.isProjects = isProjects;
    }
  }

  /** The number of a field, given the binary name of its declaring class. */
  public int number(String owner, String name, boolean isProjects) {
    String key = owner + '#' + name + isProjects;
    Entry entry = byName.get(key);
    if (entry == null) {
      entry = new Entry(entries.size(), owner, name, isProjects);
      byName.put(key, entry);
      entries.add(entry);
      Statics.makeRoom();
    }
    return entry.number;
  }

  public int initialiser(String owner) {
    return number(owner, "<clinit>", false);
  }

  public void markSetting(int number) {
    entries.get(number).isSetting = true;
  }

  Entry get(int number) {
    return entries.get(number);
  }

  int size() {
    return entries.size();
  }
}
