package testsmith.execute;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import testsmith.runtime.Invoker;
import testsmith.runtime.Unwritable;

/** Serialises an object and reads it back, as the suite's helper of this name does. */
final class RoundTrip extends Invoker {
  private final Class<?> type;

  RoundTrip(Class<?> type) {
    this.type = type;
  }

  @Override
  @SuppressWarnings("BanSerializableRead") // It reads only what it has just written.
  public Object invoke(Object[] inputs) throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(inputs[0]);
    } catch (NotSerializableException refused) {
      if (refused.getStackTrace()[0].getClassName().startsWith("java.")) {
        throw new Unwritable("an object that holds one which cannot be serialised");
      }
      throw refused;
    }
    Object copy = new Reader(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    if (copy != null && !type.isInstance(copy)) {
      throw new Unwritable("a copy of another class");
    }
    return copy;
  }

  /** The JDK would look for classes in the agent's loader, since that is the nearest caller's. */
  private final class Reader extends ObjectInputStream {
    Reader(InputStream in) throws IOException {
      super(in);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass described)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(described.getName(), false, type.getClassLoader());
      } catch (ClassNotFoundException primitive) {
        return super.resolveClass(described);
      }
    }
  }
}
