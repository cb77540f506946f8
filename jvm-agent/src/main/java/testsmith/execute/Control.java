package testsmith.execute;

import com.grack.nanojson.JsonObject;
import java.awt.Component;
import java.awt.Container;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.swing.JComboBox;
import javax.swing.JScrollBar;
import javax.swing.JSpinner;
import javax.swing.text.JTextComponent;
import testsmith.runtime.Invoker;
import testsmith.runtime.Journal;
import testsmith.runtime.Unwritable;

/** Finds one of a Swing component's controls, and uses it as a person could or looks at it. */
final class Control extends Invoker {
  private final Class<?> type;

  /** The field or the getter that gives it. Null if there is none. */
  private final Member accessor;

  private final boolean isItself;

  /** Its place among the children of its type, or -1 if the second input says. */
  private final int index;

  /** Each is called on the result of the one before. */
  private final List<Method> calls = new ArrayList<>();

  private final boolean isAction;
  private final boolean selects;

  /** Whether the action's arguments are the last input, and not zero. */
  private final boolean takesValue;

  Control(JsonObject plan, Build build) throws ReflectiveOperationException {
    type = build.loader.loadClass(plan.getString("type"));
    accessor = plan.isNumber("accessor") ? build.member(plan.getInt("accessor")) : null;
    isItself = plan.getBoolean("is_itself");
    index = plan.getInt("index", -1);
    isAction = plan.getBoolean("is_action");
    selects = plan.getArray("calls").contains("setSelectedIndex");
    takesValue = plan.getBoolean("takes_value");
    Class<?> owner = type;
    for (Object name : plan.getArray("calls")) {
      calls.add(method(owner, (String) name, plan.getInt("arguments")));
      owner = calls.get(calls.size() - 1).getReturnType();
    }
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Object value = find(inputs);
    if (!isAction && value == null) {
      return Journal.UNKNOWN;
    }
    Object argument = takesValue ? inputs[inputs.length - 1] : Integer.valueOf(0);
    boolean selectsNothing = selects && (Integer) argument < 0;
    if (isAction && (argument == null || selectsNothing || !isUsable((Component) value))) {
      throw new Unwritable("a control that nobody could use");
    }
    for (Method call : calls) {
      Object[] arguments = new Object[call.getParameterCount()];
      Arrays.fill(arguments, argument);
      try {
        value = call.invoke(value, arguments);
      } catch (InvocationTargetException thrown) {
        throw isSwings(thrown.getCause())
            ? new Unwritable("a value that the control rejects")
            : thrown.getCause();
      }
    }
    return value;
  }

  private Object find(Object[] inputs) throws Throwable {
    if (isItself || accessor != null) {
      return isItself ? inputs[0] : accessor.invoke(new Object[] {inputs[0]});
    }
    List<Object> found = new ArrayList<>();
    addChildren((Container) inputs[0], found);
    int at = index >= 0 ? index : (Integer) inputs[1];
    return at >= 0 && at < found.size() ? found.get(at) : null;
  }

  /** As the suite's helper does. The parts of a control depend on the look and feel. */
  private void addChildren(Container parent, List<Object> found) {
    for (Component child : parent.getComponents()) {
      if (type.isInstance(child)) {
        found.add(child);
      } else if (child instanceof Container
          && !(child instanceof JComboBox
              || child instanceof JScrollBar
              || child instanceof JSpinner)) {
        addChildren((Container) child, found);
      }
    }
  }

  private static boolean isUsable(Component control) {
    return control != null
        && control.isEnabled()
        && control.isVisible()
        && (!(control instanceof JTextComponent) || ((JTextComponent) control).isEditable());
  }

  /** Whether it was thrown before any listener of the subject's ran. */
  private static boolean isSwings(Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (!frame.getClassName().matches("(javax?|jdk|sun)\\..*")) {
        return thrown instanceof RuntimeException
            && frame.getClassName().equals(Control.class.getName());
      }
    }
    return false;
  }

  private static Method method(Class<?> owner, String name, int arguments)
      throws NoSuchMethodException {
    for (Method method : owner.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == arguments) {
        return method;
      }
    }
    throw new NoSuchMethodException(owner.getName() + "." + name);
  }
}
