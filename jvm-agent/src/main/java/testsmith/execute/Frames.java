package testsmith.execute;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import testsmith.describe.ClassFiles;

/** Finds the original code that the frames of a stack trace stand for. */
final class Frames {
  private final ClassFiles classFiles;
  private final Map<String, ClassNode> withCode = new HashMap<>();

  Frames(ClassFiles classFiles) {
    this.classFiles = classFiles;
  }

  /** The frames above the test's call, without the agent's. A stub's frame is kept. */
  static List<StackTraceElement> of(Throwable thrown) {
    List<StackTraceElement> frames = new ArrayList<>();
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().contains(Build.GENERATED) && !isStub(frame)) {
        break;
      }
      if (!frame.getClassName().startsWith("testsmith.")) {
        frames.add(frame);
      }
    }
    return frames;
  }

  static boolean isStub(StackTraceElement frame) {
    return frame.getClassName().contains(Build.GENERATED) && frame.getClassName().endsWith("Stub");
  }

  boolean isOnClassPath(StackTraceElement frame) {
    return classFiles.header(Bytecode.internal(frame.getClassName())) != null;
  }

  /** The methods of a class, with their code. None for a class of the JDK. */
  List<MethodNode> methodsOf(String internalName) {
    ClassNode node =
        classFiles.header(internalName) == null
            ? null
            : withCode.computeIfAbsent(
                internalName, name -> ClassFiles.parse(classFiles.bytes(name), 0));
    return node == null ? Collections.emptyList() : node.methods;
  }

  /** The instructions on a frame's line, in any method of its name. */
  List<AbstractInsnNode> instructions(StackTraceElement frame) {
    List<AbstractInsnNode> found = new ArrayList<>();
    for (MethodNode method : methodsOf(Bytecode.internal(frame.getClassName()))) {
      found.addAll(instructions(frame, method));
    }
    return found;
  }

  static List<AbstractInsnNode> instructions(StackTraceElement frame, MethodNode method) {
    List<AbstractInsnNode> found = new ArrayList<>();
    if (method.name.equals(frame.getMethodName())) {
      int line = -1;
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof LineNumberNode) {
          line = ((LineNumberNode) node).line;
        } else if (node.getOpcode() >= 0 && line == Math.max(frame.getLineNumber(), -1)) {
          found.add(node);
        }
      }
    }
    return found;
  }

  /** Whether the line creates such an exception, rather than the JVM raising it there. */
  boolean constructs(StackTraceElement frame, Class<?> type) {
    String name = Bytecode.internal(type.getName());
    return instructions(frame).stream()
        .filter(node -> node instanceof MethodInsnNode)
        .map(node -> (MethodInsnNode) node)
        .anyMatch(call -> call.owner.equals(name) && call.name.equals("<init>"));
  }
}
