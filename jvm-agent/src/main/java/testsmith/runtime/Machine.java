package testsmith.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The made-up machine of one {@link World}: its user, system, hardware and Java version.
 *
 * <p>The subject never sees the user's own values, so none can reach a test or a report. The
 * machines differ from each other in every fact, so that no fact is asserted.
 */
final class Machine {
  private static final String[] USERS = {"user", "Guest Account", "ci-agent-07", "runner", "dev"};
  private static final int[] PROCESSORS = {4, 1, 64, 2, 12};
  private static final int[] MEGABYTES = {768, 512, 4096};
  private static final String[] THREADS = {"main", "Test worker", "ForkJoinPool-1-worker-3"};
  private static final String[] VENDORS = {"Eclipse Adoptium", "Oracle Corporation", "Debian"};
  private static final int RUNNING_RELEASE =
      Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));

  /** The oldest Java that the subject can run on. */
  static int oldestRelease = RUNNING_RELEASE;

  final int number;
  final boolean isWindows;

  /** The variables that every machine has. */
  final Map<String, String> variables = new TreeMap<>();

  private final Map<String, String> properties = new HashMap<>();

  Machine(int number) {
    this.number = number;
    isWindows = number % 4 == 1;
    boolean isMac = number % 4 == 3;
    String user = USERS[number % USERS.length];
    String home = (isWindows ? "C:\\Users\\" : isMac ? "/Users/" : "/home/") + user;
    String folder = home + fileSeparator() + (number % 2 == 0 ? "project" : "work");
    String jdk = home + fileSeparator() + "jdk-" + number;
    properties.put("user.name", user);
    properties.put("user.home", home);
    properties.put("user.dir", folder);
    properties.put("java.home", jdk);
    properties.put("java.library.path", jdk);
    properties.put("sun.boot.library.path", jdk);
    properties.put("sun.boot.class.path", jdk);
    properties.put("java.class.path", folder);
    properties.put("os.name", isWindows ? "Windows 11" : isMac ? "Mac OS X" : "Linux");
    properties.put("os.version", isWindows ? "10.0" : isMac ? "15.3" : "6.8." + number);
    properties.put("os.arch", isMac ? "aarch64" : "amd64");
    properties.put("file.separator", fileSeparator());
    properties.put("path.separator", pathSeparator());
    properties.put("java.vendor", VENDORS[number % VENDORS.length]);
    properties.put("java.vm.vendor", VENDORS[number % VENDORS.length]);
    variables.put("USER", user);
    variables.put("HOME", home);
    variables.put("PWD", folder);
    variables.put("PATH", jdk);
  }

  /**
   * The names of the properties that differ from one machine to the next, but for Java's version.
   */
  Iterable<String> propertyNames() {
    return properties.keySet();
  }

  /**
   * Null unless the property is one of this machine's facts. A library that is told of an older
   * Java than it runs on reaches for internals that are gone, so only the project's own code is
   * told so.
   */
  String property(String key, boolean mayBeOlder) {
    String fact = properties.get(key);
    if (fact != null) {
      return fact;
    }
    int release =
        number % 4 == 3
            ? RUNNING_RELEASE + 4
            : number % 4 == 2 && mayBeOlder ? oldestRelease : RUNNING_RELEASE;
    String version = release == 8 ? "1.8.0_" + (402 + number) : release + ".0." + (number + 2);
    switch (key) {
      case "java.version":
        return version;
      case "java.runtime.version":
      case "java.vm.version":
        return version + (release == 8 ? "-b0" : "+") + (number % 9 + 1);
      case "java.specification.version":
      case "java.vm.specification.version":
        return release == 8 ? "1.8" : String.valueOf(release);
      case "java.class.version":
        return (release + 44) + ".0";
      default:
        return null;
    }
  }

  String lineSeparator() {
    return isWindows ? "\r\n" : "\n";
  }

  String fileSeparator() {
    return isWindows ? "\\" : "/";
  }

  String pathSeparator() {
    return isWindows ? ";" : ":";
  }

  int processors() {
    return PROCESSORS[number % PROCESSORS.length];
  }

  long memory() {
    return (long) MEGABYTES[number % MEGABYTES.length] << 20;
  }

  String threadName() {
    return THREADS[number % THREADS.length];
  }
}
