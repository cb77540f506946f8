import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.*;
import java.util.regex.*;
import testsmith.runtime.Edges;
import testsmith.symbolic.Recorder;
import testsmith.symbolic.Shadowing;

/**
 * Samples for {@code tests.rs}. Each is the path of an operation on some arguments, up to the
 * question whether it gives what the JVM gave for other arguments, and those other arguments.
 */
public final class Operations {
  /** The code that is shadowed. */
  public static final class Subject {
    interface Of<A, B> {
      Object apply(A a, B b, int n);
    }

    public static final List<Of<Object, Object>> ALL = new ArrayList<>();
    public static final List<String> TYPES = new ArrayList<>();
    public static Object expected;

    static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};
    static long total;

    static class Base {
      long amount;

      Base(long amount) {
        this.amount = amount * 3;
      }

      long rate(int months) {
        return amount + months;
      }
    }

    static final class Derived extends Base {
      final Base other;

      Derived(long amount, long more) {
        super(amount + 1);
        other = new Base(more);
      }

      @Override
      long rate(int months) {
        return super.rate(months) - other.rate(2 * months);
      }
    }

    @SafeVarargs
    @SuppressWarnings("unchecked")
    static <T> void add(Class<T> type, Of<T, T>... operations) {
      for (Of<T, T> operation : operations) {
        ALL.add((Of<Object, Object>) operation);
        TYPES.add(type.getSimpleName());
      }
    }

    static int caught(int a) {
      int kept = a + 1;
      try {
        kept *= 3;
        throw new IllegalStateException();
      } catch (IllegalStateException e) {
        return kept - a;
      }
    }

    static int luhn(String digits) {
      int sum = 0;
      for (int i = 0; i < digits.length(); i++) {
        int digit = (digits.charAt(i) - '0') * (i % 2 + 1);
        sum += digit / 10 + digit % 10;
      }
      return sum;
    }

