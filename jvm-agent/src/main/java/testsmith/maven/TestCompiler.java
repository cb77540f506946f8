package testsmith.maven;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.nio.charset.Charset;
import java.util.Collections;

/** How the compiler's plugin treats a module's tests. */
final class TestCompiler {
  /** The language level of the tests, or null if the build leaves it to the compiler's plugin. */
  String level;

  private final JsonArray options = new JsonArray();
  private Charset encoding = Charset.defaultCharset();
  private boolean usesModulePath = true;

  void learn(Parameters parameters) {
    level = parameters.first("testRelease", "release", "testSource", "source");
    usesModulePath = !"false".equals(parameters.first("useModulePath"));
    String name = parameters.first("encoding");
    if (name == null) {
      name = parameters.evaluate("${project.build.sourceEncoding}");
    }
    if (name != null) {
      encoding = Charset.forName(name);
    }
    options.addAll(parameters.list("compilerArgs"));
    String single = parameters.first("testCompilerArgument", "compilerArgument");
    if (single != null) {
      Collections.addAll(options, (Object[]) single.split("\\s+", -1));
    }
    options.addAll(parameters.keysAsOptions("testCompilerArguments", "compilerArguments"));
    addIf(parameters, "failOnWarning", "-Werror");
    addIf(parameters, "showDeprecation", "-deprecation");
    addIf(parameters, "enablePreview", "--enable-preview");
    addIf(parameters, "parameters", "-parameters");
  }

  JsonObject describe(boolean declaresModule, boolean runnerUsesModulePath) {
    JsonObject json = new JsonObject();
    json.put("compiler_args", options);
    json.put("encoding", encoding.name());
    json.put("compiles_in_module", declaresModule && usesModulePath);
    json.put("runs_in_module", declaresModule && runnerUsesModulePath);
    return json;
  }

  private void addIf(Parameters parameters, String name, String option) {
    if ("true".equals(parameters.first(name))) {
      options.add(option);
    }
  }
}
