package testsmith.symbolic;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;

/**
 * A method with hooks that let its run be repeated on terms. A hook follows each instruction that
 * computes or stores a value, and precedes each call, decision and return. Loads, constants and
 * moves on the stack need none, and are repeated when the next hook is reached.
 */
final class ShadowedMethod {
  private static final String SHADOW = "testsmith/runtime/Shadow";
  private static final String OBJECT = "java/lang/Object";
  private static final BasicInterpreter TYPES = new BasicInterpreter();

  /** One place where the code reports. */
  static final class Hook {
    /** The instructions that ran since the last hook. Null stands for catching an exception. */
    List<AbstractInsnNode> earlier;

    AbstractInsnNode node;
    boolean isBefore;

    /** Of the value that it reports, or null. */
    Type type;

    /** The first edge of a decision, or zero if it has none. */
    int edge;
  }

  final String name;
  final int locals;
  final int stack;

  /** The receiver, if any, comes first. */
  final List<Type> parameters = new ArrayList<>();

  final List<Hook> hooks = new ArrayList<>();

  private final InsnList code;
  private List<AbstractInsnNode> waiting = new ArrayList<>();

  /** {@code edges} has the first edge of each of the original method's decisions, in order. */
  ShadowedMethod(MethodNode method, int number, List<Integer> edges) throws AnalyzerException {
    name = method.name;
    locals = method.maxLocals;
    stack = method.maxStack + 1;
    code = method.instructions;
    if ((method.access & ACC_STATIC) == 0) {
      parameters.add(Type.getObjectType(OBJECT));
    }
    parameters.addAll(Arrays.asList(Type.getArgumentTypes(method.desc)));
    addHooks(method);
    // A decision that was added for mocks stands at the start, so the edges are given from the end.
    for (int at = hooks.size() - 1, left = edges.size(); at >= 0 && left > 0; at--) {
      if (isDecision(hooks.get(at).node)) {
        hooks.get(at).edge = edges.get(--left);
      }
    }
    code.insert(entry(method, number));
  }

  static boolean isDecision(AbstractInsnNode node) {
    return (node instanceof JumpInsnNode && node.getOpcode() != GOTO)
        || node instanceof TableSwitchInsnNode
        || node instanceof LookupSwitchInsnNode;
  }

  static boolean isCall(AbstractInsnNode node) {
    return node.getOpcode() >= INVOKEVIRTUAL && node.getOpcode() <= INVOKEDYNAMIC;
  }

  private void addHooks(MethodNode method) throws AnalyzerException {
    Set<Integer> handlers = new HashSet<>();
    method.tryCatchBlocks.forEach(block -> handlers.add(code.indexOf(block.handler)));
    AbstractInsnNode[] nodes = code.toArray();
    Deque<AbstractInsnNode> unconstructed = new ArrayDeque<>();
    for (int at = 0; at < nodes.length; at++) {
      AbstractInsnNode node = nodes[at];
      int opcode = node.getOpcode();
      if (node instanceof FrameNode) {
        addLocal((FrameNode) node);
      } else if (opcode < 0 || opcode == GOTO || opcode == ATHROW || isIdleHook(node)) {
        // What is still waiting ran on this way alone, and may not on another way to a label.
        boolean joins = opcode == GOTO || opcode == ATHROW || node instanceof LabelNode;
        if (joins && !waiting.isEmpty()) {
          code.insertBefore(node, hook(new InsnNode(NOP), false, null));
        }
        if (handlers.contains(at)) {
          waiting.add(null);
        }
      } else if (isDecision(node) || (opcode >= IRETURN && opcode <= RETURN)) {
        code.insertBefore(node, hook(node, true, null));
      } else if (isCall(node)) {
        code.insertBefore(node, hook(node, true, null));
        code.insert(node, afterCall(node, unconstructed));
      } else if (resultOf(node) != null || isStore(opcode)) {
        code.insert(node, hook(node, false, resultOf(node)));
      } else {
        if (opcode == NEW) {
          unconstructed.push(node);
        }
        waiting.add(node);
      }
    }
  }

  /** The hooks that count steps take and give nothing. */
  private static boolean isIdleHook(AbstractInsnNode node) {
    return node.getOpcode() == INVOKESTATIC
        && ((MethodInsnNode) node).owner.startsWith("testsmith/runtime/")
        && ((MethodInsnNode) node).desc.equals("()V");
  }

