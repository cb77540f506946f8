package testsmith.describe;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.LinkedHashSet;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** What a method's code mentions: constants, types that it tests for, fields and callees. */
public final class CodeFacts extends MethodVisitor {
  private static final int MAX_TEXT = 200;

  private final MethodNode method;
  private final Set<Long> integers = new LinkedHashSet<>();
  private final Set<Long> floatBits = new LinkedHashSet<>();
  private final Set<String> texts = new LinkedHashSet<>();
  private final Set<String> tested = new LinkedHashSet<>();
  private final Set<String> casts = new LinkedHashSet<>();
  private final Set<String> fieldsRead = new LinkedHashSet<>();
  private final Set<String> fieldsWritten = new LinkedHashSet<>();
  private final Set<Integer> localsRead = new LinkedHashSet<>();
  private final Set<Handle> callees = new LinkedHashSet<>();

  /** A call through an interface may reach an object that the method has just constructed. */
  private final Set<Handle> throughInterfaces = new LinkedHashSet<>();

  private final Set<String> constructed = new LinkedHashSet<>();

  /** The name of an enum's constant that was just read, which the code may use as a text. */
  private String lastConstant;

  public CodeFacts(MethodNode method) {
    super(Opcodes.ASM9);
    this.method = method;
    method.instructions.accept(this);
    for (String made : constructed) {
      for (Handle call : throughInterfaces) {
        callees.add(new Handle(call.getTag(), made, call.getName(), call.getDesc(), false));
      }
    }
  }

  public Set<Handle> callees() {
    return callees;
  }

  public void addTo(JsonObject json) {
    JsonArray units = new JsonArray();
    for (String text : texts) {
      // As UTF-16 units, since JSON readers refuse a lone surrogate.
      JsonArray one = new JsonArray();
      for (int i = 0; i < text.length(); i++) {
        one.add((int) text.charAt(i));
      }
      units.add(one);
    }
    JsonArray calls = new JsonArray();
    for (Handle callee : callees) {
      calls.add(
          JsonArray.from(callee.getOwner().replace('/', '.'), callee.getName(), callee.getDesc()));
    }
    json.put("integers", new JsonArray(integers));
    json.put("float_bits", new JsonArray(floatBits));
    json.put("texts", units);
    json.put("tested_types", new JsonArray(tested));
    json.put("cast_types", new JsonArray(casts));
    json.put("fields_read", new JsonArray(fieldsRead));
    json.put("fields_written", new JsonArray(fieldsWritten));
    json.put("parameters", parameters());
    json.put("calls", calls);
    json.put("is_accessor", isAccessor());
    // Kotlin's compiler leaves this local for debuggers.
    json.put(
        "is_inline",
        method.localVariables != null
            && method.localVariables.stream()
                .anyMatch(it -> it.name.equals("$i$f$" + method.name)));
  }

  /**
   * Whether the method only reads one field, only assigns its parameters to fields, or only calls
   * the setter of its own name and returns its object.
   */
  private boolean isAccessor() {
    boolean isFluentSetter = false;
    for (AbstractInsnNode node : method.instructions) {
      int opcode = node.getOpcode();
      boolean isMove =
          opcode < 0
              || node instanceof VarInsnNode
              || opcode == Opcodes.GETFIELD
              || opcode == Opcodes.PUTFIELD
              || (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN);
      boolean callsSuper = opcode == Opcodes.INVOKESPECIAL && method.name.equals("<init>");
      boolean callsSetter =
          opcode == Opcodes.INVOKEVIRTUAL
              && ((MethodInsnNode) node).name.equalsIgnoreCase("set" + method.name);
      if (!isMove && !callsSuper && !callsSetter && !checksKotlinsNull(node)) {
        return false;
      }
      isFluentSetter |= callsSetter;
    }
    return (method.desc.endsWith(")V") || isFluentSetter)
        ? fieldsRead.isEmpty()
        : method.desc.startsWith("()") && fieldsRead.size() == 1 && fieldsWritten.isEmpty();
  }

