package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import testsmith.guard.CallSites;
import testsmith.runtime.Block;
import testsmith.runtime.Guard;
import testsmith.runtime.Invoker;
import testsmith.runtime.Mock;
import testsmith.runtime.Unwritable;
import testsmith.symbolic.Recorder;
import testsmith.symbolic.Recorder.Role;
import testsmith.web.Request;

/**
 * Something that a statement can do: a call, a field access, a cast, an array or a stub. It runs as
 * bytecode in the test's package, so it links and is checked for access as the written test will
 * be. Reflection would also fail on any class with one method whose types are missing.
 */
final class Member {
  private static final String INVOKER = "testsmith/runtime/Invoker";

  /** The first input is dereferenced, so a null there is the test's fault. */
  private final boolean hasReceiver;

  /** The inputs that Kotlin forbids to be null. An array's elements share the first's type. */
  private final int[] nonNull;

  /** The inputs that are arrays or collections whose elements Kotlin forbids to be null. */
  private final int[] nonNullElements;

  private final boolean isArray;

  /** It is one of our recipes or a member of the JDK, so its result follows from its inputs. */
  final boolean isPlatforms;

  private final JsonObject json;
  private final String kind;
  private final String nameAndDescriptor;
  private final String generatedName;
  private final Build build;

  /** It runs none of the subject's code, so a failure is the test's own. */
  private final boolean isSyntax;

  private Invoker invoker;

  /** Null unless the statement makes a lambda that does the action later. */
  private Block block;

  private LinkageError failure;

  Member(JsonObject json, String generatedName, Build build) {
    this.json = json;
    this.generatedName = generatedName;
    this.build = build;
    kind = json.getString("kind");
    nameAndDescriptor = json.getString("name", "") + json.getString("descriptor", "");
    isSyntax = kind.equals("cast") || kind.equals("element");
    isArray = kind.equals("array");
    String owner = json.getString("owner", "");
    isPlatforms = owner.startsWith("testsmith.runtime.") || owner.startsWith("java.");
    nonNull = positions(json, "non_null");
    nonNullElements = positions(json, "non_null_elements");
    hasReceiver = json.getBoolean("has_receiver");
  }

  boolean accepts(Object[] inputs) {
    if (isArray && nonNull.length > 0) {
      return !Arrays.asList(inputs).contains(null);
    }
    for (int input : nonNull) {
      if (inputs[input] == null) {
        return false;
      }
    }
    for (int input : nonNullElements) {
      if (holdsNull(inputs[input])) {
        return false;
      }
    }
    // Only the subject calls mocks, since a written test could not tell its own calls apart.
    return !hasReceiver || (inputs[0] != null && !(inputs[0] instanceof Mock.Instance));
  }

  /** Looks only into what can be read without running the subject's code. */
  private static boolean holdsNull(Object value) {
    if (value instanceof Object[]) {
      return Arrays.asList((Object[]) value).contains(null);
    }
    return value != null && ValueClass.of(value).isPlainList && ((List<?>) value).contains(null);
  }

  static int[] positions(JsonObject json, String name) {
    return json.getArray(name, new JsonArray()).stream()
        .mapToInt(it -> ((Number) it).intValue())
        .toArray();
  }

  /** Runs as the statement at {@code index} of a test whose path condition is being recorded. */
  Object invoke(Object[] inputs, Recorder recorder, int index) throws Throwable {
    Role role = isArray ? Role.ARRAY : isPlatforms ? Role.PLATFORM : Role.CALL;
    if (kind.matches("bean|mock|data|stub")) {
      role = Role.SUPPLY;
    }
    recorder.beginStatement(inputs, role, kind.equals("write") ? json.getString("name") : null);
    return recorder.endStatement(index, invoke(inputs), role);
  }

  Object invoke(Object[] inputs) throws Throwable {
    if (invoker == null) {
      link();
    }
    if (block != null) {
      return block.with(invoker, inputs);
    }
    try {
      return invoker.invoke(inputs);
    } catch (RuntimeException thrown) {
      if (isSyntax) {
        throw new Unwritable("a failed cast or index");
      }
      if (hasReceiver && Promises.isPrescribed(thrown, inputs[0], nameAndDescriptor)) {
        build.accidents.expect(thrown);
      }
      throw thrown;
    }
  }

  private void link() throws ReflectiveOperationException {
    if (failure != null) {
      throw failure;
    }
    Guard.pause();
    try {
      if (json.has("plan")) {
        invoker = planned(json.getObject("plan"));
        return;
      }
      String name = generatedName;
      if (kind.equals("stub")) {
        build.loader.define(name + "Stub", Stubs.generate(name + "Stub", json));
      }
      if (json.getBoolean("is_block")) {
        block =
            (Block)
                build
                    .loader
                    .define(name + "Block", Blocks.generate(name + "Block"))
                    .getConstructor()
                    .newInstance();
      }
      Class<?> generated = build.loader.define(name, generate(name));
      invoker = (Invoker) generated.getConstructor().newInstance();
    } catch (LinkageError unlinkable) {
      failure = unlinkable;
      throw failure;
    } finally {
      Guard.resume();
    }
  }

