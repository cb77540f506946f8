package testsmith.instrument;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Makes one method show {@link testsmith.runtime.Questions} what it compares strings with. */
public final class Comparisons extends MethodVisitor {
  private static final Pattern COMPARES =
      Pattern.compile(
          "equals|areEqual|equalsIgnoreCase|contentEquals|startsWith|endsWith|contains|containsKey"
              + "|get|valueOf");

  private final String className;

  Comparisons(MethodVisitor next, String className) {
    super(Opcodes.ASM9, next);
    this.className = className;
  }

  /** The strings that a class's switches have cases for: the compiler tests each with equals. */
  public static Set<String> casesIn(ClassNode type) {
    Set<String> cases = new TreeSet<>();
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof LdcInsnNode
            && ((LdcInsnNode) node).cst instanceof String
            && node.getNext() instanceof MethodInsnNode
            && ((MethodInsnNode) node.getNext()).name.equals("equals")) {
          cases.add((String) ((LdcInsnNode) node).cst);
        }
      }
    }
    return cases;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    if (owner.equals("java/lang/String") && name.equals("hashCode")) {
      super.visitInsn(Opcodes.DUP);
      super.visitLdcInsn(className);
      Hooks.call("Questions", "switched", "(Ljava/lang/Object;Ljava/lang/String;)V").accept(mv);
    } else if ((owner.startsWith("java/") || owner.startsWith("kotlin/"))
        && COMPARES.matcher(name).matches()
        && takesTwoObjects(opcode, descriptor)) {
      super.visitInsn(Opcodes.DUP2);
      Hooks.call("Questions", "compared", "(Ljava/lang/Object;Ljava/lang/Object;)V").accept(mv);
    }
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
  }

  private static boolean takesTwoObjects(int opcode, String descriptor) {
    Type[] parameters = Type.getArgumentTypes(descriptor);
    for (Type parameter : parameters) {
      if (parameter.getSort() != Type.OBJECT) {
        return false;
      }
    }
    return parameters.length == (opcode == Opcodes.INVOKESTATIC ? 2 : 1);
  }
}
