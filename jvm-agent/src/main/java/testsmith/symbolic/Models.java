package testsmith.symbolic;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/** Works out the result of a call that ran no shadowed code. */
final class Models {
  /** Beyond this, a number's digits would take long to write out. */
  private static final int MAX_DIGITS = 200;

  private Models() {}

  static boolean isTooLarge(Object number) {
    if (number instanceof BigDecimal && Sort.of(number) != null) {
      BigDecimal decimal = (BigDecimal) number;
      return Math.abs((long) decimal.scale()) > MAX_DIGITS || isTooLarge(decimal.unscaledValue());
    }
    return Sort.of(number) == Sort.WHOLE && ((BigInteger) number).bitLength() > 4 * MAX_DIGITS;
  }

  /** Tells whether a model knew the method. */
  static boolean apply(Call call, AbstractInsnNode site) {
    if (isTooLarge(call.result.concrete)
        || call.arguments.stream().anyMatch(it -> isTooLarge(it.concrete))) {
      return false;
    } else if (site instanceof InvokeDynamicInsnNode) {
      return BuilderCalls.concatenate(call, (InvokeDynamicInsnNode) site);
    }
    return CharacterCalls.model(call)
        || NumberCalls.model(call)
        || Numerals.model(call)
        || ArrayCalls.model(call)
        || PatternCalls.model(call)
        || (!call.name.equals("<init>") && TextCalls.model(call))
        || BuilderCalls.model(call)
        || BigIntegerCalls.model(call)
        || BigDecimalCalls.model(call)
        || forwarded(call);
  }

  /** Null checks give back their argument, and some helpers only call a method of theirs. */
  private static boolean forwarded(Call call) {
    switch (call.owner + '.' + call.name) {
      case "java/util/Objects.requireNonNull":
        call.result = call.arguments.get(0);
        return true;
      case "java/util/Objects.equals":
      case "kotlin/jvm/internal/Intrinsics.areEqual":
        return asMethod(call, "equals");
      case "java/util/Objects.hashCode":
      case "testsmith/runtime/Identity.hashOf":
        return asMethod(call, "hashCode");
      default:
        // The checks and hooks that give nothing also change nothing.
        return call.descriptor.endsWith(")V")
            && call.owner.matches("testsmith/runtime/.*|kotlin/jvm/internal/Intrinsics");
    }
  }

  private static boolean asMethod(Call call, String name) {
    Call method =
        new Call(call.heap, call.path, "java/lang/Object", name, call.descriptor, call.arguments);
    method.result = call.result;
    return Value.isImmutable(call.concrete(0)) && apply(method, null);
  }
}
