package testsmith.symbolic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** Rewrites classes so that a {@link Recorder} can follow them, and numbers their methods. */
public final class Shadowing {
  /** A method with more could not hold its hooks within 64 KB. */
  private static final int MAX_INSTRUCTIONS = 7000;

  final List<ShadowedMethod> methods = new ArrayList<>();

  /**
   * {@code edges} gives the first edge of each decision, by a method's name and descriptor. A class
   * that cannot hold the hooks stays as it is, and its methods are then like the JDK's.
   */
  public byte[] apply(byte[] bytes, Function<String, List<Integer>> edges) {
    ClassReader reader = new ClassReader(bytes);
    ClassNode node = new ClassNode();
    reader.accept(node, ClassReader.EXPAND_FRAMES);
    try {
      for (MethodNode method : node.methods) {
        if (canFollow(method)) {
          methods.add(
              new ShadowedMethod(method, methods.size(), edges.apply(method.name + method.desc)));
        }
      }
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      node.accept(writer);
      return writer.toByteArray();
    } catch (AnalyzerException | MethodTooLargeException | ClassTooLargeException unfit) {
      return bytes;
    }
  }

  private static boolean canFollow(MethodNode method) {
    int size = method.instructions.size();
    return size > 0
        && size <= MAX_INSTRUCTIONS
        && !method.name.equals("<clinit>")
        && Arrays.stream(method.instructions.toArray())
            .noneMatch(it -> it.getOpcode() == Opcodes.JSR);
  }
}
