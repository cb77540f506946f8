package testsmith.shape;

import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;
import testsmith.load.ClassPath;
import testsmith.load.Samples;

class ShapesTest {
  @TempDir Path folder;

  /** Each value that the method {@code m} reads: its keys, then its types and samples. */
  private String reads(String members) throws IOException {
    String imports = "import java.io.*; import java.util.*; import org.w3c.dom.*;";
    Samples.compile(folder, "Sample", imports + " class Sample { " + members + " }");
    ClassFiles files = new ClassFiles(new ClassPath(singletonList(folder.toString())));
    Shapes shapes = new Shapes(files);
    JsonObject description = new JsonObject();
    for (MethodNode method : ClassFiles.parse(files.bytes("Sample"), 0).methods) {
      shapes.add("Sample", method);
      if (method.name.equals("m")) {
        description.put("class", "Sample");
        description.put("name", "m");
        description.put("descriptor", method.desc);
      }
    }
    shapes.addTo(JsonArray.from(description), singletonList("Sample"));
    List<String> values = new ArrayList<>();
    description.getArray("shapes", new JsonArray()).forEach(shape -> list("", shape, values));
    return String.join(" ", values);
  }

  private static void list(String path, Object json, List<String> values) {
    JsonObject shape = (JsonObject) json;
    if (!shape.getArray("scalars").isEmpty()) {
      values.add(path + shape.getArray("scalars") + shape.getArray("samples"));
    }
    new TreeMap<>(shape.getObject("keys"))
        .forEach((key, inner) -> list(path + '/' + key, inner, values));
    if (shape.get("element") != null) {
      list(path, shape.get("element"), values);
    }
  }

  @Test
  void aHelperReadsTheKeyThatEachCallerGivesItFromThatCallersNode() throws IOException {
    String helper =
        "static Element child(Element e, String tag) { return (Element)"
            + " e.getElementsByTagName(tag).item(0); }";
    String method =
        "boolean m(Element e) { return child(e, \"to\").getAttribute(\"zone\").equals(\"far\")"
            + " && Integer.parseInt(child(child(e, \"box\"), \"kg\").getTextContent()) > 3; }";

    assertEquals("/*/box/kg/#text[text][1, 20] /*/to/@zone[text][far]", reads(helper + method));
  }

  @Test
  void keysComeFromConstantListsAndFromEnums() throws IOException {
    String keys =
        "enum Key { TIME_ZONE } static final List<String> ALL = Arrays.asList(\"a\", \"b\");";
    String method =
        "void m(Reader in) throws IOException { Properties p = new Properties(); p.load(in);"
            + " ALL.forEach(key -> p.getProperty(key));"
            + " p.getProperty(Key.TIME_ZONE.name().toLowerCase(), \"UTC\"); }";

    assertEquals("/a[text][] /b[text][] /time_zone[text][UTC]", reads(keys + method));
  }

  @Test
  void aResourceOfTheClassPathIsNoInput() throws IOException {
    String method =
        "String m() throws IOException { Properties p = new Properties();"
            + " p.load(getClass().getResourceAsStream(\"a\")); return p.getProperty(\"version\");"
            + " }";

    assertEquals("", reads(method));
  }
}
