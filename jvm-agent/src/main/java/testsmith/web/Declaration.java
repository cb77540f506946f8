package testsmith.web;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.signature.SignatureReader;
import org.objectweb.asm.signature.SignatureVisitor;
import org.objectweb.asm.signature.SignatureWriter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** A method of a controller as Spring sees it, with the annotations of those that it overrides. */
final class Declaration {
  final String owner;
  final MethodNode method;
  final Annotated annotated = new Annotated();
  final List<Parameter> parameters = new ArrayList<>();

  static final class Parameter {
    final Annotated annotated = new Annotated();
    String signature;

    /** Null if Spring cannot learn it. */
    String name;
  }

  /** Only Spring before 6.1 {@code readsLocals}, for the names of parameters. */
  Declaration(String owner, MethodNode method, List<ClassNode> ancestry, boolean readsLocals) {
    this.owner = owner;
    this.method = method;
    List<String> signatures = signatures(method.signature != null ? method.signature : method.desc);
    int local = 1;
    for (Type type : Type.getArgumentTypes(method.desc)) {
      Parameter parameter = new Parameter();
      int position = parameters.size();
      parameter.signature = signatures.get(position);
      if (method.parameters != null) {
        parameter.name = method.parameters.get(position).name;
      } else if (readsLocals) {
        parameter.name = nameOfLocal(local);
      }
      local += type.getSize();
      parameters.add(parameter);
    }
    for (ClassNode ancestor : ancestry) {
      ancestor.methods.stream().filter(this::overrides).forEach(this::inherit);
    }
  }

  private boolean overrides(MethodNode other) {
    String start = method.desc.substring(0, method.desc.indexOf(')') + 1);
    return other.name.equals(method.name)
        && other.desc.startsWith(start)
        && (other.access & Opcodes.ACC_STATIC) == 0;
  }

  private void inherit(MethodNode other) {
    annotated.with(other.visibleAnnotations);
    for (int i = 0; other.visibleParameterAnnotations != null && i < parameters.size(); i++) {
      parameters.get(i).annotated.with(other.visibleParameterAnnotations[i]);
    }
  }

  private String nameOfLocal(int index) {
    return method.localVariables == null
        ? null
        : method.localVariables.stream()
            .filter(variable -> variable.index == index)
            .map(variable -> variable.name)
            .findFirst()
            .orElse(null);
  }

  private static List<String> signatures(String ofMethod) {
    List<SignatureWriter> writers = new ArrayList<>();
    new SignatureReader(ofMethod)
        .accept(
            new SignatureVisitor(Opcodes.ASM9) {
              @Override
              public SignatureVisitor visitParameterType() {
                writers.add(new SignatureWriter());
                return writers.get(writers.size() - 1);
              }
            });
    List<String> signatures = new ArrayList<>();
    writers.forEach(writer -> signatures.add(writer.toString()));
    return signatures;
  }
}
