package testsmith.symbolic;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The conditions on a test's inputs that held in one run, in the order in which they were met. */
final class Path {
  private static final int MAX_CONDITIONS = 1500;
  private static final int MAX_TERMS = 30_000;
  private static final int MAX_APPROACHES = 64;

  private final JsonArray terms = new JsonArray();
  private final JsonArray conditions = new JsonArray();
  private final JsonArray approaches = new JsonArray();
  private final Set<Integer> known = new HashSet<>();
  private final Map<String, Integer> numbers = new HashMap<>();

  /** Whether some of the run is left out. */
  boolean isCut;

  boolean isFull() {
    return conditions.size() >= MAX_CONDITIONS || terms.size() >= MAX_TERMS;
  }

  /** The code decided something, and would have gone another way without this. */
  void decide(Term condition) {
    add("decision", condition);
  }

  /** Without this, an instruction or a method of the JDK would have thrown. */
  void require(Term condition) {
    add("requirement", condition);
  }

  /** The terms that follow are right only while this holds. */
  void assume(Term condition) {
    add("assumption", condition);
  }

  /** The run came to a watched edge, and would take it if the condition held. */
  void approach(int edge, Term condition) {
    if (approaches.size() == MAX_APPROACHES) {
      approaches.remove(MAX_APPROACHES - 1);
      isCut = true;
    }
    JsonObject json = new JsonObject();
    json.put("edge", edge);
    json.put("after", conditions.size());
    json.put("term", number(condition));
    approaches.add(json);
  }

  private void add(String kind, Term condition) {
    if (condition.hasInputs && known.add(number(condition))) {
      conditions.add(JsonArray.from(kind, number(condition)));
    }
  }

  /** Equal terms get one number, and a term's operands come before it. */
  private int number(Term term) {
    if (this.equals(term.path)) {
      return term.number;
    }
    StringBuilder key = new StringBuilder(term.operator).append(term.sort);
    JsonArray operands = new JsonArray();
    for (Term operand : term.operands) {
      operands.add(number(operand));
      key.append(' ').append(operand.number);
    }
    if (term.input != null) {
      key.append(term.input.statement).append(' ').append(term.input.part);
    } else if (term.value != null) {
      key.append(' ').append(term.spelling());
    }
    Integer number = numbers.putIfAbsent(key.toString(), terms.size());
    term.path = this;
    term.number = number != null ? number : terms.size();
    if (number == null) {
      terms.add(toJson(term, operands));
    }
    return term.number;
  }

  private static JsonArray toJson(Term term, JsonArray operands) {
    Term.Input input = term.input;
    return JsonArray.from(
        term.operator,
        term.sort.name(),
        operands,
        term.value == null ? "" : term.spelling(),
        input == null
            ? null
            : JsonArray.from(input.statement, input.part, input.least, input.most));
  }

  String toJson() {
    JsonObject json = new JsonObject();
    json.put("terms", terms);
    json.put("conditions", conditions);
    json.put("approaches", approaches);
    json.put("is_cut", isCut);
    return JsonWriter.string(json);
  }
}
