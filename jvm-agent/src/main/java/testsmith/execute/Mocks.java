package testsmith.execute;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import testsmith.runtime.Callback;
import testsmith.runtime.Invoker;
import testsmith.runtime.Journal;
import testsmith.runtime.Mock;

/** The mocks that one statement makes. By itself, it is a statement that gives its only mock. */
final class Mocks extends Invoker {
  private final List<String> owners = new ArrayList<>();

  /** Null where it is the static methods that are mocked. */
  private final List<MockClass> classes = new ArrayList<>();

  private final List<Map<String, Mock.Script[]>> scripts = new ArrayList<>();
  private final int methods;
  private final boolean hasMockito;

  Mocks(JsonObject plan, Build build) throws ReflectiveOperationException {
    for (Object element : plan.getArray("mocks")) {
      JsonObject mock = (JsonObject) element;
      String owner = mock.getString("class");
      owners.add(Bytecode.internal(owner));
      classes.add(mock.getBoolean("is_static") ? null : build.mockClass(owner));
      scripts.add(new HashMap<>());
    }
    JsonArray all = plan.getArray("methods");
    methods = all.size();
    hasMockito = plan.getBoolean("has_mockito");
    for (int number = 0; number < methods; number++) {
      JsonObject method = all.getObject(number);
      Mock.Script script = new Mock.Script();
      script.number = number;
      script.answers = Member.positions(method, "answers");
      script.later = method.getInt("later", -1);
      JsonArray callbacks = method.getArray("callbacks");
      script.callbacks = new Callback[callbacks.size()];
      for (int i = 0; i < script.callbacks.length; i++) {
        script.callbacks[i] = callback(callbacks.getObject(i), build);
      }
      script.key = method.get("key");
      script.failures = Member.positions(method, "failures");
      script.selector = method.getString("selector");
      script.selectorAt = method.getInt("selector_at");
      for (Object signature : method.getArray("signatures")) {
        scripts
            .get(method.getInt("mock"))
            .merge(
                (String) signature, new Mock.Script[] {script}, (old, one) -> append(old, script));
      }
    }
  }

  private static Callback callback(JsonObject plan, Build build)
      throws ReflectiveOperationException {
    Class<?> owner = build.loader.loadClass(plan.getString("owner"));
    return new Callback(
        (Method) Bean.find(owner, plan.getString("name"), plan.getString("descriptor")),
        plan.getInt("at"),
        Member.positions(plan, "passed"),
        plan.getBoolean("gives_result"),
        plan.getBoolean("gives_list"));
  }

  private static Mock.Script[] append(Mock.Script[] scripts, Mock.Script last) {
    Mock.Script[] longer = Arrays.copyOf(scripts, scripts.length + 1);
    longer[scripts.length] = last;
    return longer;
  }

  @Override
  public Object invoke(Object[] inputs) throws Throwable {
    Journal journal = newJournal();
    journal.owner = make(inputs, journal)[0];
    return journal.owner;
  }

  Journal newJournal() {
    return new Journal(methods);
  }

  Object[] make(Object[] inputs, Journal journal) throws Throwable {
    Object[] made = new Object[classes.size()];
    for (int i = 0; i < made.length; i++) {
      Mock mock = new Mock(scripts.get(i), inputs, journal, hasMockito);
      if (classes.get(i) == null) {
        mock.standInFor(owners.get(i));
      } else {
        made[i] = classes.get(i).newInstance(mock);
      }
    }
    return made;
  }
}
