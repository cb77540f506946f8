package testsmith.guard;

import testsmith.runtime.Guard;

/**
 * Where the JDK fills a cache or sets itself up, other than in a class initialiser. Only the first
 * test to come by would do that work, so it must leave no trace.
 */
final class ChoreHooks {
  static final Edit CHORE =
      Edit.bracket(Call.to(Guard.class, "enterChore"), Call.to(Guard.class, "exitChore"));

  /** Classes, and their methods. */
  private static final String[][] CHORES = {
    {"java/lang/ClassLoader", "loadClass(Ljava/lang/String;)"},
    {"jdk/internal/loader/BuiltinClassLoader", "findClassOnClassPathOrNull? findMiscResource?"},
    {"sun/misc/URLClassPath jdk/internal/loader/URLClassPath", "getLoader(I)? getNextLoader?"},
    {"sun/misc/URLClassPath$JarLoader jdk/internal/loader/URLClassPath$JarLoader", "getResource?"},
    {
      "sun/misc/URLClassPath$FileLoader jdk/internal/loader/URLClassPath$FileLoader", "getResource?"
    },
    {"java/lang/invoke/MethodHandleNatives", "linkCallSite? linkMethod? linkMethodHandleConstant?"},
    {"java/lang/reflect/Proxy", "getProxyClass0? getProxyConstructor?"},
    {"java/net/URL", "getURLStreamHandler?"},
    {"java/nio/charset/Charset", "lookup2?"},
    {"sun/util/resources/LocaleData", "getBundle?"},
    {"sun/util/locale/provider/LocaleProviderAdapter", "forType? findAdapter?"},
    {"sun/util/locale/provider/LocaleServiceProviderPool", "findProviders?"},
    {"java/time/format/DateTimeTextProvider", "createStore?"},
    {"sun/security/jca/ProviderConfig", "getProvider?"},
    {"java/security/SecureRandom", "getDefaultPRNG? getInstance? getInstanceStrong? setSeed?"},
    {"sun/security/ssl/TrustStoreManager", "getTrustedCerts?"},
    {"javax/crypto/JceSecurity", "getVerificationResult?"},
    {"java/util/logging/Level", "getLocalizedLevelName?"},
    {"java/awt/Toolkit", "getDefaultToolkit?"},
    {"java/awt/GraphicsEnvironment", "getLocalGraphicsEnvironment? getHeadlessProperty?"},
    {"java/awt/KeyboardFocusManager", "getCurrentKeyboardFocusManager?"},
    {"sun/awt/AppContext", "getAppContext?"},
    {"sun/font/FontManagerFactory", "getInstance?"},
    {"sun/font/FontDesignMetrics", "getMetrics?"},
    {"sun/font/SunFontManager", "findFont2D? initialiseDeferredFont?"},
    {"sun/font/CompositeFont", "doDeferredInitialisation?"},
    {"javax/swing/UIManager", "maybeInitialize?"},
    {"javax/swing/UIDefaults", "getFromHashtable? getResourceCache? getUI? getUIClass?"},
    {"javax/swing/RepaintManager", "currentManager?"},
    {"javax/swing/ToolTipManager", "sharedInstance?"},
    {"javax/swing/TimerQueue", "sharedInstance?"},
    {"javax/swing/JComponent", "setUI?"},
    {"com/sun/imageio/stream/StreamCloser", "addToQueue?"},

    // No cache, but it iterates over a map of enums so often that walking the stack would be slow.
    {"java/time/format/Parsed", "resolve?"},
  };

  private ChoreHooks() {}

  static void addTo(HookTable table) {
    for (String[] chore : CHORES) {
      table.at(chore[0], chore[1]).apply(CHORE);
    }
  }
}
