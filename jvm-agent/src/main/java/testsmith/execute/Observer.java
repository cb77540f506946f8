package testsmith.execute;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import testsmith.describe.KotlinScope;
import testsmith.runtime.Contents;
import testsmith.runtime.Journal;
import testsmith.web.Response;

/** Writes values as an assertion could state them. It never runs the subject's code. */
final class Observer {
  /** Long enough for a writer's output to serve as a reader's input. */
  private static final int MAX_TEXT = 4096;

  private static final int MAX_ELEMENTS = 16;

  /** The most entries that {@code Map.of} takes. */
  private static final int MAX_ENTRIES = 10;

  private static final int MAX_DEPTH = 3;
  private static final int MAX_NAME = 1000;

  private static final Pattern INTERNAL =
      Pattern.compile(
          "(sun|com\\.sun|jdk|testsmith\\.runtime)\\.|(.*\\.)?" + Pattern.quote(Build.GENERATED));

  private final Map<String, Boolean> visible = new HashMap<>();
  private final Map<String, byte[]> spellings = new HashMap<>();
  private final Output out;
  private final String testPackage;
  private final KotlinScope kotlin;

  /** The tests' Java has {@code Map.of} and {@code Set.of}. */
  private final boolean hasFactories;

  Observer(Output out, String testPackage, KotlinScope kotlin, boolean hasFactories) {
    this.hasFactories = hasFactories;
    this.kotlin = kotlin;
    this.out = out;
    this.testPackage = testPackage;
  }

  /** Writes a statement's result, which may be the very object that an earlier one made. */
  void putResult(Object[] values, int index) {
    if (values[index] instanceof Response) {
      putResponse((Response) values[index], values, index);
      return;
    }
    Object result = values[index];
    Object[] contents = isNewContainer(values, index) ? Contents.of(result) : null;
    if (contents == null || !(result instanceof List || isLiteral(result, contents))) {
      putAmong(result, values, index);
      return;
    }
    // A list may hold the test's own objects, as when a service filters what a mock gave it.
    out.putByte(result instanceof List ? Tags.LIST : result instanceof Map ? Tags.MAP : Tags.SET);
    out.putInt(contents.length);
    out.putByte(contents.length);
    Arrays.stream(contents).forEach(it -> putAmong(it, values, index));
  }

  /** Whether a test can write out a map or a set. */
  private boolean isLiteral(Object container, Object[] contents) {
    return kotlin == null
        && hasFactory(container, contents)
        && Arrays.stream(contents).allMatch(this::isPlain);
  }

  /** Whether the JDK has a method that makes a map or a set with these contents. */
  boolean hasFactory(Object container, Object[] contents) {
    int size = container instanceof Map ? contents.length / 2 : contents.length;
    return size <= 1
        || (hasFactories
            && size <= MAX_ENTRIES
            && Arrays.stream(contents).allMatch(Objects::nonNull));
  }

  private boolean isPlain(Object value) {
    if (value == null || value instanceof String || value instanceof Enum) {
      return true;
    }
    ValueClass kind = ValueClass.of(value);
    return kind.isBoxed() || (kind.mayHaveSpelling && Spellings.of(value) != null);
  }

  private static boolean isNewContainer(Object[] values, int index) {
    Object value = values[index];
    return value != null && ValueClass.of(value).isContainer && placeOf(value, values, index) < 0;
  }

  @SuppressWarnings("ReferenceEquality")
  private static int placeOf(Object value, Object[] values, int count) {
    for (int earlier = 0; earlier < count; earlier++) {
      if (values[earlier] == value) {
        return earlier;
      }
    }
    return -1;
  }

