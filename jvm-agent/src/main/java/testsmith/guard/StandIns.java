package testsmith.guard;

import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Handle;

/** The table behind {@link CallSites}: which JDK methods are replaced, and by what. */
final class StandIns {
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String STRING = "Ljava/lang/String;";

  static final Handle MARK_ENVIRONMENT = hook("Environment", "mark", "()V");
  static final Handle ASKING = hook("Variables", "asking", "(Z)V");
  static final Handle FILE_LENGTH = hook("FileAccess", "reach", "(J)V");
  static final Handle HASHED_RECORD = hook("Identity", "hashedRecord", "(" + OBJECT + ")V");

  static final Handle HASH = hook("Identity", "hashOf", "(" + OBJECT + ")I");
  static final Handle HASH_IN_DEPENDENCY =
      hook("Identity", "hashInDependency", "(" + OBJECT + ")I");
  private static final Handle IDENTITY_HASH =
      hook("Identity", "identityHashCode", "(" + OBJECT + ")I");
  private static final Handle WAIT = hook("Blocking", "waitOn", "(" + OBJECT + "J)V");

  static final Handle RUNNING = hook("Threads", "running", "()V");
  static final Handle OFFER_TURN = hook("Threads", "offerTurn", "()V");
  private static final Handle NOTIFY = hook("Threads", "notifyOne", "(" + OBJECT + ")V");
  private static final Handle NOTIFY_ALL = hook("Threads", "notifyEach", "(" + OBJECT + ")V");

  private static final Map<String, Handle> BY_METHOD = new HashMap<>();

  /** The owners in that map, to spare most calls the building of a key. */
  private static final Set<String> OWNERS = new HashSet<>();

  /** What any component may be asked, and answers according to the fonts and the look and feel. */
  private static final List<String> LOOK =
      Arrays.asList(
          "getPreferredSize getMinimumSize getMaximumSize getFontMetrics getFont getInsets"
              .split(" ", -1));

  private static final Map<String, Set<String>> ABOUT_MACHINE = new HashMap<>();

  private static final Map<String, String> PROPERTY_READERS = new HashMap<>();

