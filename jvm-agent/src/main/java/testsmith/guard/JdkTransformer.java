package testsmith.guard;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import testsmith.runtime.Guard;

/** Puts the hooks into JDK classes, and makes the initialiser of each a chore. */
final class JdkTransformer implements ClassFileTransformer {
  private static final String INITIALISER = "<clinit>";
  private static final int UTF8_TAG = 1;

  private final ClassLoader system = ClassLoader.getSystemClassLoader();
  private final ClassLoader platform = system.getParent();
  private final Hook initialiser = new Hook(INITIALISER + "?", ChoreHooks.CHORE);
  private final Set<String> hooked = ConcurrentHashMap.newKeySet();
  private final HookTable table;
  private volatile String fault;

  JdkTransformer(HookTable table) {
    this.table = table;
  }

  /** Whether this loaded class has hooks that are not in place. */
  boolean owes(Class<?> type) {
    String name = type.getName().replace('.', '/');
    return !table.of(name).isEmpty()
        && isJdk(type.getClassLoader(), name)
        && !hooked.contains(name);
  }

  /** What went wrong, or null. The JVM ignores whatever a transformer throws. */
  String fault() {
    return fault;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
    if (name == null || !isJdk(loader, name) || isExempt(name)) {
      return null;
    }
    Guard.pause();
    try {
      return rewrite(name, bytes, loaded == null);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      if (!table.of(name).isEmpty()) {
        fail(name, e.toString());
      }
      return null;
    } finally {
      Guard.resume();
    }
  }

  // The system loader has a few of the JDK's modules, such as jdk.random.
  private boolean isJdk(ClassLoader loader, String name) {
    return loader == null || loader == platform || (loader == system && !table.of(name).isEmpty());
  }

  // JDK 8 may find the compiler through these loaders. No test runs it, and it is large.
  private static boolean isExempt(String name) {
    return name.startsWith("testsmith/") || name.startsWith("com/sun/tools/");
  }

  private byte[] rewrite(String name, byte[] bytes, boolean fresh) {
    List<Hook> hooks = new ArrayList<>(table.of(name));
    ClassReader reader = new ClassReader(bytes);
    if (!hooks.isEmpty()) {
      hooked.add(name);
    } else if (!fresh || !namesInitialiser(reader)) {
      return null;
    }
    hooks.add(initialiser);
    // Given the reader, the writer copies the methods that nothing visits without parsing them.
    ClassWriter writer = new ClassWriter(reader, 0);
    Placer placer = new Placer(writer, name, hooks);
    reader.accept(placer, 0);
    for (Hook hook : placer.unplaced) {
      if (hook.essential) {
        fail(name, "it has no method " + hook);
      }
    }
    return writer.toByteArray();
  }

  private static boolean namesInitialiser(ClassReader reader) {
    for (int item = 1; item < reader.getItemCount(); item++) {
      int at = reader.getItem(item);
      if (at > 0
          && reader.readByte(at - 1) == UTF8_TAG
          && reader.readUnsignedShort(at) == INITIALISER.length()
          && reader.readByte(at + 2) == '<') {
        return true;
      }
    }
    return false;
  }

  private void fail(String name, String cause) {
    String why = "cannot guard " + name.replace('/', '.') + " on this JDK: " + cause;
    Guards.log().println(why);
    if (fault == null) {
      fault = why;
      Guard.fail(why);
    }
  }
}
