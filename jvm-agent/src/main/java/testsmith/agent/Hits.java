package testsmith.agent;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Collects the probes that a suite hits, test by test. */
final class Hits {
  private final boolean[][] probes;
  private final BitSet all = new BitSet();
  private final Map<String, BitSet> byTest = new HashMap<>();

  Hits(boolean[][] probes) {
    this.probes = probes;
  }

  /** Gives a test what was hit since the one before it. Each of its rows adds to that. */
  void credit(String test) {
    byTest.computeIfAbsent(test, it -> new BitSet()).or(drain());
  }

  /** Adds {@code "probes"}, and {@code "tests"} with those of each test that was credited. */
  void addTo(JsonObject result) {
    drain();
    result.put("probes", toJson(all));
    JsonObject tests = new JsonObject();
    byTest.forEach((test, hit) -> tests.put(test, toJson(hit)));
    result.put("tests", tests);
  }

  private BitSet drain() {
    BitSet hit = new BitSet();
    int number = 0;
    for (boolean[] ofClass : probes) {
      for (int at = 0; at < ofClass.length; at++) {
        hit.set(number++, ofClass[at]);
        ofClass[at] = false;
      }
    }
    all.or(hit);
    return hit;
  }

  private static JsonArray toJson(BitSet numbers) {
    JsonArray array = new JsonArray();
    numbers.stream().forEach(array::add);
    return array;
  }
}
