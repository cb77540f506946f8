package testsmith.guard;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import testsmith.load.WebStack;
import testsmith.runtime.Guard;
import testsmith.runtime.Requests;
import testsmith.runtime.Steps;

/** The hooks in the classes of the {@link WebStack}, and in its copies of what it uses. */
public final class WebHooks {
  private static final Edit CHORE =
      Edit.bracket(Call.to(Guard.class, "enterChore"), Call.to(Guard.class, "exitChore"));
  private static final Edit UNVALIDATED =
      Edit.shortCut(Call.to(Requests.class, "skipsValidation"), null);

  private static final Edit HANDLER = Edit.bracket(null, Call.to(Steps.class, "exitHandler"));

  private static final Edit EXCUSE =
      Edit.around(Call.to(Requests.class, "excuse", Call.Operand.FIRST), null);

  private WebHooks() {}

  public static byte[] rewrite(String binaryName, byte[] bytes) {
    boolean isOwn = WebStack.holds(binaryName);
    List<Hook> hooks = new ArrayList<>();
    if (isOwn) {
      hooks.add(new Hook("<clinit>", CHORE));
    }
    if (binaryName.equals("org.springframework.validation.DataBinder")) {
      hooks.add(new Hook("validate", UNVALIDATED));
    } else if (binaryName.endsWith(".beanvalidation.SpringValidatorAdapter")) {
      hooks.add(new Hook("processConstraintViolations", EXCUSE));
    } else if (binaryName.endsWith(".web.method.support.InvocableHandlerMethod")) {
      hooks.add(new Hook("doInvoke", HANDLER));
    } else if (binaryName.endsWith(".test.web.servlet.setup.AbstractMockMvcBuilder")) {
      // It starts a validator, which looks for its settings among the JDK's files.
      hooks.add(new Hook("build", CHORE));
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    // Spring times every request and hashes classes, and no response shows either.
    boolean isUnwatched =
        !readsProperties(bytes) || WebStack.isFakeContainer(reader.getClassName());
    ClassVisitor next = isOwn && isUnwatched ? writer : new CallSites(writer, false);
    reader.accept(new Placer(next, reader.getClassName(), hooks), 0);
    return writer.toByteArray();
  }

  private static boolean readsProperties(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    return text.contains("java/lang/System") && text.contains("getPropert");
  }
}