  /** The statements that are made of other members and of reflection. */
  private Invoker planned(JsonObject plan) {
    try {
      switch (kind) {
        case "bean":
          return new Bean(plan, build);
        case "mock":
          return new Mocks(plan, build);
        case "data":
          return new DataObject(plan, build);
        case "joined":
          return new Joined(plan, build);
        case "on_event_thread":
          return new OnEventThread(plan, build);
        case "closed":
          return new Closed(plan, build);
        case "round_trip":
          return new RoundTrip(build.loader.loadClass(plan.getString("type")));
        case "compiler":
          return new CompiledSamples(plan, build);
        case "control":
          return new Control(plan, build);
        case "request":
          return new Request(plan, build.server());
        case "getters":
          return new Getters(plan, build);
        default:
          throw new IllegalArgumentException("unknown kind of member: " + kind);
      }
    } catch (ReflectiveOperationException missing) {
      throw new LinkageError(missing.toString(), missing);
    }
  }

  private byte[] generate(String name) {
    ClassWriter bytes = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    // A seed may call the JDK's clock or sleep itself, which are controlled at the call site.
    ClassVisitor writer = json.getBoolean("is_guarded") ? new CallSites(bytes, true) : bytes;
    Route route = json.has("route") ? new Route(json.getObject("route")) : null;
    String[] interfaces = route == null ? null : route.interfaces();
    writer.visit(
        Opcodes.V1_8, Opcodes.ACC_PUBLIC, Bytecode.internal(name), null, INVOKER, interfaces);
    GeneratorAdapter constructor = Bytecode.method(writer, "<init>", "()V");
    constructor.loadThis();
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, INVOKER, "<init>", "()V", false);
    constructor.returnValue();
    constructor.endMethod();
    GeneratorAdapter code =
        Bytecode.method(writer, "invoke", "([Ljava/lang/Object;)Ljava/lang/Object;");
    code.valueOf(route == null ? act(code, Bytecode.internal(name)) : route.call(writer, code));
    code.returnValue();
    code.endMethod();
    return bytes.toByteArray();
  }

  /** Emits the action, and returns the type that it leaves on the stack. */
  private Type act(GeneratorAdapter code, String self) {
    String owner = Bytecode.internal(json.getString("owner"));
    String name = json.getString("name");
    String descriptor = json.getString("descriptor");
    Type type = Type.getType(descriptor);
    Type ownerType = Type.getObjectType(owner);
    switch (kind) {
      case "constructor":
        code.newInstance(ownerType);
        code.dup();
        Bytecode.loadInputs(code, 0, type.getArgumentTypes());
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, owner, name, descriptor, false);
        return ownerType;
      case "stub":
        code.visitTypeInsn(Opcodes.NEW, self + "Stub");
        code.dup();
        code.loadArg(0);
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, self + "Stub", name, Stubs.CONSTRUCTOR, false);
        return ownerType;
      case "method":
        boolean isInterface = json.getBoolean("on_interface");
        int virtual = isInterface ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
        Bytecode.loadInputs(code, loadReceiver(code, ownerType), type.getArgumentTypes());
        code.visitMethodInsn(
            hasReceiver ? virtual : Opcodes.INVOKESTATIC, owner, name, descriptor, isInterface);
        return type.getReturnType();
      case "read":
        loadReceiver(code, ownerType);
        build
            .instrumenter
            .withStaticAccess(code)
            .visitFieldInsn(
                hasReceiver ? Opcodes.GETFIELD : Opcodes.GETSTATIC, owner, name, descriptor);
        return type;
      case "write":
        Bytecode.loadInputs(code, 0, ownerType, type);
        build
            .instrumenter
            .withStaticAccess(code)
            .visitFieldInsn(Opcodes.PUTFIELD, owner, name, descriptor);
        return Type.VOID_TYPE;
      case "class":
        code.push(type);
        return Bytecode.OBJECT;
      case "cast":
        Bytecode.loadInputs(code, 0, type);
        return type;
      case "element":
        Type element = Type.getType(descriptor.substring(1));
        Bytecode.loadInputs(code, 0, type, Type.INT_TYPE);
        code.arrayLoad(element);
        return element;
      case "array":
        code.loadArg(0);
        code.push(Type.getType(descriptor.substring(1)));
        String signature = "([Ljava/lang/Object;Ljava/lang/Class;)Ljava/lang/Object;";
        code.visitMethodInsn(Opcodes.INVOKESTATIC, INVOKER, "array", signature, false);
        return Bytecode.OBJECT;
      default:
        throw new IllegalArgumentException("unknown kind of member: " + kind);
    }
  }

  private int loadReceiver(GeneratorAdapter code, Type type) {
    if (hasReceiver) {
      Bytecode.loadInputs(code, 0, type);
    }
    return hasReceiver ? 1 : 0;
  }
}
