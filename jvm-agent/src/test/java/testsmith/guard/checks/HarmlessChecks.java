package testsmith.guard.checks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static testsmith.guard.checks.Check.marks;
import static testsmith.guard.checks.Check.recorded;
import static testsmith.guard.checks.Check.use;
import static testsmith.runtime.Marks.CLOCK;
import static testsmith.runtime.Marks.LOCALE;
import static testsmith.runtime.Marks.ZONE;

import java.beans.Introspector;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectOutputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.Charset;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.sql.DriverManager;
import java.text.Collator;
import java.text.Normalizer;
import java.text.NumberFormat;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Scanner;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLContext;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import testsmith.runtime.Guard;

/** Everyday uses of the JDK, each of which first has to load classes and fill caches. */
@SuppressWarnings("JavaUtilDate")
public final class HarmlessChecks {
  private HarmlessChecks() {}

  public static void run() {
    marks(
        "a stream",
        0,
        () -> use(Stream.of("a", "b").collect(Collectors.groupingBy(String::length))));
    marks("String.format", LOCALE, () -> use(String.format("%,.2f %s", 1.5, "a")));
    marks("a given locale", 0, () -> use(String.format(Locale.FRANCE, "%,.2f", 1.5)));
    marks("a currency", 0, () -> use(NumberFormat.getCurrencyInstance(Locale.JAPAN).format(1)));
    marks("a zone's rules", 0, () -> use(Instant.EPOCH.atZone(ZoneId.of("Europe/Paris"))));
    marks(
        "a month's name",
        0,
        () ->
            use(
                LocalDate.parse(
                    "1 Mai 2020", DateTimeFormatter.ofPattern("d MMMM uuuu", Locale.GERMANY))));
    marks(
        "SimpleDateFormat",
        CLOCK | LOCALE | ZONE,
        () -> use(new SimpleDateFormat("EEE zzz").format(new Date(0))));
    marks("a charset", 0, () -> use("a".getBytes(Charset.forName("Shift_JIS"))));
    marks("a pattern", 0, () -> use(Pattern.compile("\\p{L}+(?<n>\\d)").matcher("a1").matches()));
    marks("a normaliser", 0, () -> use(Normalizer.normalize("\u00e9", Normalizer.Form.NFD)));
    marks("a digest", 0, () -> use(MessageDigest.getInstance("SHA-256").digest()));
    marks(
        "a cipher",
        0,
        () ->
            Cipher.getInstance("AES/ECB/PKCS5Padding")
                .init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES")));
    marks("compression", 0, () -> new GZIPOutputStream(new ByteArrayOutputStream()).close());
    marks(
        "serialisation",
        0,
        () ->
            new ObjectOutputStream(new ByteArrayOutputStream())
                .writeObject(new ArrayList<>(Arrays.asList(1, "a"))));
    marks("a skip list", 0, () -> use(new ConcurrentSkipListMap<>().put(1, 1)));
    marks(
        "a proxy",
        0,
        () ->
            use(
                Proxy.newProxyInstance(
                    Check.class.getClassLoader(),
                    new Class<?>[] {List.class},
                    (proxy, method, arguments) -> null)));
    marks("an annotation", 0, () -> use(Runnable.class.getAnnotations()));
    marks("a missing resource", 0, () -> use(Check.class.getResource("absent")));
    sameColdAndWarm("a resource", () -> Check.class.getResourceAsStream("Check.class").close());
    sameColdAndWarm("a URL", () -> use(URI.create("http://localhost/a").toURL()));
    sameColdAndWarm("logging", () -> Logger.getLogger("checks").warning("a"));
    sameColdAndWarm(
        "XML",
        () ->
            use(
                DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(new ByteArrayInputStream("<a b='c'/>".getBytes(UTF_8)))));
    sameColdAndWarm("a scanner", () -> use(new Scanner("1 2").nextInt()));
    sameColdAndWarm("a collator", () -> use(Collator.getInstance(Locale.FRANCE).compare("a", "b")));
    sameColdAndWarm(
        "XSLT",
        () ->
            TransformerFactory.newInstance()
                .newTransformer()
                .transform(
                    new StreamSource(new StringReader("<a/>")),
                    new StreamResult(new StringWriter())));
    sameColdAndWarm("TLS", () -> SSLContext.getInstance("TLS").init(null, null, null));
    sameColdAndWarm("a key pair", () -> use(KeyPairGenerator.getInstance("EC").generateKeyPair()));
    sameColdAndWarm("a content type", () -> use(URLConnection.guessContentTypeFromName("a.txt")));
    sameColdAndWarm(
        "a bean", () -> use(Introspector.getBeanInfo(Date.class).getPropertyDescriptors()));
    sameColdAndWarm("a locale's name", () -> use(Locale.FRANCE.getDisplayName(Locale.GERMANY)));
    sameColdAndWarm("a JDBC driver", () -> use(DriverManager.getDrivers()));
    marks("a collection", 0, System::gc);
  }

  /** For code whose marks differ between JDKs. */
  private static void sameColdAndWarm(String name, Check.Action action) {
    recorded(name + ": nothing", null, action);
    marks(name, Guard.marks, action);
  }
}
