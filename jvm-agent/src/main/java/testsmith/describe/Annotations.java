package testsmith.describe;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.objectweb.asm.tree.AnnotationNode;

/** Reads annotations as ASM's tree holds them, where a list that would be empty is null. */
public final class Annotations {
  private Annotations() {}

  public static List<AnnotationNode> both(
      List<AnnotationNode> visible, List<AnnotationNode> invisible) {
    List<AnnotationNode> all = new ArrayList<>();
    if (visible != null) {
      all.addAll(visible);
    }
    if (invisible != null) {
      all.addAll(invisible);
    }
    return all;
  }

  /** Null if there is none of this descriptor. */
  static AnnotationNode find(List<AnnotationNode> annotations, String descriptor) {
    for (int i = 0; annotations != null && i < annotations.size(); i++) {
      if (annotations.get(i).desc.equals(descriptor)) {
        return annotations.get(i);
      }
    }
    return null;
  }

  static boolean has(List<AnnotationNode> annotations, Pattern wanted) {
    return annotations != null
        && annotations.stream().anyMatch(it -> wanted.matcher(it.desc).matches());
  }

  @SuppressWarnings("unchecked")
  public static <T> T value(AnnotationNode annotation, String name, T otherwise) {
    for (int pair = 0; annotation.values != null && pair < annotation.values.size(); pair += 2) {
      if (annotation.values.get(pair).equals(name)) {
        return (T) annotation.values.get(pair + 1);
      }
    }
    return otherwise;
  }
}
