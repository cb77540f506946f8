package testsmith.guard.checks;

import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.marks;
import static testsmith.guard.checks.Check.recorded;
import static testsmith.guard.checks.Check.refused;
import static testsmith.guard.checks.Check.use;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.Authenticator;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.Security;
import java.util.Collections;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.CountDownLatch;
import java.util.prefs.Preferences;

/** Sockets, processes, standard streams and the JVM's settings. */
public final class ProcessChecks {
  private static final String SOCKET = "opens a socket";
  private static final String PROPERTY = "changes a system property";

  private ProcessChecks() {}

  public static void run() throws Exception {
    network();
    processes();
    finalisers();
    streams();
    settings();
    ownThread();
  }

  private static void network() throws IOException {
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(anyPort)) {
      InetSocketAddress own = (InetSocketAddress) listener.getLocalAddress();
      URL url = new URL("http", own.getAddress().getHostAddress(), own.getPort(), "/");
      refused("a socket", SOCKET, () -> new Socket(own.getAddress(), own.getPort()).close());
      refused("a channel", SOCKET, () -> SocketChannel.open(own).close());
      refused("a URL", SOCKET, () -> url.openConnection(java.net.Proxy.NO_PROXY).connect());
      listener.configureBlocking(false);
      equal("nothing connected", null, listener.accept());
    }
    refused("a server", SOCKET, () -> new ServerSocket(0, 1, anyPort.getAddress()).close());
    refused("a datagram socket", SOCKET, () -> new DatagramSocket(anyPort).close());
    refused("a server channel", SOCKET, () -> ServerSocketChannel.open().close());
    refused("a datagram channel", SOCKET, () -> DatagramChannel.open().close());
    refused("an asynchronous channel", SOCKET, () -> AsynchronousSocketChannel.open().close());
    refused("a selector", "opens a selector", () -> Selector.open().close());
    refused("a look-up", "looks up a host", () -> use(InetAddress.getAllByName("localhost")));
    marks("a literal address", 0, () -> use(InetAddress.getAllByName("127.0.0.1")));
  }

  private static void processes() {
    File output = new File(System.getProperty("java.io.tmpdir"), "output");
    ProcessBuilder java =
        new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-version");
    refused("a process", "starts a process", () -> java.redirectOutput(output).start());
    equal("no process started", false, output.exists());
    refused("exit", "exits the JVM", () -> System.exit(3));
    refused("halt", "exits the JVM", () -> Runtime.getRuntime().halt(3));
    refused(
        "a shutdown hook",
        "changes the shutdown hooks",
        () -> Runtime.getRuntime().addShutdownHook(new Thread(() -> {})));
    refused("a library", "loads a native library", () -> System.loadLibrary("absent"));
    if (Check.JDK > 8) {
      refused(
          "destroy",
          "ends a process",
          () -> {
            Class<?> handle = Class.forName("java.lang.ProcessHandle");
            handle.getMethod("destroy").invoke(handle.getMethod("current").invoke(null));
          });
    }
  }

  private static void finalisers() throws InterruptedException {
    CountDownLatch ofTest = new CountDownLatch(1);
    CountDownLatch ofAgent = new CountDownLatch(1);
    marks("an object with a finaliser", 0, () -> use(new Finalised(ofTest)));
    use(new Finalised(ofAgent));
    System.gc();
    ofAgent.await();
    System.runFinalization();
    equal("a test's finalisers never run", 1L, ofTest.getCount());
  }

  private static void streams() {
    String line = String.join("", Collections.nCopies(1023, "#"));
    refused("standard input", "reads standard input", () -> use(System.in.read()));
    refused("the console", "reads standard input", () -> use(System.console()));
    refused(
        "a descriptor",
        "opens a standard stream of the process",
        () -> use(new FileOutputStream(FileDescriptor.out)));
    refused("closing", "closes a standard stream", () -> System.out.close());
    refused("replacing", "replaces a standard stream", () -> System.setOut(System.err));
    refused(
        "a flood",
        "prints more than 64 KB",
        () -> Collections.nCopies(65, line).forEach(System.err::println));
    marks("64 KB of output", 0, () -> Collections.nCopies(64, line).forEach(System.out::println));
  }

  private static void settings() {
    Locale locale = Locale.getDefault();
    TimeZone zone = TimeZone.getDefault();
    refused("setProperty", PROPERTY, () -> System.setProperty("changed", "yes"));
    refused("getProperties", PROPERTY, () -> System.getProperties().setProperty("changed", "yes"));
    recorded(
        "a view of the properties",
        PROPERTY,
        () -> System.getProperties().keySet().removeIf(key -> true));
    equal("no property appeared", null, System.getProperty("changed"));
    equal("no property went", true, System.getProperty("java.home") != null);
    refused("the locale", "changes the default locale", () -> Locale.setDefault(Locale.KOREA));
    equal("the locale is kept", locale, Locale.getDefault());
    refused(
        "the zone",
        "changes the default time zone",
        () -> TimeZone.setDefault(TimeZone.getTimeZone("GMT+3:21")));
    equal("the zone is kept", zone, TimeZone.getDefault());
    refused(
        "the handler",
        "changes the default exception handler",
        () -> Thread.setDefaultUncaughtExceptionHandler(null));
    refused("a provider", "changes a security setting", () -> Security.removeProvider("SUN"));
    refused("the proxy", "changes a network setting", () -> ProxySelector.setDefault(null));
    refused("the authenticator", "changes a network setting", () -> Authenticator.setDefault(null));
    refused(
        "a URL factory", "changes a network setting", () -> URL.setURLStreamHandlerFactory(null));
    refused("preferences", "uses stored preferences", () -> use(Preferences.userRoot()));
  }

  private static void ownThread() {
    Thread own = Thread.currentThread();
    ClassLoader loader = own.getContextClassLoader();
    recorded("an interrupt", "leaves its thread interrupted", own::interrupt);
    equal("the interrupt is cleared", false, own.isInterrupted());
    recorded("a new name", "renames its thread", () -> own.setName("other"));
    equal("the name is restored", "main", own.getName());
    recorded(
        "a new loader",
        "changes its thread's context class loader",
        () -> own.setContextClassLoader(null));
    equal("the loader is restored", loader, own.getContextClassLoader());
    marks(
        "a loader that is put back",
        0,
        () -> {
          own.setContextClassLoader(null);
          own.setContextClassLoader(loader);
        });
  }

  private static final class Finalised {
    private final CountDownLatch finalised;

    Finalised(CountDownLatch finalised) {
      this.finalised = finalised;
    }

    @Override
    @SuppressWarnings({"deprecation", "removal", "Finalize"})
    protected void finalize() {
      finalised.countDown();
    }
  }
}
