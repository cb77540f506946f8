package testsmith.guard.checks;

import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.marks;
import static testsmith.guard.checks.Check.use;
import static testsmith.runtime.Marks.IDENTITY;

import java.lang.reflect.Method;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import testsmith.runtime.Marks;

/** Identity hashes, and orders that nothing specifies. */
@SuppressWarnings({"JdkObsolete", "ReturnValueIgnored", "SuperCallToObjectMethod"})
public final class IdentityChecks {
  /** The hash of one of the JDK's own objects, which no world can vary. */
  private static final int LASTING = IDENTITY | Marks.ENVIRONMENT;

  private IdentityChecks() {}

  public static void run() throws Exception {
    hashes();
    tables("HashMap", HashMap::new, LASTING);
    tables("ConcurrentHashMap", ConcurrentHashMap::new, LASTING);
    tables("Hashtable", Hashtable::new, LASTING);
    tables("WeakHashMap", WeakHashMap::new, LASTING);
    tables("IdentityHashMap", IdentityHashMap::new, IDENTITY);
    tables("LinkedHashMap", LinkedHashMap::new, 0);
    marks("string keys", 0, () -> use(new HashSet<>(Arrays.asList("a", "b")).toString()));
    marks("one key", 0, () -> use(new HashSet<>(Arrays.asList(DayOfWeek.MONDAY)).toString()));
    marks("reflection", IDENTITY, () -> use(String.class.getDeclaredMethods()));
    List<String> methods =
        Stream.of(String.class.getMethods()).map(Method::toString).collect(Collectors.toList());
    equal("methods are sorted", new ArrayList<>(new TreeSet<>(methods)), methods);
    if (Check.JDK > 8) {
      salted();
    }
  }

  private static void hashes() {
    Object plain = new Object();
    Plain typed = new Plain();
    marks("hashCode", IDENTITY, () -> use(plain.hashCode()));
    marks("a bound reference", IDENTITY, typed::hashCode);
    marks("super.hashCode", IDENTITY, () -> use(new Derived().hashCode()));
    marks("an enum", LASTING, () -> use(DayOfWeek.MONDAY.hashCode()));
    marks("identityHashCode", LASTING, () -> use(System.identityHashCode("a")));
    marks("Objects.hashCode", IDENTITY, () -> use(Objects.hashCode(plain)));
    marks("Objects.hash", LASTING, () -> use(Objects.hash("a", DayOfWeek.MONDAY)));
    marks("a list of enums", LASTING, () -> use(Arrays.asList(DayOfWeek.values()).hashCode()));
    marks("toString", IDENTITY, () -> use(String.valueOf(plain)));
    Runnable lambda = () -> {};
    marks("a lambda's toString", LASTING, () -> use(String.valueOf(lambda)));
    marks("a hash that happens to be 1", 0, () -> use(new ArrayList<String>().hashCode()));
    marks("values", 0, () -> use(Objects.hash("a", 1, null, Arrays.asList(2, 3))));
  }

  private static void tables(String name, Callable<Map<Object, String>> maker, int expected)
      throws Exception {
    Map<Object, String> map = maker.call();
    marks(
        name + " put and get",
        0,
        () -> {
          map.put(DayOfWeek.MONDAY, "a");
          map.put(DayOfWeek.FRIDAY, "b");
          use(map.get(DayOfWeek.MONDAY));
        });
    marks(name + " iterator", expected, () -> use(map.keySet().iterator().next()));
    marks(name + " forEach", expected, () -> map.forEach((key, value) -> use(value)));
    marks(name + " forEach of a view", expected, () -> map.values().forEach(Check::use));
    marks(name + " stream", expected, () -> use(map.entrySet().stream().findFirst()));
    marks(name + " toArray", expected, () -> use(map.keySet().toArray()));
    marks(name + " toString", expected, () -> use(map.toString()));
  }

  private static void salted() throws Exception {
    Method of = Set.class.getMethod("of", Object[].class);
    Object one = of.invoke(null, (Object) new Object[] {1});
    Object two = of.invoke(null, (Object) new Object[] {1, 2});
    Object five = of.invoke(null, (Object) new Object[] {1, 2, 3, 4, 5});
    Object map =
        Map.class
            .getMethod("of", Object.class, Object.class, Object.class, Object.class)
            .invoke(null, 1, 2, 3, 4);
    marks("Set.of one", 0, one::toString);
    marks("Set.of two", IDENTITY, two::toString);
    marks("Set.of five", IDENTITY, five::toString);
    marks("Map.of", IDENTITY, map::toString);
    equal("the salt is pinned", "[2, 1] [1, 2, 3, 4, 5] {1=2, 3=4}", two + " " + five + " " + map);
    equal("another world turns a pair round", "[1, 2]", Check.inWorld(1, two::toString));
    Set<Object> firsts = new HashSet<>();
    for (int world = 1; world <= 20; world++) {
      firsts.add(Check.inWorld(world, () -> ((Set<?>) five).iterator().next()));
    }
    equal("several elements come first in some world", true, firsts.size() > 3);
  }

  private static class Plain {}

  private static final class Derived extends Plain {
    @Override
    public int hashCode() {
      return super.hashCode() + 1;
    }
  }
}
