package testsmith.symbolic;

import static org.objectweb.asm.Opcodes.*;

import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.analysis.Interpreter;

/**
 * What each instruction does to terms. ASM's frames move the values, and the real code has already
 * computed each result, so only the terms are left to build.
 */
final class Instructions extends Interpreter<Value> {
  /** A deeper term is the work of a long loop, which no solver would undo. */
  private static final int MAX_DEPTH = 1500;

  /** A table of more elements is read at the present index only. */
  private static final int MAX_TABLE = 256;

  private static final String[] ARITHMETIC = {"add", "sub", "mul", "div", "rem"};
  private static final String[] SHIFTS = {"shl", "shr", "ushr"};

  /** What the instruction really gave, with no term yet. Null if its hook did not say. */
  Value result;

  private final Path path;
  private final Heap heap;
  private final Inputs inputs;

  Instructions(Path path, Heap heap, Inputs inputs) {
    super(ASM9);
    this.path = path;
    this.heap = heap;
    this.inputs = inputs;
  }

  @Override
  public Value newValue(Type type) {
    return new Value(null, 1);
  }

  @Override
  public Value newOperation(AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (opcode == GETSTATIC) {
      return heap.load(heap.statics, key(node), result);
    } else if (opcode == LDC) {
      return result;
    } else if (node instanceof IntInsnNode) {
      return new Value(((IntInsnNode) node).operand, 1);
    } else if (opcode >= ICONST_M1 && opcode <= ICONST_5) {
      return new Value(opcode - ICONST_0, 1);
    } else if (opcode == LCONST_0 || opcode == LCONST_1) {
      return new Value((long) opcode - LCONST_0, 2);
    } else if (opcode >= FCONST_0 && opcode <= FCONST_2) {
      return new Value((float) (opcode - FCONST_0), 1);
    } else if (opcode == DCONST_0 || opcode == DCONST_1) {
      return new Value((double) (opcode - DCONST_0), 2);
    }
    return new Value(null, 1);
  }

  @Override
  public Value copyOperation(AbstractInsnNode node, Value value) {
    return value;
  }

  @Override
  public Value unaryOperation(AbstractInsnNode node, Value value) {
    int opcode = node.getOpcode();
    switch (opcode) {
      case IINC:
        int step = ((IincInsnNode) node).incr;
        result = new Value(value.intValue() + step, 1);
        return value.term == null ? result : computed(value.term.plus(step));
      case CHECKCAST:
        return value;
      case PUTSTATIC:
        heap.store(heap.statics, key(node), value);
        return null;
      case GETFIELD:
        return read(value, key(node), ((FieldInsnNode) node).desc.length() > 1);
      case ARRAYLENGTH:
        result.term = heap.lengthOf(value).isConstant() ? null : heap.lengthOf(value);
        return result;
      case NEWARRAY:
      case ANEWARRAY:
        path.require(value.term().isNegative().not());
        result.length = value.term;
        heap.keep(result);
        return result;
      default:
        boolean isArithmetic = opcode >= INEG && opcode <= I2S;
        return isArithmetic && value.term != null ? computed(unary(opcode, value.term)) : result;
    }
  }

  private Term unary(int opcode, Term operand) {
    switch (opcode) {
      case I2B:
        return operand.signedLow(8);
      case I2S:
        return operand.signedLow(16);
      case I2C:
        return operand.low(16);
      default:
        return opcode <= DNEG ? operand.negated() : operand.to(Sort.of(result.concrete));
    }
  }

  @Override
  public Value binaryOperation(AbstractInsnNode node, Value left, Value right) {
    int opcode = node.getOpcode();
    if (opcode == PUTFIELD) {
      heap.store(left, key(node), right);
      return null;
    } else if (opcode >= IALOAD && opcode <= SALOAD) {
      return element(left, right, opcode == AALOAD);
    } else if (opcode > DCMPG || (left.term == null && right.term == null)) {
      return result;
    }
    return computed(binary(opcode, left.term(), right.term()));
  }

  private Term binary(int opcode, Term left, Term right) {
    if (opcode <= DREM) {
      if (opcode >= IDIV && !left.sort.isFloat()) {
        path.require(right.is(0).not());
      }
      return Term.apply(ARITHMETIC[(opcode - IADD) / 4], left.sort, left, right);
    } else if (opcode <= LUSHR) {
      return left.shift(SHIFTS[(opcode - ISHL) / 2], right);
    } else if (opcode <= LXOR) {
      return Term.apply(
          opcode <= LAND ? "and" : opcode <= LOR ? "or" : "xor", left.sort, left, right);
    } else if (opcode == FCMPL || opcode == DCMPL) {
      // NaN is neither less nor equal, so it gets the last choice.
      return right.less(left).choose(Term.ONE, left.is(right).choose(Term.ZERO, Term.of(-1)));
    }
    return left.order(right);
  }

  private Value computed(Term term) {
    boolean isFollowed = term.hasInputs && term.depth <= MAX_DEPTH;
    result.term = isFollowed ? term : Term.observed(result.concrete);
    return result;
  }

  private Value read(Value reference, Object key, boolean isReference) {
    Value owner = heap.current(reference);
    if (owner.parts == null || !owner.parts.containsKey(key)) {
      Value found = isReference ? heap.find(result.concrete) : result;
      if (found.isDependent() || (owner.isFilled && !isReference && inputs.recognise(result))) {
        return found;
      }
    }
    return heap.load(owner, key, result);
  }

  private Value element(Value array, Value index, boolean isReference) {
    requireWithin(array, index);
    Sequence table = index.term().hasInputs ? heap.elementsOf(array) : null;
    if (table != null && table.size <= MAX_TABLE) {
      return computed(table.at(index.term));
    }
    path.assume(index.term().is(index.intValue()));
    Value element = read(array, index.intValue(), isReference);
    if (index.term == null || element.getSize() != result.getSize() || isReference) {
      return index.term == null || element.isDependent() ? element : element.tainted();
    }
    return computed(element.term().approximate());
  }

  private void requireWithin(Value array, Value index) {
    path.require(index.term().isNegative().not().and(index.term().less(heap.lengthOf(array))));
  }

  @Override
  public Value ternaryOperation(AbstractInsnNode node, Value array, Value index, Value value) {
    requireWithin(array, index);
    path.assume(index.term().is(index.intValue()));
    Value owner = heap.current(array);
    heap.store(owner, index.intValue(), value);
    if (index.term != null) {
      heap.keep(owner.tainted());
    }
    // The JDK may read the array, and give the element back.
    if (node.getOpcode() == AASTORE) {
      heap.keep(value);
    }
    return null;
  }

  /** The result of a call is worked out before the frame is told of it. */
  @Override
  public Value naryOperation(AbstractInsnNode node, List<? extends Value> values) {
    return result;
  }

  @Override
  public void returnOperation(AbstractInsnNode node, Value value, Value expected) {}

  @Override
  public Value merge(Value one, Value other) {
    throw new UnsupportedOperationException("one run takes one path");
  }

  /** An inherited field is named by several classes, so the class of an object's does not count. */
  private static String key(AbstractInsnNode node) {
    FieldInsnNode field = (FieldInsnNode) node;
    return node.getOpcode() <= PUTSTATIC ? field.owner + '.' + field.name : field.name;
  }
}
