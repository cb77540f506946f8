package testsmith.instrument;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/**
 * A method's control flow, exceptions aside. An instruction's exits are numbered as JaCoCo numbers
 * branches: 0 falls through or is a switch's default, and the others jump.
 */
final class Flow {
  /** One way out of an instruction. */
  static final class Exit {
    final AbstractInsnNode from;
    final int branch;

    /** Null if the method ends here. */
    final AbstractInsnNode to;

    final LabelNode label;

    private Exit(AbstractInsnNode from, int branch, AbstractInsnNode target) {
      this.from = from;
      this.branch = branch;
      this.to = real(target);
      this.label = target instanceof LabelNode ? (LabelNode) target : null;
    }
  }

  final List<AbstractInsnNode> instructions = new ArrayList<>();
  private final InsnList code;
  private final List<List<Exit>> exits = new ArrayList<>();
  private final int[] lines;

  Flow(InsnList code) {
    this.code = code;
    lines = new int[code.size()];
    int line = 0;
    for (AbstractInsnNode node : code) {
      if (node instanceof LineNumberNode) {
        line = ((LineNumberNode) node).line;
      } else if (node.getOpcode() >= 0) {
        instructions.add(node);
      }
      lines[exits.size()] = line;
      exits.add(node.getOpcode() >= 0 ? findExits(node) : null);
    }
  }

  int index(AbstractInsnNode node) {
    return code.indexOf(node);
  }

  int size() {
    return lines.length;
  }

  /** Zero if the class has no line numbers. */
  int line(AbstractInsnNode node) {
    return lines[index(node)];
  }

  List<Exit> exits(AbstractInsnNode node) {
    return exits.get(index(node));
  }

  /** For each instruction, by index, the exits of decisions that it is control dependent on. */
  List<List<Exit>> controllers() {
    int[] blockOf = new int[size()];
    List<AbstractInsnNode> ends = splitIntoBlocks(blockOf);
    BitSet[] after = postDominators(ends, blockOf);
    List<List<Exit>> byBlock = new ArrayList<>();
    for (int block = 0; block < ends.size(); block++) {
      byBlock.add(new ArrayList<>());
    }
    for (int block = 0; block < ends.size(); block++) {
      List<Exit> ways = exits(ends.get(block));
      for (int way = 0; ways.size() > 1 && way < ways.size(); way++) {
        BitSet controlled = (BitSet) after[blockOf[index(ways.get(way).to)]].clone();
        controlled.andNot(after[block]);
        for (int b = controlled.nextSetBit(0); b >= 0; b = controlled.nextSetBit(b + 1)) {
          byBlock.get(b).add(ways.get(way));
        }
      }
    }
    List<List<Exit>> byInstruction = new ArrayList<>();
    for (int block : blockOf) {
      byInstruction.add(byBlock.get(block));
    }
    return byInstruction;
  }

  private List<AbstractInsnNode> splitIntoBlocks(int[] blockOf) {
    BitSet starts = new BitSet();
    for (AbstractInsnNode node : instructions) {
      for (Exit exit : exits(node)) {
        if (exit.to != null && (exit.branch > 0 || exits(node).size() > 1)) {
          starts.set(index(exit.to));
        }
      }
    }
    List<AbstractInsnNode> ends = new ArrayList<>();
    for (AbstractInsnNode node : instructions) {
      blockOf[index(node)] = ends.size();
      AbstractInsnNode next = real(node.getNext());
      List<Exit> ways = exits(node);
      if (next == null
          || starts.get(index(next))
          || ways.size() > 1
          || !next.equals(ways.get(0).to)) {
        ends.add(node);
      }
    }
    return ends;
  }

  private BitSet[] postDominators(List<AbstractInsnNode> ends, int[] blockOf) {
    BitSet[] after = new BitSet[ends.size()];
    for (boolean changed = true; changed; ) {
      changed = false;
      for (int block = ends.size() - 1; block >= 0; block--) {
        BitSet common = null;
        for (Exit exit : exits(ends.get(block))) {
          BitSet next = exit.to == null ? new BitSet() : after[blockOf[index(exit.to)]];
          if (next != null && common == null) {
            common = (BitSet) next.clone();
          } else if (next != null) {
            common.and(next);
          }
        }
        if (common != null) {
          common.set(block);
          changed |= !common.equals(after[block]);
          after[block] = common;
        }
      }
    }
    for (int block = 0; block < after.length; block++) {
      // A block of an endless loop reaches no exit, and so nothing else post-dominates it.
      if (after[block] == null) {
        after[block] = new BitSet();
        after[block].set(block);
      }
    }
    return after;
  }

  private static List<Exit> findExits(AbstractInsnNode node) {
    List<Exit> found = new ArrayList<>(1);
    int opcode = node.getOpcode();
    if (isSwitch(node)) {
      List<LabelNode> distinct = new ArrayList<>();
      distinct.add(defaultOf(node));
      for (LabelNode label : labelsOf(node)) {
        if (!distinct.contains(label)) {
          distinct.add(label);
        }
      }
      for (LabelNode label : distinct) {
        found.add(new Exit(node, found.size(), label));
      }
    } else if (opcode == Opcodes.ATHROW
        || (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN)) {
      found.add(new Exit(node, 0, null));
    } else {
      if (opcode != Opcodes.GOTO) {
        found.add(new Exit(node, 0, node.getNext()));
      }
      if (node instanceof JumpInsnNode) {
        found.add(new Exit(node, 1, ((JumpInsnNode) node).label));
      }
    }
    return found;
  }

  static boolean isCondition(AbstractInsnNode node) {
    return node instanceof JumpInsnNode
        && node.getOpcode() != Opcodes.GOTO
        && node.getOpcode() != Opcodes.JSR;
  }

  static boolean isSwitch(AbstractInsnNode node) {
    return node instanceof TableSwitchInsnNode || node instanceof LookupSwitchInsnNode;
  }

  static LabelNode defaultOf(AbstractInsnNode node) {
    return node instanceof TableSwitchInsnNode
        ? ((TableSwitchInsnNode) node).dflt
        : ((LookupSwitchInsnNode) node).dflt;
  }

  static List<LabelNode> labelsOf(AbstractInsnNode node) {
    return node instanceof TableSwitchInsnNode
        ? ((TableSwitchInsnNode) node).labels
        : ((LookupSwitchInsnNode) node).labels;
  }

  /** The first instruction at or after a node, skipping labels, lines and frames. */
  static AbstractInsnNode real(AbstractInsnNode node) {
    while (node != null && node.getOpcode() < 0) {
      node = node.getNext();
    }
    return node;
  }
}
