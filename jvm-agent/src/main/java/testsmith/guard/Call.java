package testsmith.guard;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** A call, to be put into a JDK method, of a public static method in {@code testsmith.runtime}. */
final class Call {
  private static final Map<Class<?>, Method[]> methods = new HashMap<>();

  private final String owner;
  private final String name;
  private final String descriptor;
  private final Object[] arguments;

  private Call(Method hook, Object[] arguments) {
    this.owner = Type.getInternalName(hook.getDeclaringClass());
    this.name = hook.getName();
    this.descriptor = Type.getMethodDescriptor(hook);
    this.arguments = arguments;
  }

  /** Each argument is an {@link Operand} or a constant. They follow any already on the stack. */
  static Call to(Class<?> owner, String name, Object... arguments) {
    if (!methods.containsKey(owner)) {
      methods.put(owner, owner.getDeclaredMethods());
      initialise(owner);
    }
    for (Method method : methods.get(owner)) {
      if (method.getName().equals(name) && Modifier.isPublic(method.getModifiers())) {
        return new Call(method, arguments);
      }
    }
    throw new IllegalArgumentException(owner.getName() + " has no hook named " + name);
  }

  /** An initialiser that ran on a hook's first use could reach that same hook. */
  static void initialise(Class<?> type) {
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  void emit(MethodVisitor code, Site site) {
    for (Object argument : arguments) {
      if (argument instanceof Operand) {
        ((Operand) argument).load(code, site);
      } else {
        code.visitLdcInsn(argument);
      }
    }
    code.visitMethodInsn(INVOKESTATIC, owner, name, descriptor, false);
  }

  /** The JDK method that a call is put into. */
  static final class Site {
    final String owner;
    final boolean isStatic;
    final String descriptor;

    Site(String owner, boolean isStatic, String descriptor) {
      this.owner = owner;
      this.isStatic = isStatic;
      this.descriptor = descriptor;
    }
  }

  /** A value of the hooked method: its receiver, a parameter, or a field of another operand. */
  static final class Operand {
    static final Operand THIS = new Operand(-1, null, null, null);
    static final Operand FIRST = new Operand(0, null, null, null);
    static final Operand SECOND = new Operand(1, null, null, null);
    static final Operand THIRD = new Operand(2, null, null, null);

    private final int parameter;
    private final Operand holder;
    private final String field;
    private final String fieldType;

    private Operand(int parameter, Operand holder, String field, String fieldType) {
      this.parameter = parameter;
      this.holder = holder;
      this.field = field;
      this.fieldType = fieldType;
    }

    Operand field(String name, String descriptor) {
      return new Operand(parameter, this, name, descriptor);
    }

    Type load(MethodVisitor code, Site site) {
      if (holder != null) {
        code.visitFieldInsn(GETFIELD, holder.load(code, site).getInternalName(), field, fieldType);
        return Type.getType(fieldType);
      }
      if (parameter < 0) {
        code.visitVarInsn(ALOAD, 0);
        return Type.getObjectType(site.owner);
      }
      Type type = Type.getArgumentTypes(site.descriptor)[parameter];
      code.visitVarInsn(type.getOpcode(ILOAD), slot(site));
      return type;
    }

    /** The local variable that holds the receiver or the parameter. */
    int slot(Site site) {
      Type[] types = Type.getArgumentTypes(site.descriptor);
      int slot = site.isStatic || parameter < 0 ? 0 : 1;
      for (int i = 0; i < parameter; i++) {
        slot += types[i].getSize();
      }
      return slot;
    }
  }
}
