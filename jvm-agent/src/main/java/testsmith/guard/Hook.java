package testsmith.guard;

/** An edit, and the methods of a class that get it. */
final class Hook {
  final Edit edit;

  /** Whether running without this hook is unacceptable. */
  final boolean essential;

  private final String name;
  private final String descriptorStart;

  /**
   * The pattern is a method's name, or {@code *} for any, and then as much of the descriptor as
   * matters. It ends in {@code ?} if some JDKs have no such method, or have it as a native one.
   */
  Hook(String pattern, Edit edit) {
    this.edit = edit;
    this.essential = !pattern.endsWith("?");
    String method = essential ? pattern : pattern.substring(0, pattern.length() - 1);
    int parenthesis = method.indexOf('(');
    this.name = parenthesis < 0 ? method : method.substring(0, parenthesis);
    this.descriptorStart = method.substring(name.length());
  }

  boolean matches(String method, String descriptor) {
    return (name.equals(method) || name.equals("*")) && descriptor.startsWith(descriptorStart);
  }

  @Override
  public String toString() {
    return name + descriptorStart;
  }
}
