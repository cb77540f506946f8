package testsmith.agent;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import testsmith.describe.ClassFiles;
import testsmith.instrument.Comparisons;
import testsmith.runtime.Questions;
import testsmith.runtime.Threads;
import testsmith.runtime.Variables;
import testsmith.runtime.World;

/** Sets up the machine that one run of the final check sees, and reports what was asked of it. */
final class Rounds {
  private Rounds() {}

  /**
   * Takes {@code {"world", "answer", "situation"}}, and adds {@code "has_threads"}, {@code
   * "was_asked"} and {@code "constants"} to the run's result. A run on classes without hooks is
   * repeated with them if a test needs threads.
   */
  static JsonObject run(JsonObject command, ClassFiles classFiles, Supplier<JsonObject> tests) {
    // A made-up answer often turns on a library's own bookkeeping, which would pass for a leak.
    if ("static_state".equals(command.getString("hooks"))) {
      World.selectOnUsualMachine(command.getInt("world"));
    } else {
      World.select(command.getInt("world"));
    }
    Questions.restart(command.getString("answer"));
    JsonObject real = command.getObject("situation");
    if (real != null) {
      Variables.showReal(texts(real.getObject("variables")), texts(real.getObject("properties")));
    }
    try {
      boolean isHooked = !"none".equals(command.getString("hooks", "none"));
      Threads.allow(isHooked);
      JsonObject result = tests.get();
      if (!isHooked && Threads.wereWanted()) {
        command.put("hooks", "world");
        Threads.allow(true);
        result = tests.get();
      }
      result.put("has_threads", Threads.wereWanted());
      if (real == null) {
        result.put("was_asked", Questions.wasAsked());
        result.put("constants", new JsonArray(constants(classFiles)));
      }
      return result;
    } finally {
      Threads.allow(true);
      Variables.hideReal();
      Questions.restart(null);
    }
  }

  static Map<String, String> texts(JsonObject object) {
    Map<String, String> texts = new TreeMap<>();
    object.forEach((name, value) -> texts.put(name, (String) value));
    return texts;
  }

  private static Set<String> constants(ClassFiles classFiles) {
    Set<String> constants = new TreeSet<>(Questions.constants());
    for (String name : Questions.switchingClasses()) {
      ClassNode type = ClassFiles.parse(classFiles.bytes(name), ClassReader.SKIP_DEBUG);
      if (type != null) {
        constants.addAll(Comparisons.casesIn(type));
      }
    }
    // Half a surrogate pair would make the answer invalid JSON for the controller.
    constants.removeIf(text -> text.chars().anyMatch(unit -> Character.isSurrogate((char) unit)));
    return constants;
  }
}
