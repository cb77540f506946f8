package testsmith.agent;

import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import testsmith.execute.Input;
import testsmith.execute.Output;
import testsmith.guard.Guards;
import testsmith.load.Progress;

/** Where the worker process enters the JVM: one JNI call for each request. */
public final class Agent {
  /** A request starts with this byte and a batch of tests, or with another byte and JSON. */
  private static final int BATCH = 0;

  private static final Output OUT = new Output();
  private static final Commands COMMANDS = new Commands(OUT);

  private Agent() {}

  public static void premain(String options, Instrumentation instrumentation) {
    Guards.install(instrumentation);
  }

  static void start(ByteBuffer marker) {
    Progress.attach(marker);
  }

  static ByteBuffer serve(ByteBuffer request) throws IOException, JsonParserException {
    byte[] bytes = new byte[request.remaining()];
    request.get(bytes);
    Progress.at(-1, 0);
    if (bytes[0] == BATCH) {
      COMMANDS.run(new Input(bytes, 1));
    } else {
      String json = new String(bytes, 1, bytes.length - 1, StandardCharsets.UTF_8);
      Object answer = COMMANDS.obey(JsonParser.object().from(json));
      OUT.putBytes(JsonWriter.string(answer).getBytes(StandardCharsets.UTF_8));
    }
    return OUT.finish();
  }
}
