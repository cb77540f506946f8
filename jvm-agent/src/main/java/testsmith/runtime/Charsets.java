package testsmith.runtime;

import java.nio.charset.Charset;
import java.nio.charset.UnsupportedCharsetException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Stands in for {@link Charset#forName}. The JDK takes milliseconds to find that a name is unknown,
 * and nearly every name that the search makes up is.
 */
public final class Charsets {
  private static final Pattern LEGAL = Pattern.compile("[A-Za-z0-9][A-Za-z0-9+:_.-]*");
  private static final Pattern COMMON =
      Pattern.compile("(?i)UTF-(8|16|16BE|16LE)|US-ASCII|ISO-8859-1");
  private static Set<String> known;

  private Charsets() {}

  public static Charset forName(String name) {
    if (name != null && !COMMON.matcher(name).matches() && LEGAL.matcher(name).matches()) {
      if (known == null) {
        known = allNames();
      }
      if (!known.contains(name.toLowerCase(Locale.ROOT))) {
        throw new UnsupportedCharsetException(name);
      }
    }
    return Charset.forName(name);
  }

  private static Set<String> allNames() {
    Guard.pause();
    try {
      Set<String> names = new HashSet<>();
      for (Charset charset : Charset.availableCharsets().values()) {
        names.add(charset.name().toLowerCase(Locale.ROOT));
        for (String alias : charset.aliases()) {
          names.add(alias.toLowerCase(Locale.ROOT));
        }
      }
      return names;
    } finally {
      Guard.resume();
    }
  }
}
