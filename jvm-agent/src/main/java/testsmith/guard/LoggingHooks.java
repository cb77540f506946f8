package testsmith.guard;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import testsmith.runtime.Guard;
import testsmith.runtime.Logging;

/**
 * Where code enters a logging framework, in the JDK or on the class path. {@link Logging} says what
 * happens there.
 */
public final class LoggingHooks {
  private static final Edit CHORE =
      Edit.bracket(Call.to(Guard.class, "enterLogging"), Call.to(Guard.class, "exitLogging"));
  private static final Edit CHANGE = Edit.around(Call.to(Logging.class, "changeSetting"), null);
  private static final Edit DROP = Edit.shortCut(Call.to(Logging.class, "dropsEvent"), null);

  /**
   * The classes through which code logs or sets logging up. Others, such as layouts and events,
   * give results that a test may assert, and are treated like any code.
   */
  private static final Pattern ENTRANCE =
      Pattern.compile(
          ".*(Logger|/Log|Category|LoggerAdapter|LoggerFactory|LogFactory|LogManager|Configurator"
              + "|LoggerContext|MDC|ThreadContext|EventBuilder|LogBuilder|/LogContext"
              + "|Marker(Factory|Manager)|/LogAdapter\\$\\w+|Log4jLog|AwareLog)");

  private static final Pattern CONTEXT =
      Pattern.compile("org/slf4j/MDC|org/apache/log4j/MDC|org/apache/logging/log4j/ThreadContext");

  /** A handler or an appender that is handed out is counted as changed, since it is shared. */
  private static final String SETTERS =
      "setLevel setRootLevel setAllLevels setFilter setParent setUseParentHandlers setAdditive"
          + " setAdditivity setResourceBundle addHandler removeHandler getHandlers addAppender"
          + " removeAppender removeAllAppenders detachAppender detachAndStopAllAppenders"
          + " getAppender getAppenders iteratorForAppenders addFilter addTurboFilter reset"
          + " resetConfiguration readConfiguration updateConfiguration doConfigure configure"
          + " reconfigure initialize updateLoggers setConfigLocation shutdown stop";

  private LoggingHooks() {}

  static void addTo(HookTable table) {
    String classes = "java/util/logging/Logger java/util/logging/LogManager";
    table.at(classes, SETTERS.replace(" ", "? ") + "?").apply(CHANGE);
    table.at("java/util/logging/Logger", "log(Ljava/util/logging/LogRecord;)").apply(DROP);
    table.at(classes, "*").apply(CHORE);
    table.at("java/lang/System", "getLogger?").apply(CHORE);
    table
        .at("java/lang/Thread", "start()")
        .apply(Edit.shortCut(Call.to(Logging.class, "isAtWork"), null));
    table.at("java/lang/Runtime", "addShutdownHook").skipIf(Logging.class, "isAtWork");
  }

  /** Hooks a class of a framework on the class path. */
  public static byte[] rewrite(String binaryName, byte[] bytes) {
    String name = binaryName.replace('.', '/');
    List<Hook> hooks = new ArrayList<>();
    if (ENTRANCE.matcher(name).matches()) {
      for (String setter : SETTERS.split(" ", -1)) {
        hooks.add(new Hook(setter, CHANGE));
      }
      if (CONTEXT.matcher(name).matches()) {
        Edit fill = Edit.around(Call.to(Logging.class, "fillContext", binaryName), null);
        for (String filler : "put putAll putIfNull push pushAll setContextMap".split(" ", -1)) {
          hooks.add(new Hook(filler, fill));
        }
      }
      hooks.add(new Hook("callAppenders", DROP));
      if (name.startsWith("org/apache/logging/log4j/core/")) {
        hooks.add(new Hook("logMessage", DROP));
        hooks.add(new Hook("log(Lorg/apache/logging/log4j/Level;", DROP));
      }
      hooks.add(new Hook("*", CHORE));
    } else {
      hooks.add(new Hook("<clinit>", CHORE));
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    reader.accept(new Placer(new CallSites(writer, false), name, hooks), 0);
    return writer.toByteArray();
  }
}
