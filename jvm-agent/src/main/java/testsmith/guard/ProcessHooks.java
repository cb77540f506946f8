package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;

import testsmith.runtime.Guard;
import testsmith.runtime.Lifecycle;
import testsmith.runtime.Marks;
import testsmith.runtime.StandardStreams;

/** Where the JDK starts or ends processes, or reaches the terminal. */
final class ProcessHooks {
  private static final String RUNTIME = "java/lang/Runtime";
  private static final String SYSTEM = "java/lang/System";

  private ProcessHooks() {}

  static void addTo(HookTable table) {
    table.at("java/lang/ProcessBuilder", "start startPipeline?").refuseDamage("starts a process");
    table
        .at("java/lang/ProcessHandleImpl", "destroy destroyForcibly")
        .refuseDamage("ends a process");
    table.at(RUNTIME, "exit halt").refuseDamage("exits the JVM");
    table.at(RUNTIME, "addShutdownHook removeShutdownHook").refuse("changes the shutdown hooks");
    table.at("sun/misc/Signal", "handle raise").refuse("uses a signal");
    table.at(RUNTIME, "load0 loadLibrary0").call(Lifecycle.class, "loadLibrary", FIRST);
    table.at("java/lang/foreign/Linker", "nativeLinker?").refuse("calls native code");
    table.at(SYSTEM, "gc runFinalization?").skipIf(Guard.class, "watching");
    table
        .at("java/lang/ref/Finalizer", "register")
        .skipIf(Lifecycle.class, "skipsFinaliser", FIRST);
    table
        .at(
            "java/lang/management/ManagementFactory",
            "getRuntimeMXBean getOperatingSystemMXBean getMemoryMXBean getMemoryPoolMXBeans"
                + " getThreadMXBean getClassLoadingMXBean getGarbageCollectorMXBeans"
                + " getPlatformMXBean getPlatformMXBeans getPlatformMBeanServer")
        .mark(Marks.ENVIRONMENT);

    table.at(SYSTEM, "console inheritedChannel").refuse(StandardStreams.READS_INPUT);
    table.at("java/lang/IO", "readln?").refuse(StandardStreams.READS_INPUT);
    table.at(SYSTEM, "setIn setOut setErr").refuse("replaces a standard stream");
    table
        .at("java/io/FileInputStream java/io/FileOutputStream", "<init>(Ljava/io/FileDescriptor;")
        .call(StandardStreams.class, "open", FIRST);
  }
}
