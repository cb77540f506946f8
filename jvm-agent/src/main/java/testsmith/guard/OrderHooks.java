package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.THIS;

import java.util.HashMap;
import java.util.Map;
import testsmith.guard.Call.Operand;
import testsmith.runtime.Identity;
import testsmith.runtime.Order;

/** Where the JDK shows an identity hash, or an order that depends on one or on a salt. */
final class OrderHooks {
  private static final String HASH = "java/util/HashMap";
  private static final String WEAK = "java/util/WeakHashMap";
  private static final String IDENTITY = "java/util/IdentityHashMap";
  private static final String CONCURRENT = "java/util/concurrent/ConcurrentHashMap";
  private static final String IMMUTABLE = "java/util/ImmutableCollections";

  private OrderHooks() {}

  static void addTo(HookTable table) {
    table.at("java/lang/Object", "toString").call(Identity.class, "describe", THIS);
    table
        .at("java/util/Hashtable", "getIterator getEnumeration forEach")
        .call(
            Order.class,
            "iterateBuckets",
            THIS,
            THIS.field("table", "[Ljava/util/Hashtable$Entry;"));

    buckets(table.at(HASH, "forEach keysToArray? valuesToArray?"), THIS, HASH, "Node");
    buckets(
        table.at(nested(HASH, "HashIterator HashMapSpliterator"), "<init>"), FIRST, HASH, "Node");
    buckets(table.at(nested(HASH, "KeySet Values EntrySet"), "forEach"), outer(HASH), HASH, "Node");

    buckets(table.at(WEAK, "forEach"), THIS, WEAK, "Entry");
    buckets(
        table.at(nested(WEAK, "HashIterator WeakHashMapSpliterator"), "<init>"),
        FIRST,
        WEAK,
        "Entry");

    Operand viewed = THIS.field("map", "L" + CONCURRENT + ";");
    buckets(table.at(CONCURRENT, "forEach keys elements toString"), THIS, CONCURRENT, "Node");
    buckets(
        table.at(
            nested(CONCURRENT, "KeySetView ValuesView EntrySetView"),
            "iterator spliterator forEach"),
        viewed,
        CONCURRENT,
        "Node");

    unordered(table.at(IDENTITY, "forEach"), THIS);
    unordered(
        table.at(nested(IDENTITY, "IdentityHashMapIterator IdentityHashMapSpliterator"), "<init>"),
        FIRST);
    unordered(table.at(nested(IDENTITY, "KeySet Values EntrySet"), "toArray"), THIS);

    addSalted(table);
  }

  private static void addSalted(HookTable table) {
    unordered(table.at(nested(IMMUTABLE, "Set12 SetN"), "iterator toArray? forEach?"), THIS);
    unordered(table.at(nested(IMMUTABLE, "MapN$MapNIterator"), "<init>"), FIRST);

    // The salt decides only where iteration starts and which way it goes, so it may change now.
    Map<String, Call> salt = new HashMap<>();
    salt.put("SALT", Call.to(Order.class, "salt"));
    salt.put("SALT32L", Call.to(Order.class, "salt32"));
    salt.put("REVERSE", Call.to(Order.class, "isReversed"));
    table
        .at(nested(IMMUTABLE, "Set12 Set12$1 SetN$SetNIterator MapN$MapNIterator"), "*")
        .apply(Edit.replaceFields(salt));
  }

  private static void buckets(HookTable.Row row, Operand map, String type, String node) {
    row.call(
        Order.class, "iterateBuckets", map, map.field("table", "[L" + type + "$" + node + ";"));
  }

  private static void unordered(HookTable.Row row, Operand container) {
    row.call(Order.class, "iterateUnordered", container);
  }

  private static Operand outer(String type) {
    return THIS.field("this$0", "L" + type + ";");
  }

  private static String nested(String outer, String names) {
    StringBuilder classes = new StringBuilder();
    for (String name : names.split(" ", -1)) {
      classes.append(' ').append(outer).append('$').append(name);
    }
    return classes.substring(1);
  }
}