    static {
      add(
          Integer.class,
          (a, b, n) -> a + b,
          (a, b, n) -> a - b,
          (a, b, n) -> a * b,
          (a, b, n) -> a / b,
          (a, b, n) -> a % b,
          (a, b, n) -> -a,
          (a, b, n) -> a & b,
          (a, b, n) -> a | b,
          (a, b, n) -> a ^ ~b,
          (a, b, n) -> a << b,
          (a, b, n) -> a >> b,
          (a, b, n) -> a >>> b,
          (a, b, n) -> (a * b << 35) + (a >> 3) - (b >>> 7),
          (a, b, n) -> (a * b & 0xff) + (a + b) / 7 % -5,
          (a, b, n) -> (byte) (a + b) + (short) (a * 3) + (char) (b - 1),
          (a, b, n) -> (long) a * b + (a + b),
          (a, b, n) -> (float) a,
          (a, b, n) -> (double) a,
          (a, b, n) -> a < b ? 1 : a <= n ? a : b >= n ? b : 4,
          (a, b, n) -> {
            int i = a;
            i += 5;
            i--;
            return i;
          },
          (a, b, n) -> {
            switch (n) {
              case 0:
              case 2:
                return a;
              case 1:
                return b;
              default:
                return a - b;
            }
          },
          (a, b, n) -> {
            switch (n * 100) {
              case 0:
                return a;
              case 300:
                return b;
              default:
                return n;
            }
          },
          (a, b, n) -> Math.abs(a) + Math.min(a, b) - Math.max(b, n),
          (a, b, n) -> Math.floorDiv(a, b),
          (a, b, n) -> Math.floorMod(a, b),
          (a, b, n) -> Integer.signum(a) + 3 * Integer.compare(a, b) + 9 * a.compareTo(n),
          (a, b, n) -> Integer.compareUnsigned(a, b),
          (a, b, n) -> Integer.toUnsignedLong(a) + Byte.toUnsignedInt(b.byteValue()),
          (a, b, n) -> Integer.bitCount(a),
          (a, b, n) -> Integer.rotateLeft(a, b) - Integer.rotateRight(b, n),
          (a, b, n) -> Integer.reverse(a) ^ Integer.reverseBytes(b),
          (a, b, n) -> Integer.numberOfLeadingZeros(a) + 64 * Integer.numberOfTrailingZeros(b),
          (a, b, n) -> Integer.highestOneBit(a) - Integer.lowestOneBit(b),
          (a, b, n) -> a.equals(b),
          (a, b, n) ->
              Math.addExact(a, n)
                  + Math.subtractExact(b, n)
                  + Math.multiplyExact(n, n)
                  + Math.negateExact(n),
          (a, b, n) -> Character.compare((char) (int) a, (char) (int) b),
          (a, b, n) -> Integer.toString(a),
          (a, b, n) -> "#" + n + (char) (n + 'a') + a,
          (a, b, n) -> TABLE[n] + a,
          (a, b, n) -> "ABCDEFGH".charAt(n),
          (a, b, n) -> caught(a),
          (a, b, n) -> {
            int[] all = {a, b, 7};
            all[1] += a;
            return all.clone()[1] * all[0];
          },
          (a, b, n) -> new long[n].length,
          (a, b, n) -> {
            int[] all = {a, b, n};
            Arrays.sort(all);
            return all[2] - all[0];
          },
          (a, b, n) -> {
            int x = a;
            IntUnaryOperator add = it -> it * 2 + x;
            return add.applyAsInt(n);
          });
      add(
          Long.class,
          (a, b, n) -> a + b,
          (a, b, n) -> a - b * 31,
          (a, b, n) -> a * b,
          (a, b, n) -> a / b,
          (a, b, n) -> a % b,
          (a, b, n) -> -a & b | n ^ a,
          (a, b, n) -> a << b,
          (a, b, n) -> a >> n,
          (a, b, n) -> (a >>> 33) + (b << 9),
          (a, b, n) -> (int) (a + b),
          (a, b, n) -> (double) a,
          (a, b, n) -> (float) a,
          (a, b, n) -> a > b ? a : b,
          (a, b, n) -> Long.hashCode(a),
          (a, b, n) -> Long.bitCount(a) + Long.reverseBytes(b),
          (a, b, n) -> Math.floorMod(a, 97L),
          (a, b, n) -> String.valueOf((long) a),
          (a, b, n) -> new Derived(a, b).rate(n),
          (a, b, n) -> {
            total = a;
            total += b;
            return total;
          },
          (a, b, n) -> BigInteger.valueOf(a).multiply(BigInteger.valueOf(b)),
          (a, b, n) -> BigDecimal.valueOf(a, n),
          (a, b, n) -> new BigDecimal(a).add(new BigDecimal(n)));
      add(
          Double.class,
          (a, b, n) -> a + b,
          (a, b, n) -> a - b,
          (a, b, n) -> a * b,
          (a, b, n) -> a / b,
          (a, b, n) -> -a,
          (a, b, n) -> a < b ? n : a > b ? n + 1 : (double) a == b ? n + 2 : n + 3,
          (a, b, n) -> (int) (double) a,
          (a, b, n) -> (long) (double) a,
          (a, b, n) -> (float) (double) a,
          (a, b, n) -> Math.sqrt(Math.abs(a)),
          (a, b, n) -> Math.floor(a),
          (a, b, n) -> Math.ceil(a),
          (a, b, n) -> Math.round(a),
          (a, b, n) -> Double.isNaN(a) || Double.isNaN(b) ? n : Math.min(a, b) - Math.max(a, n),
          (a, b, n) -> Double.isInfinite(a),
          (a, b, n) -> Double.isFinite(a),
          (a, b, n) -> Math.pow(a, 2),
          (a, b, n) -> (n * 1.5) % 2.25,
          (a, b, n) -> Double.longBitsToDouble(Double.doubleToLongBits(a) ^ 1));
      add(
          Float.class,
          (a, b, n) -> a * b + 0.1f,
          (a, b, n) -> a / b - n,
          (a, b, n) -> (double) a,
          (a, b, n) -> (int) (float) a,
          (a, b, n) -> a >= b ? n : -n,
          (a, b, n) -> Math.round(a));
      add(
          Character.class,
          (a, b, n) -> Character.isDigit(a),
          (a, b, n) -> Character.isLetter(a),
          (a, b, n) -> Character.isLetterOrDigit(a),
          (a, b, n) -> Character.isUpperCase(a),
          (a, b, n) -> Character.isLowerCase(a),
          (a, b, n) -> Character.isWhitespace(a),
          (a, b, n) -> Character.toUpperCase(a) + 256 * Character.toLowerCase(b),
          (a, b, n) -> Character.getNumericValue(a),
          (a, b, n) -> Character.digit(a, 16) + 20 * Character.digit(b, 8));
      add(
          String.class,
          (a, b, n) -> a.length(),
          (a, b, n) -> a.isEmpty(),
          (a, b, n) -> a.charAt(n),
          (a, b, n) -> a.hashCode(),
          (a, b, n) -> a.equals(b),
          (a, b, n) -> a.equalsIgnoreCase(b),
          (a, b, n) -> a.compareTo(b),
          (a, b, n) -> a.compareToIgnoreCase(b),
          (a, b, n) -> a.startsWith(b),
          (a, b, n) -> a.startsWith(b, n),
          (a, b, n) -> a.endsWith(b),
          (a, b, n) -> a.contains(b),
          (a, b, n) -> a.indexOf(b),
          (a, b, n) -> a.indexOf('a', n),
          (a, b, n) -> a.indexOf(b, n),
          (a, b, n) -> a.lastIndexOf(b),
          (a, b, n) -> a.lastIndexOf('1', n),
          (a, b, n) -> "ab1-".indexOf(a.charAt(0)),
          (a, b, n) -> a.substring(n),
          (a, b, n) -> a.substring(1, n),
          (a, b, n) -> a.concat(b),
          (a, b, n) -> a + '/' + b + "!",
          (a, b, n) -> a.toUpperCase(Locale.ROOT) + b.toLowerCase(Locale.ROOT),
          (a, b, n) -> a.trim(),
          (a, b, n) -> a.replace('a', 'z'),
          (a, b, n) -> ("x" + a).replace("zz", ""),
          (a, b, n) -> new StringBuilder(a).reverse().toString(),
          (a, b, n) -> new StringBuilder().append(a).append(n).append('x').length(),
          (a, b, n) ->
              new StringBuilder("abcdefgh").append(a).insert(n, b).deleteCharAt(1).toString(),
          (a, b, n) -> {
            StringBuilder text = new StringBuilder(a);
            text.setCharAt(0, 'q');
            text.setLength(1);
            return text.append(b).toString();
          },
          (a, b, n) -> new String(a.toCharArray()),
          (a, b, n) -> Arrays.hashCode(a.getBytes(StandardCharsets.UTF_8)),
          (a, b, n) -> luhn(a),
          (a, b, n) -> Objects.equals(a, b),
          (a, b, n) -> Objects.requireNonNull(a).length(),
          (a, b, n) -> {
            List<String> both = new ArrayList<>();
            both.add(a + b);
            return both.get(0).hashCode();
          },
          (a, b, n) -> ("x" + a + ":" + b + "y").split(":")[1],
          (a, b, n) -> Integer.parseInt(n + "1" + a.length()),
          (a, b, n) -> Long.parseLong("-" + n + "f", 16),
          (a, b, n) -> new BigInteger("12345678901234567890" + n),
          (a, b, n) -> new BigDecimal(n + "." + a.length() + "5"),
          (a, b, n) -> {
            Matcher match = Pattern.compile("x(\\d)(\\d)").matcher("x" + n + a.length());
            return match.matches() ? match.group(2) : "";
          });
      add(
          byte[].class,
          (a, b, n) -> a.length,
          (a, b, n) -> a[n],
          (a, b, n) -> (a[0] & 0xff) << 8 | b[0] & 0xff,
          (a, b, n) -> Arrays.equals(a, b),
          (a, b, n) -> Arrays.hashCode(Arrays.copyOfRange(a, 1, 3)),
          (a, b, n) -> Arrays.copyOf(a, 2)[0],
          (a, b, n) -> {
            byte[] all = new byte[4];
            System.arraycopy(a, 0, all, 1, 2);
            return all[2] - all[1];
          });
      add(
          BigInteger.class,
          (a, b, n) -> a.add(b).subtract(b.multiply(a)).negate(),
          (a, b, n) -> a.divide(b),
          (a, b, n) -> a.remainder(b),
          (a, b, n) -> a.mod(b.abs()),
          (a, b, n) -> a.pow(3),
          (a, b, n) -> a.min(b).add(a.max(b.not())),
          (a, b, n) -> a.signum() + 3 * a.compareTo(b),
          (a, b, n) -> a.equals(b),
          (a, b, n) -> a.shiftLeft(5).add(b.shiftRight(3)),
          (a, b, n) -> a.testBit(2),
          (a, b, n) -> a.bitLength(),
          (a, b, n) -> a.intValue(),
          (a, b, n) -> a.longValue(),
          (a, b, n) -> a.and(BigInteger.valueOf(255)),
          (a, b, n) -> a.modPow(BigInteger.valueOf(3), BigInteger.valueOf(1009)),
          (a, b, n) -> new BigDecimal(a, 2));
      add(
          BigDecimal.class,
          (a, b, n) -> a.add(b).subtract(a.multiply(b)).negate().abs(),
          (a, b, n) -> a.signum() + 3 * a.compareTo(b),
          (a, b, n) -> a.equals(b),
          (a, b, n) -> a.add(b).scale() + 10 * a.multiply(b).scale() + 100 * a.max(b).scale(),
          (a, b, n) -> a.min(b),
          (a, b, n) -> a.stripTrailingZeros().scale(),
          (a, b, n) -> a.precision(),
          (a, b, n) -> a.unscaledValue(),
          (a, b, n) -> a.movePointLeft(n).add(b.movePointRight(2)),
          (a, b, n) -> a.divide(b, 3, RoundingMode.HALF_UP),
          (a, b, n) -> a.divide(b, RoundingMode.HALF_EVEN),
          (a, b, n) -> a.divide(BigDecimal.valueOf(8)),
          (a, b, n) -> a.remainder(b),
          (a, b, n) -> a.divideToIntegralValue(b),
          (a, b, n) -> a.intValue(),
          (a, b, n) -> a.toBigInteger(),
          (a, b, n) -> a.pow(2),
          (a, b, n) -> a.movePointRight(4).longValueExact(),
          (a, b, n) -> a.setScale(6).unscaledValue());
      for (RoundingMode mode : EnumSet.range(RoundingMode.UP, RoundingMode.HALF_EVEN)) {
        add(BigDecimal.class, (a, b, n) -> a.setScale(n % 2, mode));
      }
    }

