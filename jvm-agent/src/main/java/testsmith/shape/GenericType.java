package testsmith.shape;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.signature.SignatureReader;
import org.objectweb.asm.signature.SignatureVisitor;

/** A class with its type arguments, filled in as it visits a signature. An array is a list. */
final class GenericType extends SignatureVisitor {
  /** An internal name, or the descriptor of a primitive. */
  String name = "java/lang/Object";

  final List<GenericType> arguments = new ArrayList<>();
  private final Map<String, GenericType> variables;

  GenericType(Map<String, GenericType> variables) {
    super(Opcodes.ASM9);
    this.variables = variables;
  }

  static GenericType of(Type type) {
    return parse(type.getDescriptor(), Collections.emptyMap());
  }

  static GenericType parse(String signature, Map<String, GenericType> variables) {
    GenericType type = new GenericType(variables);
    new SignatureReader(signature).acceptType(type);
    return type;
  }

  String simpleName() {
    return name.substring(name.lastIndexOf('/') + 1);
  }

  /** The type of a collection's elements or of a map's values. */
  GenericType lastArgument() {
    return arguments.isEmpty() ? new GenericType(variables) : arguments.get(arguments.size() - 1);
  }

  @Override
  public void visitBaseType(char descriptor) {
    name = String.valueOf(descriptor);
  }

  @Override
  public void visitClassType(String internalName) {
    name = internalName;
  }

  @Override
  public void visitTypeVariable(String variable) {
    if (variables.containsKey(variable)) {
      name = variables.get(variable).name;
      arguments.addAll(variables.get(variable).arguments);
    }
  }

  @Override
  public SignatureVisitor visitArrayType() {
    name = "java/util/List";
    return visitTypeArgument(INSTANCEOF);
  }

  @Override
  public SignatureVisitor visitTypeArgument(char wildcard) {
    arguments.add(new GenericType(variables));
    return lastArgument();
  }
}
