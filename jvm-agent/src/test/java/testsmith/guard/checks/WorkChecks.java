package testsmith.guard.checks;

import static testsmith.guard.checks.Check.equal;
import static testsmith.guard.checks.Check.use;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import testsmith.runtime.Guard;
import testsmith.runtime.Steps;

/** The JDK's heavy work counts as steps. */
public final class WorkChecks {
  private static final int LIMIT = 100_000;

  private WorkChecks() {}

  public static void run() throws Exception {
    runsOut("a password's hash", () -> derive(5_000_000));
    runsOut("a huge power", () -> use(BigInteger.valueOf(7).pow(50_000_000)));
    runsOut("a huge number's digits", () -> use(new BigDecimal("1e50000000").toBigInteger()));
    runsOut("a huge shift", () -> use(BigInteger.ONE.shiftLeft(2_000_000_000)));
    runsOut("a key pair", WorkChecks::generateKeys);
    runsOut(
        "backtracking",
        () -> use("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa".matches("(.*a){20}b")));
    runsOut("a long range", () -> use(LongStream.range(0, Long.MAX_VALUE).sum()));
    runsOut("an endless stream", () -> use(IntStream.iterate(1, it -> it).anyMatch(it -> it == 0)));
    runsOut("many copies", () -> use(Collections.nCopies(Integer.MAX_VALUE, "a")));
    runsOut("a text that doubles", WorkChecks::doubleText);
    runsOut("a list that doubles", WorkChecks::doubleList);

    equal("a short hash is free", 0, steps(() -> use(MessageDigest.getInstance("MD5").digest())));
    equal("a short match is free", 0, steps(() -> use("ab-12".matches("([a-z])+-\\d*"))));
    int first = steps(() -> derive(2000));
    equal("a light hash costs some steps", true, first > 0 && first < LIMIT);
    equal("and as many the next time", first, steps(() -> derive(2000)));
  }

  private static void derive(int rounds) throws Exception {
    PBEKeySpec key = new PBEKeySpec(new char[] {'a'}, new byte[8], rounds, 256);
    use(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(key).getEncoded());
  }

  private static void generateKeys() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(4096);
    use(generator.generateKeyPair());
  }

  private static void doubleText() {
    StringBuilder text = new StringBuilder("ab");
    for (int i = 0; i < 40; i++) {
      text.append(text);
    }
  }

  private static void doubleList() {
    List<String> list = new ArrayList<>(Collections.singleton("a"));
    for (int i = 0; i < 40; i++) {
      list.addAll(list.subList(0, list.size()));
    }
  }

  private static void runsOut(String name, Check.Action action) throws Exception {
    equal(name + " runs out of steps", LIMIT, steps(action));
  }

  private static int steps(Check.Action action) throws Exception {
    Steps.start(LIMIT);
    Guard.begin();
    try {
      action.run();
      return Steps.used();
    } catch (Steps.Exhausted stopped) {
      return Steps.used();
    } finally {
      Guard.end();
      Steps.start(Integer.MAX_VALUE);
    }
  }
}
