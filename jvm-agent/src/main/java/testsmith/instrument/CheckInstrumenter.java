package testsmith.instrument;

import java.util.IdentityHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import testsmith.describe.ClassFiles;
import testsmith.guard.CallSites;
import testsmith.load.ClassPath;
import testsmith.load.Origins;
import testsmith.runtime.StaticFields;

/**
 * Rewrites classes for the final check, so that a written test can be run in another world and its
 * use of static state shows. Nothing counts steps or measures distances.
 */
public final class CheckInstrumenter {
  public final StaticFields fields = new StaticFields();

  private final ClassPath classPath;
  private final ClassFiles classFiles;

  // The check loads the same classes many times. Both are keyed by the original bytes.
  private final IdentityHashMap<byte[], byte[]> ofProject = new IdentityHashMap<>();
  private final IdentityHashMap<byte[], byte[]> ofDependencies = new IdentityHashMap<>();

  public CheckInstrumenter(ClassPath classPath, ClassFiles classFiles) {
    this.classPath = classPath;
    this.classFiles = classFiles;
  }

  /** The bytes may be a suite's, or have JaCoCo's probes. */
  @SuppressWarnings("ReferenceEquality")
  public byte[] rewrite(String binaryName, byte[] bytes, Origins origins) {
    boolean isProjects = origins.isProjects(binaryName);
    if (bytes != classPath.read(binaryName)) {
      return withHooks(bytes, origins, isProjects);
    }
    return (isProjects ? ofProject : ofDependencies)
        .computeIfAbsent(bytes, original -> withHooks(original, origins, isProjects));
  }

  private byte[] withHooks(byte[] bytes, Origins origins, boolean isProjects) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    String owner = reader.getClassName();
    boolean frames = Instrumenter.hasFrames(reader.readUnsignedShort(6));
    ClassVisitor hooks =
        new ClassVisitor(Opcodes.ASM9, new CallSites(writer, isProjects)) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
            next =
                new Comparisons(
                    name.equals("<clinit>") ? new Limits(next, true, frames) : next, owner);
            return StaticAccess.of(
                next, classFiles, origins, fields, owner, access, name, descriptor);
          }
        };
    reader.accept(hooks, 0);
    try {
      return writer.toByteArray();
    } catch (MethodTooLargeException | ClassTooLargeException tooLarge) {
      // The JDK's own hooks still guard it.
      return bytes;
    }
  }
}
