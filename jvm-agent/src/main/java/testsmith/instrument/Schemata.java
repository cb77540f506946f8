package testsmith.instrument;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.instrument.Site.Operator;
import testsmith.runtime.Mutation;

/** Compiles all the mutants of one method into it, each behind a hook that knows its number. */
final class Schemata {
  private static final String OBJECT = "Ljava/lang/Object;";

  /** In the order of their arithmetic opcodes. */
  private static final String NUMBERS = "IJFD";

  private static final int[] ZEROS = {
    Opcodes.ICONST_0, Opcodes.LCONST_0, Opcodes.FCONST_0, Opcodes.DCONST_0
  };

  private final MethodNode original;
  private final MethodVisitor code;

  /** Null in a class too old to have frames. */
  private final AnalyzerAdapter frames;

  private Schemata(ClassNode owner, MethodNode original, MethodNode copy) {
    this.original = original;
    boolean hasFrames = (owner.version & 0xffff) >= Opcodes.V1_6;
    frames =
        hasFrames
            ? new AnalyzerAdapter(owner.name, original.access, original.name, original.desc, copy)
            : null;
    code = hasFrames ? frames : copy;
  }

  /** The class with the mutants of one part. A method that cannot hold even those has none. */
  static byte[] compile(byte[] bytes, Map<String, Site[]> sites, int part) {
    Set<String> skipped = new HashSet<>();
    while (true) {
      ClassNode node = new ClassNode();
      new ClassReader(bytes).accept(node, ClassReader.EXPAND_FRAMES);
      for (MethodNode method : node.methods) {
        String key = method.name + method.desc;
        if (sites.containsKey(key) && !skipped.contains(key) && !hasSubroutines(method)) {
          MethodNode copy = new MethodNode(method.access, method.name, method.desc, null, null);
          new Schemata(node, method, copy).rewrite(sites.get(key), part);
          adopt(method, copy);
        }
      }
      try {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
      } catch (MethodTooLargeException tooLarge) {
        if (!skipped.add(tooLarge.getMethodName() + tooLarge.getDescriptor())) {
          return bytes;
        }
      } catch (ClassTooLargeException tooLarge) {
        return bytes;
      }
    }
  }

  private static boolean hasSubroutines(MethodNode method) {
    for (AbstractInsnNode node : method.instructions) {
      if (node.getOpcode() == Opcodes.JSR) {
        return true;
      }
    }
    return false;
  }

  /** Gives a method its rewritten code, and drops what still points into the old. */
  private static void adopt(MethodNode method, MethodNode copy) {
    method.instructions = copy.instructions;
    method.tryCatchBlocks = copy.tryCatchBlocks;
    method.localVariables = null;
    method.visibleLocalVariableAnnotations = null;
    method.invisibleLocalVariableAnnotations = null;
  }

  private void rewrite(Site[] sites, int part) {
    original.tryCatchBlocks.forEach(block -> block.accept(code));
    if (part == 0) {
      reachLaterParts(sites);
    }
    int position = 0;
    for (AbstractInsnNode node : original.instructions) {
      if (node.getOpcode() < 0) {
        node.accept(code);
        continue;
      }
      Site site = sites[position++];
      Site next = position < sites.length ? sites[position] : null;
      if (site != null && site.part == part) {
        mutate(node, site);
      } else if (Hooks.isComparison(node) && next != null && next.part == part) {
        compare(node, next.mutant(Operator.BOUNDARY));
      } else {
        node.accept(code);
      }
    }
  }

  private void reachLaterParts(Site[] sites) {
    int first = Integer.MAX_VALUE;
    int end = 0;
    for (Site site : sites) {
      if (site != null && site.part > 0) {
        first = Math.min(first, site.firstMutant);
        end = Math.max(end, site.firstMutant + site.operators.size());
      }
    }
    if (end > 0) {
      push(first);
      hook(end, "reach", "(II)V");
    }
  }

