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

  /** The result is immutable and cannot fail to be made, so it may be written where it is used. */
  boolean inline() default false;
}
