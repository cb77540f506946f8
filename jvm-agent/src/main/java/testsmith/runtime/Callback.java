package testsmith.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Runs a function, or one method of a listener, that the subject gave to a mocked method. */
public final class Callback {
  /** The mocked method returns what the function does. */
  final boolean givesResult;

  /** It returns that in a list, as a query does with the row that a mapper made. */
  private final boolean givesList;

  private final Method function;
  private final int position;

  /** Where the function's arguments are among a statement's inputs. */
  private final int[] passed;

  private final Object[] zeros;

  /** {@code position} is the function's, among the arguments of the mocked method. */
  public Callback(
      Method function, int position, int[] passed, boolean givesResult, boolean givesList) {
    this.givesList = givesList;
    this.function = function;
    this.position = position;
    this.passed = passed;
    this.givesResult = givesResult;
    Class<?>[] types = function.getParameterTypes();
    zeros = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      zeros[i] = Array.get(Array.newInstance(types[i], 1), 0);
    }
  }

  boolean isWanted(Object[] inputs) {
    for (int input : passed) {
      if (inputs[input] != Answers.Special.DEFAULT) {
        return true;
      }
    }
    return false;
  }

  Object run(Object[] received, Object[] inputs) throws Throwable {
    Object[] arguments = zeros.clone();
    for (int i = 0; i < Math.min(arguments.length, passed.length); i++) {
      if (!(inputs[passed[i]] instanceof Answers.Special)) {
        arguments[i] = inputs[passed[i]];
      }
    }
    try {
      Object result = function.invoke(received[position], arguments);
      return givesList ? Arrays.asList(result) : result;
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    }
  }
}
