package testsmith.instrument;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import testsmith.describe.ClassFiles;
import testsmith.instrument.Site.Operator;

/**
 * The mutants that use the wrong variable, constant, string or method. Each takes the one that a
 * person would most easily mistake for the right one: it has the same type and the closest name.
 */
final class Substitutions {
  /** The JDK's methods and constants that are mistaken for each other, after their classes. */
  private static final String[][] JDK_PAIRS = {
    {"java/lang/(Strict)?Math|java/math/Big\\w+", "min", "max"},
    {"java/lang/(Strict)?Math", "floor", "ceil"},
    {"java/lang/(Strict)?Math", "sin", "cos"},
    {"java/math/Big\\w+", "add", "subtract"},
    {"java/math/Big\\w+", "ZERO", "ONE"},
    {"java/math/RoundingMode", "HALF_UP", "HALF_EVEN"},
    {"java/math/RoundingMode", "UP", "DOWN"},
    {"java/math/RoundingMode", "FLOOR", "CEILING"},
    {"java/lang/Boolean", "TRUE", "FALSE"},
    {"java/nio/charset/StandardCharsets", "UTF_8", "ISO_8859_1"},
    {"java/lang/String(Builder)?|java/util/(Array|Linked)?List", "indexOf", "lastIndexOf"},
    {"java/lang/(String|Character)", "toLowerCase", "toUpperCase"},
    {"java/lang/Character", "isLetter", "isLetterOrDigit"},
    {"java/util/(Hash|LinkedHash|Tree)?Map", "containsKey", "containsValue"},
    {"java/util/(LinkedList|(Array)?Deque)", "addFirst", "addLast"},
    {"java/util/(LinkedList|(Array)?Deque)", "removeFirst", "removeLast"},
    {"java/util/stream/\\w*Stream", "anyMatch", "allMatch"},
    {"java/time/\\w+", "isBefore", "isAfter"},
    {"java/util/(Date|Calendar)", "before", "after"},
  };

  private static final int CONSTANT = Opcodes.ACC_STATIC | Opcodes.ACC_FINAL;
  private static final int LINKAGE =
      Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;

  private final ClassFiles classFiles;
  private final ClassNode owner;
  private final MethodNode method;
  private final Flow flow;
  private final Variables variables;

  /** A line and a name. A variable is replaced only once on a line, and not where it counts. */
  private final Set<String> replaced = new HashSet<>();

  Substitutions(
      ClassFiles classFiles, ClassNode owner, MethodNode method, Flow flow, Variables variables) {
    this.classFiles = classFiles;
    this.owner = owner;
    this.method = method;
    this.flow = flow;
    this.variables = variables;
    for (AbstractInsnNode node : flow.instructions) {
      if (node instanceof IincInsnNode) {
        replaced.add(flow.line(node) + " " + ((IincInsnNode) node).var);
      }
    }
  }

  void add(Site site, AbstractInsnNode node) {
    int opcode = node.getOpcode();
    if (opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD) {
      addVariable(site, (VarInsnNode) node);
    } else if (opcode == Opcodes.GETFIELD && isThis(node.getPrevious())) {
      addField(site, (FieldInsnNode) node);
    } else if (opcode == Opcodes.GETSTATIC) {
      addConstant(site, (FieldInsnNode) node);
    } else if (node instanceof LdcInsnNode && ((LdcInsnNode) node).cst instanceof String) {
      addString(site, (LdcInsnNode) node);
    } else if (node instanceof MethodInsnNode) {
      addSibling(site, (MethodInsnNode) node);
    }
  }

  private void addVariable(Site site, VarInsnNode load) {
    LocalVariableNode own = variables.named(load);
    if (own == null || !replaced.add(flow.line(load) + " " + load.var)) {
      return;
    }
    List<LocalVariableNode> alike = variables.at(load);
    alike.removeIf(it -> !it.desc.equals(own.desc) || !Objects.equals(it.signature, own.signature));
    LocalVariableNode other = closest(own, alike, it -> it.name, 0);
    if (other != null) {
      site.add(Operator.VARIABLE, "replaced " + own.name + " with " + other.name);
      site.type = Type.getType(own.desc);
      site.substitute = new VarInsnNode(load.getOpcode(), other.index);
    }
  }

  private void addField(Site site, FieldInsnNode read) {
    FieldNode own = read.owner.equals(owner.name) ? ClassFiles.field(owner, read.name) : null;
    FieldNode other = own == null ? null : closestField(owner, own, Opcodes.ACC_STATIC);
    if (other != null && replaced.add(flow.line(read) + " " + read.name)) {
      site.add(Operator.VARIABLE, "replaced " + own.name + " with " + other.name);
      site.type = Type.getType(own.desc);
      site.substitute = new FieldInsnNode(Opcodes.GETFIELD, owner.name, other.name, other.desc);
    }
  }

  private void addConstant(Site site, FieldInsnNode read) {
    ClassNode declaring = classFiles.declaringField(read.owner, read.name);
    String name = pairInJdk(read.owner, read.name);
    if (declaring != null) {
      FieldNode own = ClassFiles.field(declaring, read.name);
      int kind = CONSTANT | Opcodes.ACC_ENUM;
      FieldNode other =
          (own.access & CONSTANT) == CONSTANT ? closestField(declaring, own, kind) : null;
      name = other == null ? null : other.name;
    }
    if (name != null) {
      site.add(Operator.NAMED_CONSTANT, "replaced " + read.name + " with " + name);
      site.type = Type.getType(read.desc);
      site.substitute = new FieldInsnNode(Opcodes.GETSTATIC, read.owner, name, read.desc);
    }
  }

