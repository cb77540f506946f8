package testsmith.guard;

import static testsmith.guard.Call.Operand.FIRST;
import static testsmith.guard.Call.Operand.SECOND;
import static testsmith.guard.Call.Operand.THIRD;
import static testsmith.guard.Call.Operand.THIS;

import testsmith.runtime.JdkWork;

/**
 * Where the JDK can work for long on a small input. None of these hooks is essential, since the
 * clock catches what they miss.
 */
final class WorkHooks {
  private static final String BIG_INTEGER = "java/math/BigInteger";
  private static final String PATTERN = "java/util/regex/Pattern$";
  private static final String STREAM = "java/util/stream/";

  private WorkHooks() {}

  static void addTo(HookTable table) {
    table
        .at("sun/security/provider/DigestBase", "engineUpdate([BII)?")
        .call(JdkWork.class, "hash", THIRD);
    addArithmetic(table);

    // A pattern that backtracks comes through these again and again.
    for (String node : new String[] {"Loop", "LazyLoop", "Curly", "GroupCurly"}) {
      table.at(PATTERN + node, "match?").call(JdkWork.class, "turn");
    }
    Edit eachTurn = Edit.inLoops(Call.to(JdkWork.class, "turn"));
    table
        .at(PATTERN + "CharPropertyGreedy " + PATTERN + "BmpCharPropertyGreedy", "match?")
        .apply(eachTurn);
    for (String type : new String[] {"Int", "Long"}) {
      table
          .at(STREAM + "Streams$Range" + type + "Spliterator", "forEachRemaining?")
          .apply(eachTurn);
    }
    for (String type : new String[] {"Reference", "Int", "Long", "Double"}) {
      table.at(STREAM + type + "Pipeline", "forEachWithCancel?").apply(eachTurn);
    }

    // Builders and lists grow by these, so they stop a text or a list that keeps doubling.
    table
        .at("java/util/Arrays", "copyOf([BI)? copyOf([CI)? copyOf([Ljava/lang/Object;I)?")
        .call(JdkWork.class, "copy", SECOND);
    table.at("java/util/Collections", "nCopies?").call(JdkWork.class, "copy", FIRST);
    table
        .at("java/lang/StringConcatHelper", "newArray(J)?")
        .call(JdkWork.class, "copyBytes", FIRST);
  }

  private static void addArithmetic(HookTable table) {
    table.at(BIG_INTEGER, "multiplyToLen([II[II[I)?").call(JdkWork.class, "multiply", FIRST, THIRD);
    table
        .at(BIG_INTEGER, "squareToLen([II[I)?")
        .call(JdkWork.class, "multiplyWords", SECOND, SECOND);
    table.at(BIG_INTEGER, "montReduce([I[III)?").call(JdkWork.class, "multiplyWords", THIRD, THIRD);
    table
        .at(BIG_INTEGER, "multiplyByInt([III)? destructiveMulAdd([III)?")
        .call(JdkWork.class, "scan", FIRST);
    table.at(BIG_INTEGER, "randomBits(I? largePrime(I?").call(JdkWork.class, "copy", FIRST);
    table.at(BIG_INTEGER, "shiftLeft([II)?").call(JdkWork.class, "shift", SECOND);
    table
        .at("java/math/MutableBigInteger", "divideMagnitude?")
        .call(
            JdkWork.class, "multiplyWords", THIS.field("intLen", "I"), FIRST.field("intLen", "I"));

    // These fill caches, which only the first test to come by would pay for.
    table.at("java/math/BigDecimal", "expandBigIntegerTenPowers?").apply(ChoreHooks.CHORE);
    table.at(BIG_INTEGER, "getRadixConversionCache?").apply(ChoreHooks.CHORE);
    table.at("sun/security/rsa/RSACore", "getBlindingRandomPair?").apply(ChoreHooks.CHORE);
  }
}