  static {
    String system = "java/lang/System";
    PROPERTY_READERS.put(system, "getProperty");
    PROPERTY_READERS.put("java/lang/Boolean", "getBoolean");
    PROPERTY_READERS.put("java/lang/Integer", "getInteger");
    PROPERTY_READERS.put("java/lang/Long", "getLong");

    forStatic(system, "currentTimeMillis", "()J", "VirtualClock");
    forStatic(system, "nanoTime", "()J", "VirtualClock");
    forStatic(system, "identityHashCode", "(" + OBJECT + ")I", "Identity");
    forStatic(system, "getProperty", "(" + STRING + ")" + STRING, "Variables");
    forStatic(system, "getProperty", "(" + STRING + STRING + ")" + STRING, "Variables");
    forStatic(system, "getProperties", "()Ljava/util/Properties;", "Settings");

    String loader = "java/lang/ClassLoader";
    String named = "(" + STRING + ")";
    forStatic(loader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", "Environment");
    forStatic(loader, "getSystemResource", named + "Ljava/net/URL;", "Environment");
    forStatic(loader, "getSystemResources", named + "Ljava/util/Enumeration;", "Environment");
    forStatic(loader, "getSystemResourceAsStream", named + "Ljava/io/InputStream;", "Environment");

    // The other forms of sleep and wait are written in Java, and so are hooked in the JDK.
    forStatic("java/lang/Thread", "sleep", "(J)V", "Blocking");
    put("java/lang/Thread", "yield()V", hook("Threads", "giveWay", "()V"));
    put("java/lang/Thread", "onSpinWait()V", hook("Threads", "giveWay", "()V"));
    forInstance("java/lang/Thread", "getName", "()" + STRING, "Environment");
    forInstance("java/lang/Thread", "getId", "()J", "Environment");
    forInstance("java/lang/Thread", "threadId", "()J", "Environment");

    forStatic("java/awt/GraphicsEnvironment", "isHeadless", "()Z", "Environment");
    String runtime = "java/lang/Runtime";
    forInstance(runtime, "availableProcessors", "()I", "Environment");
    forInstance(runtime, "freeMemory", "()J", "Environment");
    forInstance(runtime, "totalMemory", "()J", "Environment");
    forInstance(runtime, "maxMemory", "()J", "Environment");
    forInstance(runtime, "gc", "()V", "Lifecycle");

    String hashOfArray = "([" + OBJECT + ")I";
    forStatic("java/util/Objects", "hashCode", "(" + OBJECT + ")I", "Identity");
    put("java/util/Objects", "hash" + hashOfArray, hook("Identity", "hashCode", hashOfArray));
    forStatic("java/util/Arrays", "hashCode", hashOfArray, "Identity");
    forStatic("java/util/Arrays", "deepHashCode", hashOfArray, "Identity");

    String type = "java/lang/Class";
    forInstance(type, "getMethods", "()[Ljava/lang/reflect/Method;", "Order");
    forInstance(type, "getDeclaredMethods", "()[Ljava/lang/reflect/Method;", "Order");
    forInstance(type, "getConstructors", "()[Ljava/lang/reflect/Constructor;", "Order");
    forInstance(type, "getDeclaredConstructors", "()[Ljava/lang/reflect/Constructor;", "Order");

    aboutMachine(runtime, "version");
    aboutMachine(
        "javax/swing/UIManager", "get getColor getFont getIcon getBorder getString getLookAndFeel");
    aboutMachine("java/security/CodeSource", "getLocation");

    aboutMachine(
        "java/lang/Thread",
        "getStackTrace getAllStackTraces activeCount enumerate getThreadGroup getState");
    aboutMachine("java/lang/ThreadGroup", "activeCount activeGroupCount enumerate getParent");
    aboutMachine("java/lang/ProcessBuilder", "environment");
    aboutMachine("java/lang/ProcessHandle", "current of allProcesses");
    aboutMachine(
        "java/util/concurrent/ForkJoinPool",
        "getCommonPoolParallelism getParallelism getPoolSize getActiveThreadCount getStealCount"
            + " getQueuedTaskCount getQueuedSubmissionCount isQuiescent isTerminated");
    aboutMachine("java/util/concurrent/ForkJoinTask", "getPool inForkJoinPool");
    aboutMachine(
        "java/io/File", "lastModified listRoots getFreeSpace getTotalSpace getUsableSpace");
    aboutMachine("java/nio/file/Files", "getLastModifiedTime getOwner getFileStore");
    aboutMachine(
        "java/nio/file/attribute/BasicFileAttributes",
        "lastModifiedTime lastAccessTime creationTime fileKey");
  }

  private StandIns() {}

  /** The static method to call in place of this one, or null. */
  static Handle of(
      boolean isStatic, boolean isSuper, String owner, String name, String descriptor) {
    if (!isStatic && name.equals("wait") && descriptor.equals("(J)V")) {
      return WAIT;
    }
    if (!isStatic && name.startsWith("notify") && descriptor.equals("()V")) {
      return name.equals("notify") ? NOTIFY : name.equals("notifyAll") ? NOTIFY_ALL : null;
    }
    if (!isStatic && name.equals("hashCode") && descriptor.equals("()I")) {
      if (isSuper) {
        return owner.equals("java/lang/Object") ? IDENTITY_HASH : null;
      }
      // Every switch on a string hashes it.
      return owner.equals("java/lang/String") ? null : HASH;
    }
    return OWNERS.contains(owner) ? BY_METHOD.get(owner + '.' + name + descriptor) : null;
  }

  /** Whether the method reads a system property for its caller. */
  static boolean asksForProperty(String owner, String name) {
    return name.equals(PROPERTY_READERS.get(owner));
  }

  /** The method that stands in for a static field, or null. */
  static Handle ofField(String owner, String name, String descriptor) {
    return owner.equals("java/io/File") && name.contains("eparator")
        ? hook("Separators", name, "()" + descriptor)
        : null;
  }

  static boolean asksAboutMachine(String owner, String name, String descriptor) {
    if (descriptor.contains(")Ljava/awt/") && LOOK.contains(name)) {
      return true;
    }
    Set<String> names = ABOUT_MACHINE.get(owner);
    return names != null && names.contains(name);
  }

  private static void forStatic(String owner, String name, String descriptor, String hookClass) {
    put(owner, name + descriptor, hook(hookClass, name, descriptor));
  }

  private static void forInstance(String owner, String name, String descriptor, String hookClass) {
    String withReceiver = "(L" + owner + ";" + descriptor.substring(1);
    put(owner, name + descriptor, hook(hookClass, name, withReceiver));
  }

  private static void put(String owner, String method, Handle standIn) {
    OWNERS.add(owner);
    BY_METHOD.put(owner + '.' + method, standIn);
  }

  private static void aboutMachine(String owner, String names) {
    ABOUT_MACHINE.put(owner, new HashSet<>(Arrays.asList(names.split(" ", -1))));
  }

  private static Handle hook(String hookClass, String name, String descriptor) {
    return new Handle(H_INVOKESTATIC, "testsmith/runtime/" + hookClass, name, descriptor, false);
  }
}
