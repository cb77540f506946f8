package testsmith.symbolic;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import testsmith.runtime.Guard;
import testsmith.runtime.Shadow;

/**
 * Records the path condition of one test, by repeating on terms what its shadowed code does. It
 * never changes what the test does: if it cannot go on, the path only ends early.
 */
public final class Recorder implements Shadow.Listener {
  private static final int MAX_HOOKS = 100_000;

  /** What a statement does with its inputs. */
  public enum Role {
    /** It passes them to a method or a field. */
    CALL,
    /** The same, where the method is the JDK's or a recipe. */
    PLATFORM,
    /** They are the elements of an array. */
    ARRAY,
    /** It hands them over by reflection, or as the answers of a stand-in. */
    SUPPLY
  }

  /** One call of a shadowed method. */
  private static final class Activation {
    Recorder recorder;
    ShadowedMethod method;
    Frame<Value> frame;

    /** The call that led here, if it is known, and the one that is being made from here. */
    Call caller;

    Call callee;
  }

  private final Shadowing shadowing;
  private final Path path = new Path();
  private final Heap heap = new Heap(path);
  private final Inputs inputs = new Inputs(path, heap);
  private final Calls calls = new Calls(path, heap, inputs);
  private final Instructions instructions = new Instructions(path, heap, inputs);
  private Call statement;
  private int hooks;

  /** Starts to record. */
  public Recorder(Shadowing shadowing) {
    this.shadowing = shadowing;
    Shadow.use(this);
  }

  /** Stops, and gives the path in the form that the controller's {@code runner/path.rs} reads. */
  public String finish() {
    Shadow.use(null);
    return path.toJson();
  }

  /** Gives the object that the test is to use in place of the literal. */
  public Object literal(int index, Object literal) {
    Guard.pause();
    try {
      return inputs.literal(index, literal);
    } finally {
      Guard.resume();
    }
  }

  /** {@code field} is null unless the statement assigns one. */
  public void beginStatement(Object[] arguments, Role role, String field) {
    Guard.pause();
    try {
      List<Value> values = new ArrayList<>();
      for (Object argument : arguments) {
        values.add(heap.find(argument));
      }
      statement = calls.begin(values);
      statement.isEntered = role == Role.SUPPLY;
      if (role == Role.SUPPLY) {
        inputs.supply(values);
      } else if (field != null) {
        heap.store(values.get(0), field, values.get(1));
      }
    } finally {
      Guard.resume();
    }
  }

  /** Gives the object that the test is to use in place of the result. */
  public Object endStatement(int index, Object result, Role role) {
    Guard.pause();
    try {
      boolean isBig = Sort.of(result) == Sort.WHOLE || Sort.of(result) == Sort.REAL;
      if (role == Role.ARRAY) {
        inputs.array(index, result, statement.arguments);
      } else if (role == Role.PLATFORM && isBig && !Models.isTooLarge(result)) {
        return inputs.bigNumber(index, result);
      } else if (role == Role.SUPPLY && result != null) {
        Value filled = heap.find(result).tainted();
        filled.isFilled = true;
        heap.keep(filled);
      } else {
        heap.keep(calls.end(statement, null, new Value(result, 1), true));
      }
      return result;
    } finally {
      Guard.resume();
    }
  }

  @Override
  public Object enter(int number, Object[] arguments) {
    Activation activation = new Activation();
    activation.recorder = this;
    activation.method = shadowing.methods.get(number);
    activation.frame = new Frame<>(activation.method.locals, activation.method.stack);
    activation.caller = calls.enter(activation.method, arguments, activation.frame);
    return activation;
  }

  @Override
  public void step(Object running, int number, Object value) {
    Activation activation = (Activation) running;
    if (++hooks > MAX_HOOKS || path.isFull() || !equals(activation.recorder)) {
      stop();
      return;
    }
    try {
      repeat(activation, activation.method.hooks.get(number), value);
    } catch (AnalyzerException | RuntimeException | StackOverflowError unforeseen) {
      stop();
    }
  }

  private void stop() {
    path.isCut = true;
    Shadow.use(null);
  }

  private void repeat(Activation activation, ShadowedMethod.Hook hook, Object value)
      throws AnalyzerException {
    Frame<Value> frame = activation.frame;
    for (AbstractInsnNode earlier : hook.earlier) {
      if (earlier == null) {
        frame.clearStack();
        frame.push(new Value(new Object(), 1));
      } else {
        frame.execute(earlier, instructions);
      }
    }
    AbstractInsnNode node = hook.node;
    instructions.result = new Value(value, hook.type == null ? 1 : hook.type.getSize());
    if (ShadowedMethod.isCall(node)) {
      if (hook.isBefore) {
        activation.callee = calls.begin(node, frame);
        return;
      }
      boolean isReference = hook.type != null && hook.type.getSort() == Type.OBJECT;
      instructions.result = calls.end(activation.callee, node, instructions.result, isReference);
    } else if (ShadowedMethod.isDecision(node)) {
      Branches.record(node, hook.edge, frame, path);
    } else if (hook.isBefore) {
      Value returned = node.getOpcode() == Opcodes.RETURN ? null : frame.pop();
      if (activation.caller != null) {
        activation.caller.returned = returned;
      } else if (node.getOpcode() == Opcodes.ARETURN) {
        heap.keep(returned);
      }
      return;
    }
    frame.execute(node, instructions);
  }
}
