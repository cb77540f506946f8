package testsmith.instrument;

import com.grack.nanojson.JsonArray;
import java.util.ArrayList;
import java.util.List;
import testsmith.runtime.Edges;
import testsmith.runtime.Jumps;

/** Numbers the edges of one build, in an order that is the same in every worker. */
public final class EdgeTable {
  /** Stands for no method, at the edges that only pad the numbering. */
  private static final int UNUSED = -1;

  private static final int[] NONE = {};

  private final List<Integer> methods = new ArrayList<>();
  private final List<List<Integer>> parents = new ArrayList<>();
  private final List<int[]> feeders = new ArrayList<>();
  private final List<Jumps.Switch> switches = new ArrayList<>();

  EdgeTable() {
    allocate(2, UNUSED, new ArrayList<>());
  }

  public int size() {
    return methods.size();
  }

  /** The edges that make a flag true, where this edge needs that flag. */
  public int[] feeders(int edge) {
    return feeders.get(edge);
  }

  public Jumps.Switch[] switches() {
    return switches.toArray(new Jumps.Switch[0]);
  }

  boolean hasRoom(int count) {
    return size() + count < Edges.LIMIT;
  }

  /** Returns the first of {@code count} new edges, which is even. */
  int allocate(int count, int method, List<Integer> controllers) {
    int first = size();
    for (int i = 0; i < count + count % 2; i++) {
      methods.add(i < count ? method : UNUSED);
      parents.add(controllers);
      feeders.add(NONE);
    }
    return first;
  }

  /** The edges that an edge is control dependent on, to be filled in. */
  List<Integer> parents(int edge) {
    return parents.get(edge);
  }

  void setFeeders(int edge, List<Integer> edges) {
    feeders.set(edge, edges.stream().mapToInt(Integer::intValue).toArray());
  }

  int addSwitch(Jumps.Switch table) {
    switches.add(table);
    return switches.size() - 1;
  }

  JsonArray toJson() {
    JsonArray json = new JsonArray();
    for (int edge = 0; edge < size(); edge++) {
      Integer method = methods.get(edge) == UNUSED ? null : methods.get(edge);
      json.add(JsonArray.from(method, new JsonArray(parents.get(edge))));
    }
    return json;
  }
}
