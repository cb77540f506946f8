package testsmith.shape;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.analysis.Value;

/** What is known of a value in a method: the places in documents and the constants it may be. */
final class Origin implements Value {
  static final Origin UNKNOWN = new Origin(1);
  private static final Origin WIDE = new Origin(2);

  /** More alternatives than this are dropped, which ends a loop that keeps adding them. */
  private static final int MAX_ALTERNATIVES = 24;

  /** The value is one of these. */
  final Set<Shape> places = new LinkedHashSet<>();

  /** The value is an iterator, a stream or another of the JDK's containers of these. */
  final Set<Shape> members = new LinkedHashSet<>();

  /** Texts, classes, lambdas and formats. */
  final Set<Object> constants = new LinkedHashSet<>();

  private final int size;

  private Origin(int size) {
    this.size = size;
  }

  /** Null for {@code void}. */
  static Origin unknown(Type type) {
    return type.getSize() == 0 ? null : type.getSize() == 2 ? WIDE : UNKNOWN;
  }

  static Origin at(Collection<Shape> places) {
    Origin origin = new Origin(1);
    origin.places.addAll(places);
    return origin;
  }

  static Origin holding(Collection<Shape> members) {
    Origin origin = new Origin(1);
    origin.members.addAll(members);
    return origin;
  }

  static Origin constant(Object constant) {
    return constants(Collections.singleton(constant));
  }

  static Origin constants(Collection<?> constants) {
    Origin origin = new Origin(1);
    origin.constants.addAll(constants);
    return origin;
  }

  boolean isInDocument() {
    return !places.isEmpty() || !members.isEmpty();
  }

  /** Where one step leads from each of its places. */
  List<Shape> step(Function<Shape, Shape> step) {
    List<Shape> reached = new ArrayList<>();
    places.forEach(place -> reached.add(step.apply(place)));
    return reached;
  }

  <T> List<T> constantsOf(Class<T> type) {
    List<T> found = new ArrayList<>();
    constants.stream().filter(type::isInstance).forEach(each -> found.add(type.cast(each)));
    return found;
  }

  Origin or(Origin other) {
    if (other == null || equals(other)) {
      return this;
    }
    Origin both = new Origin(Math.min(size, other.size));
    for (Origin part : new Origin[] {this, other}) {
      addSome(part.places, both.places);
      addSome(part.members, both.members);
      addSome(part.constants, both.constants);
    }
    return both;
  }

  private static <T> void addSome(Set<T> from, Set<T> to) {
    for (T each : from) {
      if (to.size() < MAX_ALTERNATIVES) {
        to.add(each);
      }
    }
  }

  @Override
  public int getSize() {
    return size;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Origin
        && size == ((Origin) other).size
        && places.equals(((Origin) other).places)
        && members.equals(((Origin) other).members)
        && constants.equals(((Origin) other).constants);
  }

  @Override
  public int hashCode() {
    return Objects.hash(places, members, constants);
  }
}
