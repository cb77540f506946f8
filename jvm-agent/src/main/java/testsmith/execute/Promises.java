package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.util.Collection;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.EmptyStackException;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.tree.ClassNode;

/** The exceptions that a caller is told to expect: by `throws`, by Javadoc or by the JDK. */
final class Promises {
  private static final String CHANGES = "(add|put|remove|retain|replace|set|clear|sort).*";
  private static final String LOOKS_UP =
      "(add|put|remove|retain|contains|get|floor|ceiling|lower|higher|head|tail|sub).*";
  private static final String AT_AN_END =
      "((get|remove)(First|Last)|(first|last)(Key)?|element|remove|pop)\\(\\).*";
  private static final String IN_A_RANGE = "(read|write|append)\\(.*II\\).*";

  private static final Contract[] CONTRACTS = {
    // A class that borrows these names from the collections borrows their contracts too.
    new Contract(NoSuchElementException.class, "(next|previous)\\w*\\(\\).*", Object.class),
    new Contract(NoSuchElementException.class, AT_AN_END, Object.class),
    new Contract(EmptyStackException.class, "(pop|peek).*", Object.class),
    new Contract(ConcurrentModificationException.class, ".*", Iterator.class),
    new Contract(IllegalStateException.class, CHANGES, Iterator.class, Map.Entry.class),
    new Contract(
        UnsupportedOperationException.class,
        CHANGES,
        Collection.class,
        Map.class,
        Iterator.class,
        Map.Entry.class),
    new Contract(ClassCastException.class, LOOKS_UP, Collection.class, Map.class),
    new Contract(ClassCastException.class, "compare(To)?\\(.*", Comparable.class, Comparator.class),
    new Contract(ArrayStoreException.class, "toArray\\(\\[.*", Collection.class),
    new Contract(
        IndexOutOfBoundsException.class,
        "(get|set|add|addAll|remove|listIterator|subList)\\(I.*",
        List.class),
    new Contract(IndexOutOfBoundsException.class, "(charAt|subSequence).*", CharSequence.class),
    new Contract(
        IndexOutOfBoundsException.class,
        IN_A_RANGE,
        Reader.class,
        Writer.class,
        InputStream.class,
        OutputStream.class),
  };

  private final Build build;

  /** By {@code class#method}: the simple names of the exceptions that its Javadoc mentions. */
  private final JsonObject documented;

  Promises(Build build, JsonObject documented) {
    this.build = build;
    this.documented = documented;
  }

  static boolean isChecked(Class<?> type) {
    return !RuntimeException.class.isAssignableFrom(type) && !Error.class.isAssignableFrom(type);
  }

  /** Whether one of the JDK's types prescribes the exception for this call. */
  static boolean isPrescribed(Throwable thrown, Object receiver, String nameAndDescriptor) {
    for (Contract contract : CONTRACTS) {
      if (contract.exception.isInstance(thrown)
          && Stream.of(contract.types).anyMatch(type -> type.isInstance(receiver))
          && contract.methods.matcher(nameAndDescriptor).matches()) {
        return true;
      }
    }
    return false;
  }

  /** Whether a method of the project on the stack names it, and not merely as any exception. */
  boolean isPromised(Class<?> thrown, List<StackTraceElement> stack) {
    return stack.stream()
        .distinct()
        .filter(frame -> build.ownership.isProjects(frame.getClassName()))
        .anyMatch(frame -> isPromised(thrown, frame));
  }

  private boolean isPromised(Class<?> thrown, StackTraceElement frame) {
    Set<ClassNode> owners = new LinkedHashSet<>();
    addAncestry(Bytecode.internal(frame.getClassName()), owners);
    String method = frame.getMethodName();
    return owners.stream()
        .limit(method.equals("<init>") ? 1 : owners.size())
        .anyMatch(owner -> names(owner, method, thrown));
  }

  private void addAncestry(String name, Set<ClassNode> found) {
    ClassNode node = name == null ? null : build.classFiles.header(name);
    if (node != null && found.add(node)) {
      addAncestry(node.superName, found);
      node.interfaces.forEach(implemented -> addAncestry(implemented, found));
    }
  }

  private boolean names(ClassNode owner, String method, Class<?> thrown) {
    JsonArray mentioned =
        documented.getArray(owner.name.replace('/', '.') + '#' + method, new JsonArray());
    for (Class<?> type = thrown;
        !type.isAssignableFrom(RuntimeException.class);
        type = type.getSuperclass()) {
      String name = Bytecode.internal(type.getName());
      if (mentioned.contains(
              name.substring(Math.max(name.lastIndexOf('/'), name.lastIndexOf('$')) + 1))
          || owner.methods.stream()
              .anyMatch(own -> own.name.equals(method) && own.exceptions.contains(name))) {
        return true;
      }
    }
    return false;
  }

  /** Some methods of some types, by name and descriptor, may throw an exception. */
  private static final class Contract {
    final Class<?> exception;
    final Pattern methods;
    final Class<?>[] types;

    Contract(Class<?> exception, String methods, Class<?>... types) {
      this.exception = exception;
      this.methods = Pattern.compile(methods);
      this.types = types;
    }
  }
}
