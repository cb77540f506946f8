package testsmith.maven;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** What the controller wants of this build. */
final class Request {
  private final JsonObject json;

  Request(String file) throws IOException, JsonParserException {
    try (InputStream in = Files.newInputStream(Paths.get(file))) {
      json = JsonParser.object().from(in);
    }
  }

  boolean hasGoal(String goal) {
    return goal.equals(json.getString("goal"));
  }

  /** The folder for the descriptions of the modules. */
  File descriptions() {
    return new File(json.getString("descriptions"));
  }

  /** The option that attaches JaCoCo to the tests, or null. */
  String recorder() {
    return json.getString("recorder");
  }

  /** The generated tests to format. */
  List<Path> files() {
    return paths("files");
  }

  /** The generated tests that no longer compile. */
  List<Path> excluded() {
    return paths("excluded");
  }

  /** Whether a step is to be left out. It is named as in Maven's log, but without the version. */
  boolean skips(String artifact, String goal, String execution) {
    return json.getArray("skipped").contains(artifact + ":" + goal + " (" + execution + ")");
  }

  private List<Path> paths(String key) {
    List<Path> paths = new ArrayList<>();
    json.getArray(key).forEach(path -> paths.add(Paths.get((String) path)));
    return paths;
  }
}