  /** Among the fields that agree with it in the modifiers {@code kind}. */
  private FieldNode closestField(ClassNode declaring, FieldNode own, int kind) {
    List<FieldNode> alike = new ArrayList<>(declaring.fields);
    alike.removeIf(
        field ->
            !field.desc.equals(own.desc)
                || !Objects.equals(field.signature, own.signature)
                || ((field.access ^ own.access) & kind) != 0
                || field.name.contains("$")
                || !isAccessible(declaring, field.access));
    return closest(own, alike, it -> it.name, 0);
  }

  /** The method's next string takes its place, and the empty one does if there is no other. */
  private void addString(Site site, LdcInsnNode load) {
    if (isMessage(load)) {
      return;
    }
    Object other = load.cst.equals("") ? "?" : "";
    for (AbstractInsnNode node = load.getNext(); node != null; node = node.getNext()) {
      Object later = node instanceof LdcInsnNode ? ((LdcInsnNode) node).cst : null;
      if (later instanceof String && !later.equals(load.cst)) {
        other = later;
        break;
      }
    }
    site.add(Operator.STRING, "replaced " + quoted(load.cst) + " with " + quoted(other));
    site.type = Type.getType(String.class);
    site.substitute = new LdcInsnNode(other);
  }

  /** The last argument of a check such as {@code requireNonNull} only words its exception. */
  private static boolean isMessage(AbstractInsnNode load) {
    AbstractInsnNode next = load.getNext();
    return next.getOpcode() == Opcodes.INVOKESTATIC
        && (((MethodInsnNode) next).desc.endsWith(")V")
            || ((MethodInsnNode) next).name.matches("(require|check|not)[A-Z].*"));
  }

  private static String quoted(Object text) {
    String plain = text.toString().replaceAll("[^ -~]", "?");
    return '"' + (plain.length() > 20 ? plain.substring(0, 17) + "..." : plain) + '"';
  }

  private void addSibling(Site site, MethodInsnNode call) {
    ClassNode declaring = classFiles.declaringMethod(call.owner, call.name, call.desc);
    String name = pairInJdk(call.owner, call.name);
    if (declaring != null && !call.name.matches("<init>|.*\\$.*")) {
      List<MethodNode> alike = new ArrayList<>(declaring.methods);
      alike.removeIf(it -> !it.desc.equals(call.desc));
      MethodNode own = alike.stream().filter(it -> it.name.equals(call.name)).findFirst().get();
      boolean isSuper =
          call.getOpcode() == Opcodes.INVOKESPECIAL && (own.access & Opcodes.ACC_PRIVATE) == 0;
      alike.removeIf(
          sibling ->
              !Objects.equals(sibling.signature, own.signature)
                  || ((sibling.access ^ own.access) & LINKAGE) != 0
                  // A deprecated method is usually an earlier name of the same.
                  || ((sibling.access ^ own.access) & Opcodes.ACC_DEPRECATED) != 0
                  || (sibling.name.equals(method.name) && sibling.desc.equals(method.desc))
                  || !isAccessible(declaring, sibling.access));
      MethodNode other = isSuper ? null : closest(own, alike, it -> it.name, 1);
      name = other == null ? null : other.name;
    }
    if (name != null) {
      site.add(Operator.SIBLING_METHOD, "called " + name + " in place of " + call.name);
      site.substitute = new MethodInsnNode(call.getOpcode(), call.owner, name, call.desc, call.itf);
    }
  }

  private static String pairInJdk(String type, String name) {
    for (String[] pair : JDK_PAIRS) {
      if ((pair[1].equals(name) || pair[2].equals(name)) && type.matches(pair[0])) {
        return pair[pair[1].equals(name) ? 2 : 1];
      }
    }
    return null;
  }

  /**
   * The one whose name shares most words with {@code own}, and at least {@code least}. Of several,
   * it is the one that is declared nearest. Null if there is none, or {@code own} is not listed.
   */
  private static <T> T closest(T own, List<T> all, Function<T, String> name, int least) {
    int position = all.indexOf(own);
    List<String> words = words(name.apply(own));
    T best = null;
    double bestScore = least;
    for (int i = 0; position >= 0 && i < all.size(); i++) {
      List<String> others = words(name.apply(all.get(i)));
      long shared = others.stream().filter(words::contains).count();
      double score = shared + 1.0 / (2 + Math.abs(i - position));
      if (i != position && score > bestScore) {
        best = all.get(i);
        bestScore = score;
      }
    }
    return best;
  }

  private static List<String> words(String name) {
    String spaced = name.replaceAll("(?<=[a-z])(?=[A-Z\\d])", "_");
    return Arrays.asList(spaced.toLowerCase(Locale.ROOT).split("_+", -1));
  }

  private boolean isThis(AbstractInsnNode node) {
    return (method.access & Opcodes.ACC_STATIC) == 0
        && node.getOpcode() == Opcodes.ALOAD
        && ((VarInsnNode) node).var == 0;
  }

  private boolean isAccessible(ClassNode declaring, int access) {
    return (access & Opcodes.ACC_PUBLIC) != 0
        || declaring.name.equals(owner.name)
        || ((access & Opcodes.ACC_PRIVATE) == 0 && packageOf(declaring).equals(packageOf(owner)));
  }

  private static String packageOf(ClassNode type) {
    return type.name.substring(0, type.name.lastIndexOf('/') + 1);
  }
}
