package testsmith.runtime;

import java.lang.reflect.Field;
import java.util.Optional;

/** Tells whether an entity that a mock found by an identifier has that identifier. */
final class Identifiers {
  private static final ClassValue<Optional<Field>> ID =
      new ClassValue<Optional<Field>>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
          try {
            for (Field field : type.getDeclaredFields()) {
              if (field.getName().equals("id")) {
                field.setAccessible(true);
                return Optional.of(field);
              }
            }
          } catch (LinkageError | RuntimeException unreadable) {
            return Optional.empty();
          }
          return type.getSuperclass() == null ? Optional.empty() : get(type.getSuperclass());
        }
      };

  private Identifiers() {}

  /**
   * {@code method} is a name with a descriptor. An entity whose identifier is unset contradicts
   * nothing.
   */
  static boolean contradicts(String method, Object[] arguments, Object answer)
      throws IllegalAccessException {
    Object entity = answer instanceof Optional ? ((Optional<?>) answer).orElse(null) : answer;
    Object asked = arguments.length == 0 ? null : arguments[arguments.length - 1];
    if (entity == null
        || !(asked instanceof Integer || asked instanceof Long)
        || !(method.contains("ById(") || method.startsWith("find(") || method.startsWith("get("))) {
      return false;
    }
    Optional<Field> field = ID.get(entity.getClass());
    Object id = field.isPresent() ? field.get().get(entity) : null;
    long own = id instanceof Integer || id instanceof Long ? ((Number) id).longValue() : 0;
    return own != 0 && own != ((Number) asked).longValue();
  }
}
