package testsmith.symbolic;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.analysis.Frame;
import testsmith.runtime.Mock;

/**
 * Carries terms into a call and out of it. Code that is not shadowed may lie between a caller and
 * the next shadowed method, so that method takes the arguments only if they are its own.
 */
final class Calls {
  private final Path path;
  private final Heap heap;
  private final Inputs inputs;

  /** The latest call that has begun. */
  private Call latest;

  Calls(Path path, Heap heap, Inputs inputs) {
    this.path = path;
    this.heap = heap;
    this.inputs = inputs;
  }

  /** A statement's call has no name, since a statement may make any calls. */
  Call begin(List<Value> arguments) {
    latest = new Call(heap, path, "", "", "", arguments);
    return latest;
  }

  Call begin(AbstractInsnNode node, Frame<Value> frame) {
    MethodInsnNode method = node instanceof MethodInsnNode ? (MethodInsnNode) node : null;
    String descriptor = method == null ? ((InvokeDynamicInsnNode) node).desc : method.desc;
    boolean hasReceiver = method != null && node.getOpcode() != Opcodes.INVOKESTATIC;
    List<Value> arguments = new ArrayList<>();
    for (int i = Type.getArgumentCount(descriptor) + (hasReceiver ? 1 : 0); i > 0; i--) {
      arguments.add(heap.current(frame.getStack(frame.getStackSize() - i)));
    }
    String owner = method == null ? "" : method.owner;
    latest =
        new Call(
            heap, path, owner, method == null ? "<dynamic>" : method.name, descriptor, arguments);
    return latest;
  }

  /** Sets a method's parameters. Gives the call that they came from, or null if none is known. */
  Call enter(ShadowedMethod method, Object[] concrete, Frame<Value> frame) {
    List<Value> given = latest == null || latest.isEntered ? null : given(method, concrete);
    Call call = given == null ? null : latest;
    for (int i = 0, slot = 0; i < concrete.length; i++) {
      Type type = method.parameters.get(i);
      Value from = given == null ? null : given.get(i);
      Value value = new Value(concrete[i], type.getSize());
      if (type.getSort() >= Type.ARRAY) {
        value = from == null ? heap.find(concrete[i]) : asReference(from, concrete[i]);
      } else if (from != null) {
        value.like(from);
      } else if (!inputs.recognise(value)) {
        value.tainted();
      }
      frame.setLocal(slot, value);
      slot += type.getSize();
    }
    if (call != null) {
      call.isEntered = true;
    }
    return call;
  }

  /** A lambda's glue boxes what it passes on. */
  private static Value asReference(Value value, Object object) {
    return Sort.of(object) == null ? value : new Value(object, 1).like(value);
  }

  /** The latest call's value for each parameter, or null if it was not a call of this method. */
  private List<Value> given(ShadowedMethod method, Object[] concrete) {
    List<Value> given = new ArrayList<>(latest.arguments);
    boolean isLambda =
        isGenerated(latest.concrete(0), "$$Lambda")
            && !latest.name.isEmpty()
            && !latest.name.equals(method.name);
    if (isLambda) {
      Value lambda = given.remove(0);
      for (int i = concrete.length - given.size() - 1; i >= 0; i--) {
        given.add(0, heap.load(lambda, i, new Value(concrete[i], 1)));
      }
    } else if (latest.name.isEmpty() && method.name.equals("<init>")) {
      given.add(0, new Value(null, 1));
    } else if (!latest.name.isEmpty() && !latest.name.equals(method.name)) {
      return null;
    }
    for (int i = 0; i < concrete.length && given.size() == concrete.length; i++) {
      if (!given.get(i).holds(concrete[i])) {
        return null;
      }
    }
    return given.size() == concrete.length ? given : null;
  }

  private static boolean isGenerated(Object object, String mark) {
    return object != null && object.getClass().getName().contains(mark);
  }

  /** What a call gave its caller. {@code result} is the real value, with no term yet. */
  Value end(Call call, AbstractInsnNode site, Value result, boolean isReference) {
    latest = null;
    call.result = result;
    if (call.name.equals("<init>")) {
      call.result = call.arguments.get(0);
      call.result.concrete = result.concrete == null ? call.result.concrete : result.concrete;
    }
    if (call.isEntered) {
      if (call.returned == null || !call.returned.holds(result.concrete)) {
        return result;
      }
      return Sort.of(result.concrete) == null ? call.returned : result.like(call.returned);
    }
    boolean isDependent = call.arguments.stream().anyMatch(Value::isDependent);
    if (isDependent && site != null && Models.apply(call, site)) {
      return call.result;
    }
    return unmodelled(call, site, isDependent, isReference);
  }

  /**
   * Whatever a method that is not followed gives or changes may depend on all that it was given.
   */
  private Value unmodelled(
      Call call, AbstractInsnNode site, boolean isDependent, boolean isReference) {
    Value result =
        isReference && !call.name.equals("<init>") ? heap.find(call.result.concrete) : call.result;
    boolean isStandIn =
        call.concrete(0) instanceof Mock.Instance || isGenerated(call.concrete(0), "$Testsmith");
    if (isStandIn && !isReference && !inputs.recognise(result)) {
      result.tainted();
    }
    if (!isDependent || isStandIn) {
      return result;
    }
    boolean isLambda =
        site instanceof InvokeDynamicInsnNode && isGenerated(result.concrete, "$$Lambda");
    for (int i = 0; i < call.count(); i++) {
      Value argument = call.arguments.get(i);
      if (isLambda) {
        heap.store(result, i, argument);
      } else if (Value.isImmutable(argument.concrete)) {
        keepIfReference(call, i);
      } else if (mayChange(argument.concrete, i, site)) {
        heap.keep(argument.tainted());
      }
    }
    if (!result.isDependent()
        && !Models.isTooLarge(result.concrete)
        && !(result.concrete instanceof Enum)) {
      result.tainted();
      if (!Value.isImmutable(result.concrete)) {
        heap.keep(result);
      }
    }
    return result;
  }

  /** The receiver may change, and so may an array, such as a buffer to read into. */
  private static boolean mayChange(Object argument, int index, AbstractInsnNode site) {
    boolean isReceiver =
        index == 0 && site instanceof MethodInsnNode && site.getOpcode() != Opcodes.INVOKESTATIC;
    return argument != null && site != null && (isReceiver || argument.getClass().isArray());
  }

  /** A collection may give an object back. A primitive's box is ours, and nobody else has it. */
  private void keepIfReference(Call call, int index) {
    Type[] types = call.descriptor.isEmpty() ? new Type[0] : Type.getArgumentTypes(call.descriptor);
    int at = index - (call.count() - types.length);
    if (at >= 0 && types[at].getSort() == Type.OBJECT) {
      heap.keep(call.arguments.get(index));
    }
  }
}
