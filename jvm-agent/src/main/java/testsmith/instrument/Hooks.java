package testsmith.instrument;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Code to insert around a method's jumps, comparisons and calls. It is planned on the original
 * method and inserted after JaCoCo's probes, because an added call would move those probes. JaCoCo
 * keeps these anchors in their order, so a hook finds its place by counting them.
 */
final class Hooks {
  static final String RUNTIME = "testsmith/runtime/";

  /** The first edge of each jump and switch, in their order. */
  final List<Integer> decisionEdges = new ArrayList<>();

  private final List<Insertion> insertions = new ArrayList<>();
  private final int[] ordinals;
  private final Flow flow;

  /** Where inserted code goes, relative to its anchor. */
  enum Place {
    BEFORE,
    INSTEAD,
    AFTER
  }

  private static final class Insertion {
    private int anchor;
    private Place place;
    private AbstractInsnNode[] code;
  }

  Hooks(Flow flow) {
    this.flow = flow;
    ordinals = new int[flow.size()];
    int count = 0;
    for (AbstractInsnNode node : flow.instructions) {
      if (isAnchor(node)) {
        ordinals[flow.index(node)] = count++;
      }
    }
  }

  void add(Place place, AbstractInsnNode anchor, AbstractInsnNode... code) {
    Insertion insertion = new Insertion();
    insertion.anchor = ordinals[flow.index(anchor)];
    insertion.place = place;
    insertion.code = code;
    insertions.add(insertion);
  }

  void insertInto(InsnList code) {
    List<AbstractInsnNode> anchors = new ArrayList<>();
    for (AbstractInsnNode node : code) {
      if (isAnchor(node)) {
        anchors.add(node);
      }
    }
    for (Insertion insertion : insertions) {
      AbstractInsnNode anchor = anchors.get(insertion.anchor);
      InsnList copy = new InsnList();
      for (AbstractInsnNode node : insertion.code) {
        copy.add(node.clone(null));
      }
      if (insertion.place == Place.AFTER) {
        code.insert(anchor, copy);
      } else {
        code.insertBefore(anchor, copy);
      }
      if (insertion.place == Place.INSTEAD) {
        code.remove(anchor);
      }
    }
  }

  static boolean isComparison(AbstractInsnNode node) {
    return node != null && node.getOpcode() >= Opcodes.LCMP && node.getOpcode() <= Opcodes.DCMPG;
  }

  static AbstractInsnNode op(int opcode) {
    return new InsnNode(opcode);
  }

  static AbstractInsnNode push(int value) {
    return value == (short) value ? new IntInsnNode(Opcodes.SIPUSH, value) : new LdcInsnNode(value);
  }

  static AbstractInsnNode call(String owner, String name, String descriptor) {
    return new MethodInsnNode(Opcodes.INVOKESTATIC, RUNTIME + owner, name, descriptor, false);
  }

  private static boolean isAnchor(AbstractInsnNode node) {
    if (node instanceof MethodInsnNode) {
      return !((MethodInsnNode) node).owner.startsWith(RUNTIME);
    }
    return Flow.isCondition(node) || Flow.isSwitch(node) || isComparison(node);
  }

  /** Takes the arguments of a call off the stack, just before it. */
  static void dropArguments(InsnList code, MethodInsnNode call) {
    Type[] arguments = Type.getArgumentTypes(call.desc);
    for (int i = arguments.length - 1; i >= 0; i--) {
      code.insertBefore(call, op(arguments[i].getSize() == 2 ? Opcodes.POP2 : Opcodes.POP));
    }
  }
}
