package testsmith.instrument;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;

/** Rewrites classes for the search, so that mocks can stand in and the team's rules hold. */
final class Seams {
  private static final Type MOCK = Type.getObjectType("testsmith/runtime/Mock");
  private static final Pattern LOGGER =
      Pattern.compile(
          "java/util/logging/Logger|org/slf4j/Logger"
              + "|org/apache/(log4j/(Logger|Category)|logging/log4j/Logger|commons/logging/Log)");
  private static final Pattern LEVEL =
      Pattern.compile("trace|debug|info|warn|warning|error|fatal|severe|fine|finer|finest|log");

  /** A call outside the JDK, or of JDBC, that gives an object or gets a number. */
  private static final Pattern DATA_CALL =
      Pattern.compile("(java/sql/|(?!java/))[^.]*\\.(.*\\)L.*;|get\\w+\\(.*\\)[IJD])");

  private final Application application;

  Seams(Application application) {
    this.application = application;
  }

  /** {@code original} is null unless the class is the subject's. */
  byte[] apply(byte[] bytes, byte[] original) {
    if (!application.isApplication && application.neverCalled.isEmpty()) {
      return bytes;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    Set<String> unchecked =
        original != null && application.isApplication ? uncheckedCalls(original) : new HashSet<>();
    if (application.mocksFinals && (node.access & (Opcodes.ACC_ENUM | Opcodes.ACC_RECORD)) == 0) {
      node.access &= ~Opcodes.ACC_FINAL;
      node.methods.forEach(method -> method.access &= ~Opcodes.ACC_FINAL);
    }
    for (MethodNode method : node.methods) {
      if (method.instructions.size() > 0) {
        rewriteCalls(method, unchecked);
        Schedulers.mock(method, application.mockedSchedulers);
        guardEntry(node, method);
      }
    }
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    node.accept(writer);
    return writer.toByteArray();
  }

  private void rewriteCalls(MethodNode method, Set<String> unchecked) {
    for (AbstractInsnNode node : method.instructions.toArray()) {
      if (!(node instanceof MethodInsnNode)) {
        continue;
      }
      MethodInsnNode call = (MethodInsnNode) node;
      // The JDK's methods are not rewritten, so they are refused where they are called.
      if (call.owner.startsWith("java")
          && call.getOpcode() != Opcodes.INVOKEINTERFACE
          && isForbidden(call.owner, call.name)) {
        method.instructions.insertBefore(call, refusal(call.owner, call.name));
      } else if (application.isApplication && isLogging(call)) {
        silence(method.instructions, call);
      } else if (unchecked.contains(key(method, call))) {
        Type result = Type.getReturnType(call.desc);
        String taken = result.getSort() == Type.OBJECT ? "Ljava/lang/Object;" : result.toString();
        method.instructions.insert(call, Hooks.call("Mock", "noteIfBlank", "(" + taken + ")V"));
        method.instructions.insert(
            call, Hooks.op(result.getSize() == 1 ? Opcodes.DUP : Opcodes.DUP2));
      }
    }
  }

  /** Writing a log costs more than a test, and a mocked logger would note each call. */
  private static boolean isLogging(MethodInsnNode call) {
    return call.desc.endsWith(")V")
        && call.getOpcode() != Opcodes.INVOKESTATIC
        && call.getOpcode() != Opcodes.INVOKESPECIAL
        && LEVEL.matcher(call.name).matches()
        && LOGGER.matcher(call.owner).matches();
  }

  private static void silence(InsnList code, MethodInsnNode call) {
    Hooks.dropArguments(code, call);
    code.set(call, Hooks.call("Mock", "requireLogger", "(Ljava/lang/Object;)V"));
  }

  private void guardEntry(ClassNode owner, MethodNode method) {
    if (method.name.equals("<clinit>")) {
      return;
    }
    if (isForbidden(owner.name, method.name)) {
      method.instructions.insert(refusal(owner.name, method.name));
    }
    int flags = method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC);
    if (flags == Opcodes.ACC_STATIC && application.mockedStatics.contains(owner.name)) {
      method.instructions.insert(detour(owner, method));
    }
  }

  /** Lets the mock of the class answer, once the test has made one. */
  private static InsnList detour(ClassNode owner, MethodNode method) {
    MethodNode start = new MethodNode();
    GeneratorAdapter code = new GeneratorAdapter(start, method.access, method.name, method.desc);
    Method find = new Method("ofStatics", MOCK, new Type[] {Type.getType(String.class)});
    Label real = new Label();
    code.push(owner.name);
    code.invokeStatic(MOCK, find);
    code.ifNull(real);
    code.push(owner.name);
    code.invokeStatic(MOCK, find);
    code.visitInsn(Opcodes.ACONST_NULL);
    code.push(method.name + method.desc);
    code.loadArgArray();
    code.invokeVirtual(MOCK, Method.getMethod("Object answer(Object, String, Object[])"));
    if (code.getReturnType().getSort() == Type.VOID) {
      code.pop();
    } else {
      code.unbox(code.getReturnType());
    }
    code.returnValue();
    code.mark(real);
    if ((owner.version & 0xffff) >= Opcodes.V1_6) {
      start.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    }
    // The method's own code may start with a frame, and one offset cannot have two.
    code.visitInsn(Opcodes.NOP);
    return start.instructions;
  }

  private boolean isForbidden(String owner, String method) {
    if (application.neverCalled.isEmpty()) {
      return false;
    }
    String name = owner.replace('/', '.');
    return application.neverCalled.contains(name + '#' + method)
        || (application.neverCalled.contains(name) && !method.equals("<init>"));
  }

  private static InsnList refusal(String owner, String method) {
    InsnList code = new InsnList();
    code.add(
        new LdcInsnNode("calls " + owner.replace('/', '.') + '#' + method + ", one of never_call"));
    code.add(Hooks.call("Guard", "refuse", "(Ljava/lang/String;)V"));
    return code;
  }

  /** The calls whose result a method uses without testing it for null or comparing it. */
  private static Set<String> uncheckedCalls(byte[] original) {
    Set<String> used = new HashSet<>();
    Set<String> checked = new HashSet<>();
    for (MethodNode method : ClassFiles.parse(original, ClassReader.SKIP_DEBUG).methods) {
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof MethodInsnNode) {
          MethodInsnNode call = (MethodInsnNode) node;
          if (DATA_CALL.matcher(call.owner + '.' + call.name + call.desc).matches()) {
            (isTestedOrDropped(call) ? checked : used).add(key(method, call));
          }
        }
      }
    }
    used.removeAll(checked);
    return used;
  }

  private static boolean isTestedOrDropped(AbstractInsnNode call) {
    AbstractInsnNode next = call.getNext();
    for (int passed : new int[] {Opcodes.CHECKCAST, Opcodes.ASTORE, Opcodes.ALOAD}) {
      next = next != null && next.getOpcode() == passed ? next.getNext() : next;
    }
    int opcode = next == null ? Opcodes.NOP : next.getOpcode();
    return opcode == Opcodes.POP || opcode == Opcodes.POP2 || next instanceof JumpInsnNode;
  }

  private static String key(MethodNode caller, MethodInsnNode call) {
    return caller.name + ' ' + call.owner + '.' + call.name + call.desc;
  }
}