  private static boolean checksKotlinsNull(AbstractInsnNode node) {
    AbstractInsnNode call = node.getOpcode() == Opcodes.LDC ? node.getNext() : node;
    return call instanceof MethodInsnNode
        && ((MethodInsnNode) call).name.equals("checkNotNullParameter");
  }

  private JsonArray parameters() {
    JsonArray parameters = new JsonArray();
    int local = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
    for (Type type : Type.getArgumentTypes(method.desc)) {
      JsonObject parameter = new JsonObject();
      parameter.put("is_read", localsRead.contains(local));
      for (int i = 0; method.localVariables != null && i < method.localVariables.size(); i++) {
        if (method.localVariables.get(i).index == local) {
          parameter.putIfAbsent("name", method.localVariables.get(i).name);
        }
      }
      parameters.add(parameter);
      local += type.getSize();
    }
    return parameters;
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.ICONST_2 && opcode <= Opcodes.ICONST_5) {
      integers.add((long) opcode - Opcodes.ICONST_0);
    }
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    if (opcode != Opcodes.NEWARRAY) {
      integers.add((long) operand);
    }
  }

  @Override
  public void visitVarInsn(int opcode, int local) {
    if (opcode <= Opcodes.ALOAD) {
      localsRead.add(local);
    }
  }

  @Override
  public void visitLdcInsn(Object value) {
    if (value instanceof Integer || value instanceof Long) {
      integers.add(((Number) value).longValue());
    } else if (value instanceof Number) {
      floatBits.add(Double.doubleToLongBits(((Number) value).doubleValue()));
    } else if (value instanceof String && ((String) value).length() <= MAX_TEXT) {
      texts.add((String) value);
    } else if (value instanceof Type && ((Type) value).getSort() != Type.METHOD) {
      tested.add(((Type) value).getDescriptor());
    }
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    if (opcode == Opcodes.INSTANCEOF || opcode == Opcodes.CHECKCAST) {
      (opcode == Opcodes.INSTANCEOF ? tested : casts).add(Type.getObjectType(type).getDescriptor());
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    boolean reads = opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC;
    (reads ? fieldsRead : fieldsWritten).add(name);
    lastConstant =
        opcode == Opcodes.GETSTATIC && descriptor.equals('L' + owner + ';') ? name : null;
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
    for (int i = 0; i < labels.length; i++) {
      if (!labels[i].equals(otherwise)) {
        integers.add((long) min + i);
      }
    }
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
    for (int key : keys) {
      integers.add((long) key);
    }
  }

  @Override
  public void visitMethodInsn(int opcode, String owner, String name, String desc, boolean itf) {
    Handle callee = new Handle(Opcodes.H_INVOKEVIRTUAL, owner, name, desc, false);
    callees.add(callee);
    if (!owner.startsWith("java/") && itf) {
      throughInterfaces.add(callee);
    } else if (!owner.startsWith("java/") && name.equals("<init>")) {
      constructed.add(owner);
    }
    if (owner.equals("java/lang/Class") && name.equals("isArray")) {
      tested.add("[I");
      tested.add("[Ljava/lang/Object;");
    }
    if (lastConstant != null && (name.equals("name") || name.equals("toString"))) {
      texts.add(lastConstant);
    }
    lastConstant = null;
  }

  @Override
  public void visitInvokeDynamicInsn(String name, String desc, Handle factory, Object... values) {
    for (Object value : values) {
      if (value instanceof Handle) {
        Handle target = (Handle) value;
        visitMethodInsn(0, target.getOwner(), target.getName(), target.getDesc(), false);
      } else if (value instanceof String && factory.getName().equals("makeConcatWithConstants")) {
        for (String piece : ((String) value).split("[\u0001\u0002]", -1)) {
          visitLdcInsn(piece);
        }
      } else {
        visitLdcInsn(value);
      }
    }
  }
}