  private void mutate(AbstractInsnNode node, Site site) {
    int opcode = node.getOpcode();
    int mutant = site.firstMutant;
    switch (site.operators.get(0)) {
      case NEGATED_CONDITION:
        withBypass(node, site, () -> condition((JumpInsnNode) node, site));
        break;
      case MATH:
        withBypass(node, site, () -> math(opcode, site));
        break;
      case NEGATION:
        // Negated twice, the value is as it was.
        char negated = NUMBERS.charAt(opcode - Opcodes.INEG);
        node.accept(code);
        code.visitInsn(negated == 'J' || negated == 'D' ? Opcodes.DUP2 : Opcodes.DUP);
        code.visitInsn(opcode);
        replace(negated, mutant);
        break;
      case INCREMENT:
        withBypass(node, site, () -> increment((IincInsnNode) node, site));
        break;
      case RETURN:
        for (int replacement : site.replacements) {
          result(opcode, replacement, mutant++);
        }
        node.accept(code);
        break;
      case CONSTANT:
        Number changed = Operators.changed(Operators.constant(node));
        node.accept(code);
        code.visitLdcInsn(changed);
        char initial = changed.getClass().getSimpleName().charAt(0);
        replace(initial == 'L' ? 'J' : initial, mutant);
        break;
      case REMOVED_CONDITION:
        cases(site);
        node.accept(code);
        break;
      case REMOVED_ASSIGNMENT:
        assignment(node, site);
        break;
      case VARIABLE:
        node.accept(code);
        if (opcode == Opcodes.GETFIELD) {
          code.visitVarInsn(Opcodes.ALOAD, 0);
        }
        site.substitute.accept(code);
        choose(site.type, mutant);
        break;
      case NAMED_CONSTANT:
      case STRING:
        either(mutant, () -> site.substitute.accept(code), () -> node.accept(code));
        break;
      default:
        call((MethodInsnNode) node, site);
    }
  }

  /**
   * The hooks of conditions and arithmetic are many times slower than their instructions. Most runs
   * are of a mutant elsewhere, and those get the instruction itself.
   */
  private void withBypass(AbstractInsnNode node, Site site, Runnable hooked) {
    int first = site.firstMutant;
    int last = first + site.operators.size() - 1;
    int left = site.left == null ? first : site.left.mutant(Operator.LOGICAL);
    push(Math.min(first, left));
    hook(Math.max(last, left), "mayAct", "(II)Z");
    branch(hooked, () -> node.accept(code));
  }

  private void math(int opcode, Site site) {
    int operator = Operators.forInts(opcode);
    char type = NUMBERS.charAt(opcode - operator);
    boolean isShift = opcode >= Opcodes.ISHL && opcode <= Opcodes.LUSHR;
    int compound = site.mutant(Operator.COMPOUND_ASSIGNMENT);
    push(operator + (compound < 0 ? 0 : Mutation.COMPOUND));
    hook(site.firstMutant, "math", "(" + type + (isShift ? 'I' : type) + "II)" + type);
  }

  private void increment(IincInsnNode increment, Site site) {
    code.visitVarInsn(Opcodes.ILOAD, increment.var);
    push(increment.incr);
    push(Opcodes.IADD);
    hook(site.firstMutant, "math", "(IIII)I");
    code.visitVarInsn(Opcodes.ISTORE, increment.var);
  }

  /** Each hook takes the decision to jump from the one before it. */
  private void condition(JumpInsnNode jump, Site site) {
    int opcode = jump.getOpcode();
    if (opcode >= Opcodes.IF_ACMPEQ) {
      if (opcode >= Opcodes.IFNULL) {
        code.visitInsn(Opcodes.ACONST_NULL);
      }
      push(opcode == Opcodes.IF_ACMPEQ || opcode == Opcodes.IFNULL ? 1 : 0);
      hook(site.firstMutant, "same", "(" + OBJECT + OBJECT + "ZI)Z");
    } else {
      if (opcode < Opcodes.IF_ICMPEQ) {
        code.visitInsn(Opcodes.ICONST_0);
      }
      int measured = Hooks.isComparison(jump.getPrevious()) ? Mutation.MEASURED : 0;
      push((opcode - Opcodes.IFEQ) % 6 + measured);
      hook(site.firstMutant, "holds", "(IIII)Z");
    }
    if (site.mutant(Operator.REMOVED_CONDITION) >= 0) {
      hook(site.mutant(Operator.REMOVED_CONDITION), "decide", "(ZI)Z");
    }
    if (site.left != null) {
      push(site.jumpsAsLeft ? 1 : 0);
      hook(site.left.mutant(Operator.LOGICAL), "rightOperand", "(ZZI)Z");
    }
    if (site.mutant(Operator.LOGICAL) >= 0) {
      hook(site.mutant(Operator.LOGICAL), "leftOperand", "(ZI)Z");
    }
    code.visitJumpInsn(Opcodes.IFNE, jump.label.getLabel());
  }

