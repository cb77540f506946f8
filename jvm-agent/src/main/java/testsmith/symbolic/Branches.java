package testsmith.symbolic;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.analysis.Frame;
import testsmith.runtime.Edges;

/** Adds to a path the way that a jump or a switch goes, and what its watched edges would need. */
final class Branches {
  private Branches() {}

  /** {@code firstEdge} is {@link Edges#NONE} if the decision has no edges. */
  static void record(AbstractInsnNode node, int firstEdge, Frame<Value> frame, Path path) {
    int opcode = node.getOpcode();
    boolean hasTwo = opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ACMPNE;
    Value last = frame.getStack(frame.getStackSize() - 1);
    Value left = hasTwo ? frame.getStack(frame.getStackSize() - 2) : last;
    Value right = hasTwo ? last : new Value(0, 1);
    boolean isOnInts =
        opcode <= Opcodes.IF_ICMPLE
            || opcode == Opcodes.TABLESWITCH
            || opcode == Opcodes.LOOKUPSWITCH;
    if (!isOnInts) {
      // No literal decides which object a reference is.
      approach(firstEdge, new Term[] {Term.FALSE, Term.FALSE}, path);
    } else if (firstEdge != Edges.NONE || left.term != null || right.term != null) {
      Term[] ways = ways(node, left.term(), right.term());
      Term[] now = ways(node, Term.of(left.intValue()), Term.of(right.intValue()));
      approach(firstEdge, ways, path);
      for (int way = 0; way < ways.length; way++) {
        if (now[way].isTrue()) {
          path.decide(ways[way]);
        }
      }
    }
  }

  private static void approach(int firstEdge, Term[] ways, Path path) {
    for (int way = 0; firstEdge != Edges.NONE && way < ways.length; way++) {
      if (Edges.watched[firstEdge + way]) {
        path.approach(firstEdge + way, ways[way]);
      }
    }
  }

  /** The condition of each way out, in the order of the edges. */
  private static Term[] ways(AbstractInsnNode node, Term left, Term right) {
    if (node instanceof TableSwitchInsnNode) {
      TableSwitchInsnNode table = (TableSwitchInsnNode) node;
      List<Integer> keys = new ArrayList<>();
      table.labels.forEach(unused -> keys.add(table.min + keys.size()));
      return cases(left, table.dflt, table.labels, keys);
    } else if (node instanceof LookupSwitchInsnNode) {
      LookupSwitchInsnNode lookup = (LookupSwitchInsnNode) node;
      return cases(left, lookup.dflt, lookup.labels, lookup.keys);
    }
    // Opcodes come in pairs, a relation and then its negation.
    int relation = (node.getOpcode() - Opcodes.IFEQ) % 6;
    Term holds = relation < 2 ? left.is(right) : relation < 4 ? left.less(right) : right.less(left);
    return relation % 2 == 0 ? new Term[] {holds.not(), holds} : new Term[] {holds, holds.not()};
  }

  private static Term[] cases(
      Term selector, LabelNode otherwise, List<LabelNode> labels, List<Integer> keys) {
    List<LabelNode> distinct = new ArrayList<>();
    List<Term> ways = new ArrayList<>();
    distinct.add(otherwise);
    ways.add(Term.TRUE);
    for (int i = 0; i < keys.size(); i++) {
      if (!distinct.contains(labels.get(i))) {
        distinct.add(labels.get(i));
        ways.add(Term.FALSE);
      }
      int way = distinct.indexOf(labels.get(i));
      if (way > 0) {
        Term matches = selector.is(keys.get(i));
        ways.set(way, ways.get(way).or(matches));
        ways.set(0, ways.get(0).and(matches.not()));
      }
    }
    return ways.toArray(new Term[0]);
  }
}
