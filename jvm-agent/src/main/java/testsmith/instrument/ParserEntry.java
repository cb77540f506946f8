package testsmith.instrument;

import java.util.regex.Pattern;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes a method that reads or writes a document tell {@link testsmith.runtime.Parsers}. */
final class ParserEntry extends MethodVisitor {
  private static final Pattern READS =
      Pattern.compile(
          "readValues?|readTree|treeToValue|reader(For)?|forType|fromJson|getAdapter|unmarshal"
              + "|newInstance|create(Unmarshaller|Marshaller|Reader)|provider|build|create"
              + "|findAndRegisterModules|registerModules?|construct\\w*Type"
              + "|build(Default)?ValidatorFactory|getValidator");
  private static final Pattern WRITES =
      Pattern.compile("writeValue\\w*|valueToTree|convertValue|toJson(Tree)?|marshal|validate\\w*");

  private static final Pattern CONFIGURES =
      Pattern.compile("(set|config|enable|disable|register|add|activate|deactivate).*");

  private final Label start = new Label();
  private final String exit;
  private final boolean needsFrames;

  private ParserEntry(MethodVisitor next, String exit, boolean needsFrames) {
    super(Opcodes.ASM9, next);
    this.exit = exit;
    this.needsFrames = needsFrames;
  }

  /** Leaves a method as it is unless it reads, writes or changes a mapper's settings. */
  static MethodVisitor of(
      MethodVisitor next, String owner, int access, String name, boolean needsFrames) {
    if (owner.endsWith("Mapper")
        && (access & Opcodes.ACC_STATIC) == 0
        && CONFIGURES.matcher(name).matches()) {
      next =
          new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitCode() {
              super.visitCode();
              super.visitVarInsn(Opcodes.ALOAD, 0);
              Hooks.call("Parsers", "configure", "(Ljava/lang/Object;)V").accept(mv);
            }
          };
    }
    if (WRITES.matcher(name).matches()) {
      return new ParserEntry(next, "exitWriting", needsFrames);
    }
    return READS.matcher(name).matches() ? new ParserEntry(next, "exitReading", needsFrames) : next;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    hook("enter");
    super.visitLabel(start);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      hook(exit);
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    Label handler = new Label();
    super.visitTryCatchBlock(start, handler, handler, null);
    super.visitLabel(handler);
    if (needsFrames) {
      super.visitFrame(Opcodes.F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
    }
    hook(exit);
    super.visitInsn(Opcodes.ATHROW);
    super.visitMaxs(maxStack, maxLocals);
  }

  private void hook(String name) {
    Hooks.call("Parsers", name, "()V").accept(mv);
  }
}