  private void cases(Site site) {
    int count = site.operators.size();
    for (int i = 0; i < count; i++) {
      push(site.replacements.get(i));
      push(site.replacements.get(count));
      hook(site.firstMutant + i, "key", "(IIII)I");
    }
  }

  private void assignment(AbstractInsnNode store, Site site) {
    int opcode = store.getOpcode();
    if (site.substitute != null) {
      site.substitute.accept(code);
      choose(site.type, site.firstMutant);
      store.accept(code);
      return;
    }
    boolean isField = opcode == Opcodes.PUTFIELD;
    boolean isWide =
        isField
            ? Type.getType(((FieldInsnNode) store).desc).getSize() == 2
            : opcode == Opcodes.LASTORE || opcode == Opcodes.DASTORE;
    Runnable skip =
        () -> {
          code.visitInsn(isWide ? Opcodes.POP2 : Opcodes.POP);
          code.visitInsn(isField ? Opcodes.POP : Opcodes.POP2);
        };
    either(site.firstMutant, skip, () -> store.accept(code));
  }

  /** Measures how near the operands of a wide comparison are to the next jump's boundary. */
  private void compare(AbstractInsnNode node, int boundary) {
    int opcode = node.getOpcode();
    if (boundary < 0) {
      node.accept(code);
    } else if (opcode == Opcodes.LCMP) {
      hook(boundary, "order", "(JJI)I");
    } else {
      push(opcode == Opcodes.FCMPG || opcode == Opcodes.DCMPG ? 1 : -1);
      hook(boundary, "order", opcode <= Opcodes.FCMPG ? "(FFII)I" : "(DDII)I");
    }
  }

  private void result(int opcode, int replacement, int mutant) {
    if (opcode == Opcodes.ARETURN) {
      push(replacement);
      hook(mutant, "replace", "(" + OBJECT + "II)" + OBJECT);
      code.visitTypeInsn(Opcodes.CHECKCAST, Type.getReturnType(original.desc).getInternalName());
    } else {
      code.visitInsn(ZEROS[opcode - Opcodes.IRETURN] + replacement);
      replace(NUMBERS.charAt(opcode - Opcodes.IRETURN), mutant);
    }
  }

  private void call(MethodInsnNode call, Site site) {
    Type[] parameters = Type.getArgumentTypes(call.desc);
    if (site.mutant(Operator.SWAPPED_ARGUMENTS) >= 0) {
      swap(parameters[parameters.length - 1], site.mutant(Operator.SWAPPED_ARGUMENTS));
    }
    int sibling = site.mutant(Operator.SIBLING_METHOD);
    Runnable made =
        sibling < 0
            ? () -> call.accept(code)
            : () -> either(sibling, () -> site.substitute.accept(code), () -> call.accept(code));
    int removal = Math.max(site.mutant(Operator.VOID_CALL), site.mutant(Operator.REMOVED_CALL));
    List<Type> operands = Operators.operands(call);
    Type result = Type.getReturnType(call.desc);
    if (removal < 0) {
      made.run();
    } else if (site.keptOperand == 0 && operands.size() == 1 && isValue(result)) {
      // A call such as trim() has no effect but its result, and infects only if that is new.
      code.visitInsn(result.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP);
      made.run();
      exchange(result, result);
      choose(result, removal);
    } else {
      either(removal, () -> skip(operands, site.keptOperand, result), made);
    }
  }

  private static boolean isValue(Type type) {
    return type.getSort() < Type.ARRAY
        || type.getInternalName().matches("java/(lang/String|math/.*)");
  }