    public static Object run(int operation, Object a, Object b, Object n) {
      Object result = ALL.get(operation).apply(a, b, (Integer) n);
      return expected == null ? result : isExpected(result);
    }

    static boolean isExpected(Object result) {
      if (result instanceof BigDecimal) {
        return watched(((BigDecimal) result).compareTo((BigDecimal) expected));
      } else if (result instanceof Double || result instanceof Float) {
        long wanted = Double.doubleToLongBits(((Number) expected).doubleValue());
        return watched(
            Long.compare(Double.doubleToLongBits(((Number) result).doubleValue()), wanted));
      }
      return watched(Boolean.compare(result.equals(expected), true));
    }

    static boolean watched(int order) {
      return order == 0;
    }
  }

  private static Random random;

  public static void main(String[] arguments) throws Exception {
    random = new Random(Long.parseLong(arguments[0]));
    Shadowing shadowing = new Shadowing();
    Class<?> shadowed = load(shadowing);
    Method run = shadowed.getMethod("run", int.class, Object.class, Object.class, Object.class);
    // The method falls through, to its first edge, if the result is the expected one.
    Edges.watched[2] = true;
    for (int operation = 0; operation < Subject.ALL.size(); operation++) {
      String type = Subject.TYPES.get(operation);
      for (int samples = 0; samples < Integer.parseInt(arguments[1]); ) {
        Object[] own = {draw(type), draw(type), random.nextInt(5)};
        Object[] others = own.clone();
        for (int changes = samples % 4; changes > 0; changes--) {
          int at = random.nextInt(3);
          others[at] = at == 2 ? random.nextInt(5) : draw(type);
        }
        Object expected = result(operation, others);
        if (expected != null && result(operation, own) != null) {
          shadowed.getField("expected").set(null, expected);
          Recorder recorder = new Recorder(shadowing);
          run.invoke(
              null,
              operation,
              input(recorder, 0, own),
              input(recorder, 1, own),
              input(recorder, 2, own));
          String name = type + " operation " + (operation - Subject.TYPES.indexOf(type) + 1);
          String sample =
              Arrays.deepToString(own)
                  + " and "
                  + Arrays.deepToString(others)
                  + ", which gives "
                  + expected;
          JsonArray parts = JsonArray.from(parts(others[0]), parts(others[1]), parts(others[2]));
          System.out.println(
              JsonWriter.string(JsonArray.from(name, sample, samples++ % 4 == 0, parts)));
          System.out.println(recorder.finish());
        }
      }
    }
  }

  private static Class<?> load(Shadowing shadowing) throws ClassNotFoundException {
    return new ClassLoader() {
      @Override
      protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("Operations") || findLoadedClass(name) != null) {
          return super.loadClass(name, resolve);
        }
        try (InputStream file = getResourceAsStream(name + ".class")) {
          byte[] bytes =
              shadowing.apply(
                  file.readAllBytes(), it -> it.startsWith("watched") ? List.of(2) : List.of());
          return defineClass(name, bytes, 0, bytes.length);
        } catch (java.io.IOException unreadable) {
          throw new ClassNotFoundException(name, unreadable);
        }
      }
    }.loadClass("Operations$Subject");
  }

  /** Null if the operation throws or gives NaN. */
  private static Object result(int operation, Object[] values) {
    try {
      Object result = Subject.run(operation, values[0], values[1], values[2]);
      return result.toString().equals("NaN") ? null : result;
    } catch (RuntimeException rejected) {
      return null;
    }
  }

  private static Object input(Recorder recorder, int at, Object[] values) {
    if (values[at] instanceof BigInteger || values[at] instanceof BigDecimal) {
      return recorder.endStatement(at, values[at], Recorder.Role.PLATFORM);
    }
    return recorder.literal(
        at, values[at] instanceof byte[] ? ((byte[]) values[at]).clone() : values[at]);
  }

  private static JsonObject parts(Object value) {
    JsonObject parts = new JsonObject();
    Object elements = value instanceof String ? ((String) value).toCharArray() : value;
    if (elements.getClass().isArray()) {
      parts.put("Length", "" + Array.getLength(elements));
      for (int i = 0; i < Array.getLength(elements); i++) {
        parts.put("Element(" + i + ")", "" + Array.getInt(elements, i));
      }
    } else if (value instanceof BigDecimal) {
      parts.put("Value", ((BigDecimal) value).toPlainString());
      parts.put("Scale", "" + ((BigDecimal) value).scale());
    } else {
      parts.put(
          "Value",
          ""
              + (value instanceof Character
                  ? (Object) (int) (Character) value
                  : value instanceof Float ? (Object) (double) (Float) value : value));
    }
    return parts;
  }

  private static Object draw(String type) {
    long[] edges = {
      0, 1, -1, 2, 31, 32, 255, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE
    };
    double[] specials = {
      0, 0.5, -2.5, 0.49999999999999994, 3e9, -1e19, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE
    };
    boolean isSpecial = random.nextInt(3) == 0;
    long integer =
        isSpecial ? edges[random.nextInt(edges.length)] : random.nextLong() >> random.nextInt(64);
    double real =
        isSpecial ? specials[random.nextInt(specials.length)] : random.nextGaussian() * 1000;
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(isSpecial ? 2 : 6); left > 0; left--) {
      text.append("aaA1 b".charAt(random.nextInt(6)));
    }
    switch (type) {
      case "Integer":
        return (int) integer;
      case "Long":
        return integer;
      case "Double":
        return real;
      case "Float":
        return (float) real;
      case "Character":
        return (char) random.nextInt(128);
      case "String":
        return text.toString();
      case "byte[]":
        return text.toString().replace('b', '\u00e9').getBytes(StandardCharsets.ISO_8859_1);
      case "BigInteger":
        return BigInteger.valueOf(integer).shiftLeft(isSpecial ? 0 : random.nextInt(20));
      default:
        return BigDecimal.valueOf(5L * (random.nextInt(2000) - 1000), random.nextInt(4));
    }
  }
}
