package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.THIS;

import testsmith.runtime.Settings;

/** Where the JDK changes a setting of the whole JVM, which later tests would inherit. */
final class SettingHooks {
  private static final String NETWORK = "changes a network setting";
  private static final String SECURITY = "changes a security setting";

  private SettingHooks() {}

  static void addTo(HookTable table) {
    String system = "java/lang/System";
    table.at(system, "setProperty clearProperty setProperties").refuse(Settings.CHANGES_PROPERTY);
    table.at(system, "getProperties").filter(Settings.class, "lendProperties");
    table.at("java/util/Locale", "setDefault").refuse("changes the default locale");
    table.at("java/util/TimeZone", "setDefault").refuse("changes the default time zone");
    table.at("java/time/zone/ZoneRulesProvider", "registerProvider").refuse("adds time zones");
    table
        .at("java/lang/Thread", "setDefaultUncaughtExceptionHandler")
        .refuse("changes the default exception handler");

    table.at(system, "setSecurityManager?").refuse(SECURITY);
    table
        .at("java/security/Security", "insertProviderAt removeProvider setProperty")
        .refuse(SECURITY);
    table.at("java/security/Policy", "setPolicy?").refuse(SECURITY);
    table.at("javax/net/ssl/SSLContext", "setDefault").refuse(SECURITY);
    table
        .at(
            "javax/net/ssl/HttpsURLConnection",
            "setDefaultHostnameVerifier setDefaultSSLSocketFactory")
        .refuse(SECURITY);

    table
        .at(
            "java/net/ProxySelector java/net/Authenticator java/net/CookieHandler"
                + " java/net/ResponseCache",
            "setDefault")
        .refuse(NETWORK);
    table.at("java/net/URL", "setURLStreamHandlerFactory").refuse(NETWORK);
    table
        .at("java/net/URLConnection", "setContentHandlerFactory setFileNameMap setDefaultUseCaches")
        .refuse(NETWORK);
    table.at("java/net/HttpURLConnection", "setFollowRedirects").refuse(NETWORK);
    table.at("java/net/Socket", "setSocketImplFactory?").refuse(NETWORK);
    table.at("java/net/ServerSocket", "setSocketFactory?").refuse(NETWORK);
    table.at("java/net/DatagramSocket", "setDatagramSocketImplFactory?").refuse(NETWORK);
    table
        .at("java/sql/DriverManager", "setLoginTimeout setLogWriter")
        .refuse("changes a JDBC setting");

    table
        .at(
            "java/lang/reflect/Field",
            "set setBoolean setByte setChar setShort setInt setLong setFloat setDouble")
        .call(Settings.class, "assignByReflection", THIS, FIRST);

    // Merely opening them creates folders or registry keys, and starts a timer.
    table
        .at("java/util/prefs/Preferences", "userRoot systemRoot")
        .refuseDamage("uses stored preferences");
  }
}
