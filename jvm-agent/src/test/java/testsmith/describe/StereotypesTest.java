package testsmith.describe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import testsmith.load.ClassPath;

/** The nested classes are the samples. */
class StereotypesTest {
  private final ClassFiles files;
  private final Stereotypes stereotypes;

  interface Mailer {
    void send(String to, String text);
  }

  static class Address {
    String city;

    String getCity() {
      return city;
    }
  }

  static class Customer {
    public Address home;
    public Customer referrer;
  }

  static class Greeter {
    final Mailer mailer;

    Greeter(Mailer mailer) {
      this.mailer = mailer;
    }

    void greet(String name) {
      String desk = "desk";
      mailer.send(desk, name.trim());
      mailer.send(name, "hello");
      mailer.send("archive", name);
    }
  }

  static class Outbox {
    final Mailer mailer;
    final List<String> waiting = Collections.emptyList();

    Outbox(Mailer mailer) {
      this.mailer = mailer;
    }
  }

  static class Forwarder implements Mailer {
    final Mailer next;

    Forwarder(Mailer next) {
      this.next = next;
    }

    @Override
    public void send(String to, String text) {
      next.send(to, text);
    }
  }

  StereotypesTest() throws Exception {
    File folder = new File(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    files = new ClassFiles(new ClassPath(Collections.singletonList(folder.getPath())));
    stereotypes = new Stereotypes(files);
  }

  private ClassNode node(Class<?> sample) {
    return ClassFiles.parse(files.bytes(Type.getInternalName(sample)), 0);
  }

  @Test
  void aClassOfValuesAndOfOtherDataIsDataEvenIfItRefersToItself() {
    assertTrue(stereotypes.isData(node(Customer.class)));
    assertFalse(stereotypes.isData(node(Greeter.class)));
  }

  @Test
  void aServiceHasCollaboratorsButNoStateAndIsNoDecorator() {
    assertTrue(stereotypes.isService(node(Greeter.class)));
    assertFalse(stereotypes.isService(node(Outbox.class)));
    assertFalse(stereotypes.isService(node(Forwarder.class)));
    assertFalse(stereotypes.isService(node(Customer.class)));
  }

  @Test
  void aKeyIsAConstantFirstArgumentEvenThroughALocal() {
    TreeSet<Object> keys = new TreeSet<>();
    node(Greeter.class).methods.forEach(it -> keys.addAll(CallKeys.of(it).values()));

    assertEquals("[archive, desk]", keys.toString());
  }
}