  @SuppressWarnings("EnumOrdinal")
  private void putResponse(Response response, Object[] values, int count) {
    out.putByte(Tags.RESPONSE);
    out.putShort(response.facts.size());
    for (Response.Fact fact : response.facts) {
      out.putByte(fact.aspect.ordinal());
      out.putText(fact.name, MAX_NAME);
      putAmong(fact.value, values, count);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  void putAmong(Object value, Object[] values, int count) {
    int earlier = value == Journal.UNKNOWN || isPlain(value) ? -1 : placeOf(value, values, count);
    if (earlier >= 0) {
      out.putByte(Tags.SAME);
      out.putByte(earlier);
      return;
    }
    put(value, 0);
  }

  /**
   * A library can make a string or a list without its constructor, and then nothing can read it.
   */
  void put(Object value, int depth) {
    int start = out.size();
    try {
      putWellFormed(value, depth);
    } catch (RuntimeException malformed) {
      out.truncate(start);
      out.putByte(Tags.UNKNOWN);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void putWellFormed(Object value, int depth) {
    if (value == null || value == Journal.UNKNOWN) {
      out.putByte(value == null ? Tags.NULL : Tags.UNKNOWN);
      return;
    }
    ValueClass kind = ValueClass.of(value);
    String spelling = kind.mayHaveSpelling ? Spellings.of(value) : null;
    if (spelling != null) {
      putParsed(value, spelling);
    } else if (kind.isBoxed()) {
      putBoxed(value, kind.tag);
    } else if (value instanceof String) {
      putText((String) value);
    } else if (value instanceof Enum && isVisible(((Enum<?>) value).getDeclaringClass())) {
      out.putByte(Tags.ENUM);
      putClass(((Enum<?>) value).getDeclaringClass());
      out.putText(((Enum<?>) value).name(), MAX_NAME);
    } else if (value instanceof Class
        && depth == 0
        && kotlin == null
        && isNameable((Class<?>) value)) {
      out.putByte(Tags.CLASS);
      putClass((Class<?>) value);
    } else if (value instanceof byte[] && ((byte[]) value).length <= MAX_TEXT) {
      out.putByte(Tags.BYTES);
      out.putText(new String((byte[]) value, StandardCharsets.ISO_8859_1), MAX_TEXT);
    } else if (kind.isArray) {
      out.putByte(Tags.ARRAY);
      putElements(value, depth);
    } else if (kind.isPlainList) {
      out.putByte(Tags.LIST);
      putElements(((List<?>) value).toArray(), depth);
    } else {
      out.putByte(Tags.OBJECT);
      putClass(value.getClass());
    }
  }

  /** Writes a value as the test left it. For a stub, that is the calls that it received. */
  void putFinal(Object value, List<String> calls) {
    if (calls == null) {
      put(value, 0);
    } else {
      out.putByte(Tags.CALLS);
      putElements(calls.toArray(), 0);
    }
  }

  /** Writes the classes that a test could expect an exception as, the nearest first. */
  void putLineage(Class<?> thrown) {
    for (Class<?> type = thrown; type != Object.class; type = type.getSuperclass()) {
      if (isVisible(type)) {
        out.putByte(1);
        putClass(type);
      }
    }
    out.putByte(0);
  }

  /** Writes null where the exception's class makes up the message. */
  void putMessage(Throwable thrown) {
    String message = null;
    try {
      if (thrown != null
          && thrown.getClass().getMethod("getMessage").getDeclaringClass() == Throwable.class) {
        message = thrown.getMessage();
      }
    } catch (NoSuchMethodException | LinkageError unreadable) {
      // It is expected by its class alone.
    }
    put(message, 0);
  }

  /** Writes the nearest class, of this one and its superclasses, that a test can name. */
  void putClass(Class<?> actual) {
    byte[] known = spellings.get(actual.getName());
    if (known != null) {
      out.putBytes(known);
      return;
    }
    Class<?> type = actual;
    while (!isVisible(type)) {
      type = type.getSuperclass();
    }
    int at = out.size();
    String inPackage = packageOf(type);
    out.putText(inPackage, MAX_NAME);
    int start = inPackage.isEmpty() ? 0 : inPackage.length() + 1;
    out.putText(type.getCanonicalName().substring(start), MAX_NAME);
    spellings.put(actual.getName(), out.since(at));
  }

  private void putText(String text) {
    if (text.length() > MAX_TEXT) {
      out.putByte(Tags.LONG_TEXT);
      out.putInt(text.length());
    } else {
      out.putByte(Tags.TEXT);
      out.putText(text, MAX_TEXT);
    }
  }

  private void putElements(Object array, int depth) {
    int length = Array.getLength(array);
    int shown = length <= MAX_ELEMENTS && depth < MAX_DEPTH ? length : 0;
    out.putInt(length);
    out.putByte(shown);
    for (int i = 0; i < shown; i++) {
      put(Array.get(array, i), depth + 1);
    }
  }

  private void putBoxed(Object value, int tag) {
    out.putByte(tag);
    if (tag == Tags.BOOLEAN) {
      out.putLong((Boolean) value ? 1 : 0);
    } else if (tag == Tags.CHAR) {
      out.putLong((Character) value);
    } else if (tag >= Tags.FLOAT) {
      out.putLong(Double.doubleToLongBits(((Number) value).doubleValue()));
    } else {
      out.putLong(((Number) value).longValue());
    }
  }

  void putParsed(Object value, String text) {
    out.putByte(Tags.PARSED);
    out.putText(value.getClass().getName(), MAX_NAME);
    out.putText(text, Spellings.MAX_LENGTH);
  }

  boolean isNameable(Class<?> type) {
    return !type.isArray() && !type.isPrimitive() && isVisible(type);
  }

  boolean isVisible(Class<?> type) {
    return visible.computeIfAbsent(type.getName(), name -> findVisible(type));
  }

  private boolean findVisible(Class<?> type) {
    try {
      String inPackage = packageOf(type);
      boolean isInternal = INTERNAL.matcher(type.getName()).lookingAt();
      if (isInternal || type.isSynthetic() || type.getCanonicalName() == null) {
        return false;
      }
      for (Class<?> level = type; level != null; level = level.getEnclosingClass()) {
        int modifiers = level.getModifiers();
        if (kotlin != null && !kotlin.canName(Bytecode.internal(level.getName()))) {
          return false;
        }
        if (!Modifier.isPublic(modifiers)
            && (Modifier.isPrivate(modifiers) || !inPackage.equals(testPackage))) {
          return false;
        }
      }
      return true;
    } catch (LinkageError enclosingClassIsMissing) {
      return false;
    }
  }

  private static String packageOf(Class<?> type) {
    return type.getName().substring(0, Math.max(type.getName().lastIndexOf('.'), 0));
  }
}
