package testsmith.instrument;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.Interpreter;
import org.objectweb.asm.tree.analysis.SourceValue;
import org.objectweb.asm.tree.analysis.Value;
import testsmith.describe.Sources;

/** Which variables of the source an instruction could read, and where its operands come from. */
final class Variables {
  private final MethodNode method;
  private final Flow flow;

  /** By instruction. Null where no code leads, and as a whole if the method is malformed. */
  private final Frame<BasicValue>[] types;

  private final Frame<SourceValue>[] sources;

  Variables(String owner, MethodNode method, Flow flow) {
    this.method = method;
    this.flow = flow;
    types = analyse(owner, new BasicInterpreter());
    sources = analyse(owner, new Sources());
  }

  /** Those that are in scope and have a value. A class without debug information has none. */
  List<LocalVariableNode> at(AbstractInsnNode node) {
    List<LocalVariableNode> found = new ArrayList<>();
    int index = flow.index(node);
    if (types == null || types[index] == null || method.localVariables == null) {
      return found;
    }
    BasicInterpreter kinds = new BasicInterpreter();
    for (LocalVariableNode variable : method.localVariables) {
      if (flow.index(variable.start) < index
          && index < flow.index(variable.end)
          && !variable.name.equals("this")
          && !variable.name.contains("$")
          && types[index]
              .getLocal(variable.index)
              .equals(kinds.newValue(Type.getType(variable.desc)))) {
        found.add(variable);
      }
    }
    return found;
  }

  /** The variable that an instruction reads or overwrites. Null if it gives one its first value. */
  LocalVariableNode named(VarInsnNode node) {
    return at(node).stream().filter(it -> it.index == node.var).findFirst().orElse(null);
  }

  /** Whether an operator's result is stored where its left operand was read. */
  boolean isCompoundAssignment(AbstractInsnNode operator) {
    AbstractInsnNode read = source(operator, 1);
    AbstractInsnNode store = operator.getNext();
    if (read instanceof VarInsnNode && store instanceof VarInsnNode) {
      return store.getOpcode() >= Opcodes.ISTORE
          && ((VarInsnNode) read).var == ((VarInsnNode) store).var;
    } else if (read instanceof FieldInsnNode && store.getOpcode() == Opcodes.PUTFIELD) {
      return ((FieldInsnNode) read).name.equals(((FieldInsnNode) store).name);
    }
    return read != null
        && read.getOpcode() >= Opcodes.IALOAD
        && read.getOpcode() <= Opcodes.SALOAD
        && read.getPrevious().getOpcode() == Opcodes.DUP2;
  }

  /** Whether a store is part of an array's initialiser, as for a variable number of arguments. */
  boolean fillsNewArray(AbstractInsnNode store) {
    AbstractInsnNode array = source(store, 2);
    return array != null && array.getOpcode() == Opcodes.DUP;
  }

  /** The one instruction that pushed an operand, counted from the top of the stack, or null. */
  private AbstractInsnNode source(AbstractInsnNode node, int depth) {
    Frame<SourceValue> frame = sources == null ? null : sources[flow.index(node)];
    if (frame == null) {
      return null;
    }
    Set<AbstractInsnNode> pushers = frame.getStack(frame.getStackSize() - 1 - depth).insns;
    return pushers.size() == 1 ? pushers.iterator().next() : null;
  }

  private <V extends Value> Frame<V>[] analyse(String owner, Interpreter<V> interpreter) {
    try {
      return new Analyzer<>(interpreter).analyze(owner, method);
    } catch (AnalyzerException malformed) {
      return null;
    }
  }
}
