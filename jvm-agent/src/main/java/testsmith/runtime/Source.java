package testsmith.runtime;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * How a recipe is written in a test. {@code $0} is an argument, {@code $*} the spread of the last
 * one, {@code $T} the type argument, {@code $dir} the temporary folder as a {@code Path}, and a
 * name in braces a class to import.
 */
@Target(ElementType.METHOD)
public @interface Source {
  String value();

  /**
   * How it is written in Kotlin, where dropping {@code new} is not enough. Here {@code $T} is the
   * type arguments in their brackets, or nothing if the compiler can infer them.
   */
  String kotlin() default "";

  /** A plainer form in Kotlin, for a collection that is only passed where it is read-only. */
  String readOnly() default "";

  /** {@code java} or {@code kotlin}, if the search is to use it in tests of that language alone. */
  String only() default "";

  /** The class of the result, where that is a library's and so the recipe cannot declare it. */
  String gives() default "";

  /** The result is immutable and cannot fail to be made, so it may be written where it is used. */
  boolean inline() default false;

  /** It makes a number from its digits. Only the solver uses it, as most texts are no numbers. */
  boolean fromDigits() default false;
}
