package testsmith.instrument;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import testsmith.describe.ClassFiles;

/**
 * The JDK's timers and thread pools. An injected class that makes its own gets mocks of them, as
 * from Mockito's {@code mockConstruction}, so that it starts no thread. Names are internal.
 */
final class Schedulers {
  private static final String TIMER = "java/util/Timer";
  private static final String POOL = "java/util/concurrent/ThreadPoolExecutor";
  private static final String SCHEDULED_POOL = "java/util/concurrent/ScheduledThreadPoolExecutor";

  private static final Pattern WAIT =
      Pattern.compile(
          "java/util/concurrent/\\w*(Future|Latch|Service|Executor)"
              + "\\.(get|join|await|invokeAll|invokeAny)");

  private Schedulers() {}

  /**
   * Those that a class or a superclass makes, except in a static initialiser. A class that waits
   * for its tasks keeps its pools, since a mock would never finish one.
   */
  static Set<String> madeBy(ClassFiles classFiles, String subject) {
    Set<String> made = new TreeSet<>();
    boolean waits = false;
    for (ClassNode level = classFiles.header(subject);
        level != null && !level.name.startsWith("java/");
        level = classFiles.header(level.superName)) {
      for (MethodNode method : ClassFiles.parse(classFiles.bytes(level.name), 0).methods) {
        for (AbstractInsnNode node : method.instructions) {
          if (!method.name.equals("<clinit>") && madeAt(node) != null) {
            made.add(madeAt(node));
          }
          if (node instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) node;
            waits |= WAIT.matcher(call.owner + '.' + call.name).matches();
          }
        }
      }
    }
    if (waits) {
      made.remove(POOL);
    }
    return made;
  }

  /** Replaces each making of one of these classes by that of a mock. */
  static void mock(MethodNode method, Set<String> mocked) {
    if (mocked.isEmpty()) {
      return;
    }
    int unconstructed = 0;
    for (AbstractInsnNode node : method.instructions.toArray()) {
      String made = madeAt(node);
      if (node.getOpcode() == Opcodes.NEW) {
        unconstructed += made != null && mocked.contains(made) ? 1 : 0;
      } else if (made != null && mocked.contains(made)) {
        replace(method.instructions, (MethodInsnNode) node, made);
      } else if (unconstructed > 0 && node.getOpcode() == Opcodes.INVOKESPECIAL) {
        MethodInsnNode call = (MethodInsnNode) node;
        if (call.name.equals("<init>") && mocked.contains(call.owner)) {
          replace(method.instructions, call, call.owner);
          unconstructed--;
        }
      }
    }
  }

  private static void replace(InsnList code, MethodInsnNode call, String made) {
    Hooks.dropArguments(code, call);
    if (call.name.equals("<init>")) {
      // The new object and its duplicate.
      code.insertBefore(call, Hooks.op(Opcodes.POP2));
    }
    code.insertBefore(call, new LdcInsnNode(Type.getObjectType(made).getClassName()));
    code.insertBefore(
        call, Hooks.call("Mock", "constructed", "(Ljava/lang/String;)Ljava/lang/Object;"));
    code.set(call, new TypeInsnNode(Opcodes.CHECKCAST, made));
  }

  /** The class that a {@code new} or a factory of {@code Executors} makes, or null. */
  private static String madeAt(AbstractInsnNode node) {
    if (node.getOpcode() == Opcodes.NEW) {
      String type = ((TypeInsnNode) node).desc;
      boolean isScheduler = type.equals(TIMER) || type.equals(POOL) || type.equals(SCHEDULED_POOL);
      return isScheduler && node.getNext().getOpcode() == Opcodes.DUP ? type : null;
    }
    if (node.getOpcode() != Opcodes.INVOKESTATIC
        || !((MethodInsnNode) node).owner.equals("java/util/concurrent/Executors")) {
      return null;
    }
    switch (((MethodInsnNode) node).name) {
      case "newCachedThreadPool":
      case "newFixedThreadPool":
      case "newSingleThreadExecutor":
        return POOL;
      case "newScheduledThreadPool":
      case "newSingleThreadScheduledExecutor":
        return SCHEDULED_POOL;
      default:
        return null;
    }
  }
}