  /** Leaves one of a call's operands in place of its result, or else zero. */
  private void skip(List<Type> operands, int kept, Type result) {
    for (int i = operands.size() - 1; i >= 0; i--) {
      if (i < kept) {
        exchange(operands.get(i), result);
      }
      if (i != kept) {
        code.visitInsn(operands.get(i).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
      }
    }
    if (kept < 0 && result.getSort() != Type.VOID) {
      code.visitInsn(
          result.getSort() >= Type.ARRAY
              ? Opcodes.ACONST_NULL
              : ZEROS[result.getOpcode(Opcodes.IRETURN) - Opcodes.IRETURN]);
    }
  }

  /** Swaps the two values on top of the stack. */
  private void exchange(Type lower, Type upper) {
    int first = upper.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP;
    code.visitInsn(first + lower.getSize());
    code.visitInsn(upper.getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
  }

  /** Writes two pieces of code that leave the same types, for a mutant that always infects. */
  private void either(int mutant, Runnable mutated, Runnable unchanged) {
    hook(mutant, "fires", "(I)Z");
    branch(mutated, unchanged);
  }

  /** Chooses between the two by the boolean on top of the stack. */
  private void branch(Runnable mutated, Runnable unchanged) {
    Label kept = new Label();
    Label after = new Label();
    code.visitJumpInsn(Opcodes.IFEQ, kept);
    Object[][] before = frame();
    mutated.run();
    code.visitJumpInsn(Opcodes.GOTO, after);
    resume(kept, before);
    unchanged.run();
    resume(after, frame());
  }

  /** Of the original value and the mutant's, which is on top, leaves one. */
  private void choose(Type type, int mutant) {
    if (type.getSort() < Type.ARRAY) {
      replace(NUMBERS.charAt(type.getOpcode(Opcodes.IRETURN) - Opcodes.IRETURN), mutant);
      return;
    }
    Label kept = new Label();
    Object[][] frame = frame();
    code.visitInsn(Opcodes.DUP2);
    hook(mutant, "differs", "(" + OBJECT + OBJECT + "I)Z");
    code.visitJumpInsn(Opcodes.IFEQ, kept);
    if (frame != null) {
      // Later frames may rely on all that the verifier knows of the original value.
      int top = frame[1].length - 1;
      if (!(frame[1][top - 1] instanceof String)) {
        frame[1][top - 1] = type.getInternalName();
      }
      frame[1][top] = "java/lang/Object";
      code.visitTypeInsn(Opcodes.CHECKCAST, (String) frame[1][top - 1]);
    }
    code.visitInsn(Opcodes.SWAP);
    resume(kept, frame);
    code.visitInsn(Opcodes.POP);
  }

  private void swap(Type type, int mutant) {
    Label kept = new Label();
    Object[][] frame = frame();
    if (frame != null && type.getSort() >= Type.ARRAY) {
      // The two may be of different subclasses, and either may now come first.
      frame[1][frame[1].length - 1] = type.getInternalName();
      frame[1][frame[1].length - 2] = type.getInternalName();
    }
    unless(mutant, kept);
    exchange(type, type);
    resume(kept, frame);
  }

  private void unless(int mutant, Label otherwise) {
    hook(mutant, "fires", "(I)Z");
    code.visitJumpInsn(Opcodes.IFEQ, otherwise);
  }

  private void resume(Label label, Object[][] frame) {
    code.visitLabel(label);
    if (frame != null) {
      code.visitFrame(Opcodes.F_NEW, frame[0].length, frame[0], frame[1].length, frame[1]);
    }
    // The original may have a frame here too, and no offset can have two.
    code.visitInsn(Opcodes.NOP);
  }

  /** The types of the locals and of the stack, or null if the class does not record them. */
  private Object[][] frame() {
    return frames == null || frames.locals == null
        ? null
        : new Object[][] {withoutPadding(frames.locals), withoutPadding(frames.stack)};
  }

  private static Object[] withoutPadding(List<Object> slots) {
    List<Object> types = new ArrayList<>();
    int slot = 0;
    while (slot < slots.size()) {
      Object type = slots.get(slot);
      types.add(type);
      slot += Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type) ? 2 : 1;
    }
    return types.toArray();
  }

  private void replace(char type, int mutant) {
    hook(mutant, "replace", "(" + type + type + "I)" + type);
  }

  private void push(int value) {
    Hooks.push(value).accept(code);
  }

  private void hook(int mutant, String name, String descriptor) {
    push(mutant);
    Hooks.call("Mutation", name, descriptor).accept(code);
  }
}