  private static boolean isStore(int opcode) {
    return (opcode >= ISTORE && opcode <= SASTORE)
        || opcode == IINC
        || opcode == PUTFIELD
        || opcode == PUTSTATIC;
  }

  /** The type of what an instruction gives, where only running it can tell the value. */
  private static Type resultOf(AbstractInsnNode node) throws AnalyzerException {
    int opcode = node.getOpcode();
    BasicValue value = null;
    if (opcode == LDC || opcode == GETSTATIC) {
      value = TYPES.newOperation(node);
    } else if ((opcode >= INEG && opcode <= DNEG)
        || (opcode >= I2L && opcode <= I2S)
        || (opcode >= NEWARRAY && opcode <= ARRAYLENGTH)
        || opcode == GETFIELD
        || opcode == INSTANCEOF) {
      value = TYPES.unaryOperation(node, null);
    } else if ((opcode >= IALOAD && opcode <= SALOAD)
        || (opcode >= IADD && opcode <= DCMPG && opcode != IINC)) {
      value = TYPES.binaryOperation(node, null, null);
    } else if (isCall(node) || opcode == MULTIANEWARRAY) {
      value = TYPES.naryOperation(node, null);
    }
    return value == null ? null : value.getType();
  }

  /** An object can be reported only once its constructor has returned. */
  private InsnList afterCall(AbstractInsnNode call, Deque<AbstractInsnNode> unconstructed)
      throws AnalyzerException {
    if (call.getOpcode() != INVOKESPECIAL || !((MethodInsnNode) call).name.equals("<init>")) {
      return hook(call, false, resultOf(call));
    }
    AbstractInsnNode made = unconstructed.poll();
    if (made != null && made.getNext().getOpcode() != DUP) {
      return hook(call, false, null);
    }
    InsnList hook = hook(call, false, Type.getObjectType(OBJECT));
    if (made == null) {
      hook.set(hook.getFirst(), new VarInsnNode(ALOAD, 0));
    }
    return hook;
  }

  private InsnList hook(AbstractInsnNode node, boolean isBefore, Type type) {
    Hook hook = new Hook();
    hook.earlier = waiting;
    hook.node = node;
    hook.isBefore = isBefore;
    hook.type = type;
    waiting = new ArrayList<>(0);
    InsnList call = new InsnList();
    if (type != null) {
      call.add(new InsnNode(type.getSize() == 2 ? DUP2 : DUP));
    }
    call.add(new VarInsnNode(ALOAD, locals));
    call.add(new IntInsnNode(SIPUSH, hooks.size()));
    String descriptor = "(" + (type == null ? "" : type.getDescriptor()) + "L" + OBJECT + ";I)V";
    call.add(new MethodInsnNode(INVOKESTATIC, SHADOW, "step", descriptor, false));
    hooks.add(hook);
    return call;
  }

  private InsnList entry(MethodNode method, int number) {
    MethodNode entry = new MethodNode();
    GeneratorAdapter out = new GeneratorAdapter(entry, method.access, method.name, method.desc);
    out.push(number);
    out.push(parameters.size());
    out.newArray(Type.getObjectType(OBJECT));
    boolean isConstructor = name.equals("<init>");
    for (int i = isConstructor ? 1 : 0, slot = i; i < parameters.size(); i++) {
      Type type = parameters.get(i);
      out.dup();
      out.push(i);
      entry.visitVarInsn(type.getOpcode(ILOAD), slot);
      out.valueOf(type.getSort() < Type.INT ? Type.INT_TYPE : type);
      entry.visitInsn(AASTORE);
      slot += type.getSize();
    }
    entry.visitMethodInsn(
        INVOKESTATIC, SHADOW, "enter", "(I[L" + OBJECT + ";)L" + OBJECT + ";", false);
    entry.visitVarInsn(ASTORE, locals);
    return entry.instructions;
  }

  private void addLocal(FrameNode frame) {
    int slots = 0;
    for (Object local : frame.local) {
      slots += LONG.equals(local) || DOUBLE.equals(local) ? 2 : 1;
    }
    frame.local = new ArrayList<>(frame.local);
    for (; slots < locals; slots++) {
      frame.local.add(TOP);
    }
    frame.local.add(OBJECT);
  }
}
