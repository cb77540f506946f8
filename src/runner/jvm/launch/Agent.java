package testsmith.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import javax.tools.ToolProvider;

/** Takes the real agent's place in the worker's tests, and misbehaves on request. */
public final class Agent {
  private static final ByteBuffer ANSWER =
      ByteBuffer.allocateDirect(1 << 21).order(ByteOrder.LITTLE_ENDIAN);
  private static ByteBuffer marker;

  private Agent() {}

  public static void premain(String arguments, Instrumentation instrumentation) {}

  static void start(ByteBuffer shared) {
    marker = shared.order(ByteOrder.nativeOrder());
  }

  static ByteBuffer serve(ByteBuffer request) throws Exception {
    String[] words = StandardCharsets.UTF_8.decode(request).toString().split(" ", 2);
    byte[] answer = obey(words[0], words[words.length - 1]).getBytes(StandardCharsets.UTF_8);
    // Through Buffer, so that a class compiled on a later JDK also links on JDK 8.
    ((java.nio.Buffer) ANSWER).clear();
    return ANSWER.putInt(answer.length).put(answer);
  }

  private static String obey(String command, String argument) throws Exception {
    switch (command) {
      case "property":
        return System.getProperty(argument);
      case "variable":
        return String.valueOf(System.getenv(argument));
      case "compiler":
        return String.valueOf(ToolProvider.getSystemJavaCompiler() != null);
      case "create":
        return String.valueOf(new File(argument).mkdir());
      case "protect":
        return String.valueOf(File.createTempFile("mine", "").setReadOnly());
      case "chatter":
        System.out.println(new String(new char[200_000]));
        return String.valueOf(System.in.read());
      case "throw":
        throw new IllegalStateException("outer", new ArithmeticException("inner"));
      case "halt":
        marker.putInt(4, 7).putInt(8, 3);
        System.out.println("last words");
        Runtime.getRuntime().halt(9);
        return "";
      case "hang":
        marker.putInt(4, 5).putInt(8, 2);
        Thread.sleep(Long.MAX_VALUE);
        return "";
      default:
        return argument;
    }
  }
}
