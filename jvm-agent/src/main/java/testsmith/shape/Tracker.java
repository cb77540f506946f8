package testsmith.shape;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.analysis.Interpreter;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Follows origins through the instructions of one call of a method. */
final class Tracker extends Interpreter<Origin> {
  /** It knows how many slots the result of each instruction takes. */
  private static final SourceInterpreter SIZES = new SourceInterpreter();

  private static final SourceValue ANY = new SourceValue(1);

  private final Shapes shapes;
  private final List<Origin> arguments;
  private int parameter;

  /** What the method may return. */
  Origin result = Origin.UNKNOWN;

  Tracker(Shapes shapes, List<Origin> arguments) {
    super(Opcodes.ASM9);
    this.shapes = shapes;
    this.arguments = arguments;
  }

  @Override
  public Origin newValue(Type type) {
    return type == null ? Origin.UNKNOWN : Origin.unknown(type);
  }

  @Override
  public Origin newParameterValue(boolean isInstanceMethod, int local, Type type) {
    return sized(parameter < arguments.size() ? arguments.get(parameter++) : Origin.UNKNOWN, type);
  }

  @Override
  public Origin newOperation(AbstractInsnNode node) {
    if (node instanceof FieldInsnNode) {
      return read((FieldInsnNode) node);
    } else if (node instanceof TypeInsnNode) {
      return shapes.created((TypeInsnNode) node);
    }
    Object constant = node instanceof LdcInsnNode ? ((LdcInsnNode) node).cst : null;
    return constant instanceof String || constant instanceof Type
        ? Origin.constant(constant)
        : unknown(SIZES.newOperation(node));
  }

  @Override
  public Origin copyOperation(AbstractInsnNode node, Origin value) {
    return value;
  }

  @Override
  public Origin unaryOperation(AbstractInsnNode node, Origin value) {
    switch (node.getOpcode()) {
      case Opcodes.CHECKCAST:
      case Opcodes.INSTANCEOF:
        Origin cast = shapes.cast(value, Type.getObjectType(((TypeInsnNode) node).desc));
        return node.getOpcode() == Opcodes.CHECKCAST ? cast : Origin.UNKNOWN;
      case Opcodes.GETFIELD:
        return read((FieldInsnNode) node);
      case Opcodes.PUTSTATIC:
        shapes.write((FieldInsnNode) node, value);
        return null;
      case Opcodes.ANEWARRAY:
        return shapes.array(node);
      default:
        return unknown(SIZES.unaryOperation(node, ANY));
    }
  }

  @Override
  public Origin binaryOperation(AbstractInsnNode node, Origin first, Origin second) {
    if (node.getOpcode() == Opcodes.PUTFIELD) {
      shapes.write((FieldInsnNode) node, second);
    }
    return node.getOpcode() == Opcodes.AALOAD
        ? shapes.elementsOf(first)
        : unknown(SIZES.binaryOperation(node, ANY, ANY));
  }

  @Override
  public Origin ternaryOperation(AbstractInsnNode node, Origin array, Origin index, Origin value) {
    shapes.store(array, value);
    return null;
  }

  @Override
  public Origin naryOperation(AbstractInsnNode node, List<? extends Origin> values) {
    List<Origin> given = new ArrayList<>(values);
    if (node instanceof MethodInsnNode) {
      MethodInsnNode call = (MethodInsnNode) node;
      return sized(shapes.call(call, given), Type.getReturnType(call.desc));
    } else if (node instanceof InvokeDynamicInsnNode) {
      InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) node;
      // A lambda is its method together with what it has captured.
      return site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
          ? Origin.constant(Arrays.asList((Handle) site.bsmArgs[1], given))
          : Origin.unknown(Type.getReturnType(site.desc));
    }
    return Origin.UNKNOWN;
  }

  @Override
  public void returnOperation(AbstractInsnNode node, Origin value, Origin expected) {
    result = result.or(value);
  }

  @Override
  public Origin merge(Origin first, Origin second) {
    return first.or(second);
  }

  private Origin read(FieldInsnNode field) {
    return sized(shapes.read(field), Type.getType(field.desc));
  }

  /** Nothing is read from a primitive, so only a reference keeps its origin. */
  private static Origin sized(Origin origin, Type type) {
    return type.getSort() >= Type.ARRAY ? origin : Origin.unknown(type);
  }

  private static Origin unknown(SourceValue sized) {
    return Origin.unknown(sized.size == 2 ? Type.LONG_TYPE : Type.INT_TYPE);
  }
}
