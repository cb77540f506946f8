package testsmith.check;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** The results of one request to run tests. */
final class Verdicts {
  private final List<String> sortedNames;

  /** Told each test's name as soon as it has been torn down. */
  final Consumer<String> afterTest;

  /** The names of the tests that ended with a file open. */
  final JsonArray leftFileOpen = new JsonArray();

  private final JsonArray failures = new JsonArray();
  private int passed;

  Verdicts(List<String> sortedNames, Consumer<String> afterTest) {
    this.sortedNames = sortedNames;
    this.afterTest = afterTest;
  }

  /** The number by which the controller knows {@code a.FooTest#name}. */
  int positionOf(String name) {
    return Collections.binarySearch(sortedNames, name);
  }

  /** Records a test, as passed if {@code failure} is null. */
  void add(String className, String method, Failure failure) {
    if (failure == null) {
      passed++;
      return;
    }
    JsonObject entry = new JsonObject();
    entry.put("class", className);
    entry.put("method", method);
    entry.put("line", failure.line);
    entry.put("message", failure.message);
    entry.put("refused", failure.refused);
    failures.add(entry);
  }

  JsonObject toJson() {
    JsonObject answer = new JsonObject();
    answer.put("passed", passed);
    answer.put("failures", failures);
    answer.put("left_file_open", leftFileOpen);
    return answer;
  }
}
