package testsmith.guard;

/** Where the JDK reaches the network. */
final class NetworkHooks {
  private static final String SOCKET = "opens a socket";
  private static final String LOOK_UP = "looks up a host";
  private static final String CHANNELS = "java/nio/channels/";

  private NetworkHooks() {}

  static void addTo(HookTable table) {
    // Setting an option creates the socket too, by way of getImpl.
    table.at("java/net/Socket", "connect bind getImpl? createImpl?").refuseDamage(SOCKET);
    table.at("java/net/ServerSocket", "bind getImpl? createImpl?").refuseDamage(SOCKET);
    table.at("java/net/DatagramSocket", "<init> createDelegate?").refuseDamage(SOCKET);
    table
        .at(
            "sun/nio/ch/SelectorProviderImpl",
            "openSocketChannel openServerSocketChannel openDatagramChannel")
        .refuseDamage(SOCKET);
    table
        .at(
            CHANNELS + "AsynchronousSocketChannel " + CHANNELS + "AsynchronousServerSocketChannel",
            "open")
        .refuseDamage(SOCKET);
    table
        .at(
            CHANNELS + "AsynchronousChannelGroup",
            "withFixedThreadPool withCachedThreadPool withThreadPool")
        .refuseDamage(SOCKET);
    // What the public entry points share, for a caller that goes to a provider directly.
    table.at("sun/nio/ch/Net", "socket serverSocket").refuseDamage(SOCKET);

    // These block in native code, and are made of sockets on Windows.
    table.at("sun/nio/ch/SelectorImpl", "<init>").refuseDamage("opens a selector");
    table.at("sun/nio/ch/SelectorProviderImpl", "openPipe").refuseDamage("opens a pipe");

    // A literal address is parsed before getAllByName0, and so stays allowed.
    table
        .at("java/net/InetAddress", "getAllByName0 getHostFromNameService getLocalHost isReachable")
        .refuse(LOOK_UP);
    table
        .at(
            "java/net/NetworkInterface",
            "getNetworkInterfaces networkInterfaces? getByName getByIndex getByInetAddress")
        .refuse("lists network interfaces");
  }
}
