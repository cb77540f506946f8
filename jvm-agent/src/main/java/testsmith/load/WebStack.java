package testsmith.load;

import java.util.regex.Pattern;

/**
 * Spring MVC, MockMvc and the libraries whose types they exchange with a controller.
 *
 * <p>They take seconds to start and keep large caches. So where a controller is tested through
 * requests, one class loader holds them for all builds, and neither their steps nor their static
 * state are followed. Libraries with state that a test could leak, such as Spring Security, are not
 * among them.
 */
public final class WebStack {
  private static final Pattern OWN =
      Pattern.compile(
          "(org\\.springframework\\.(aop|aot|asm|beans|cglib|context|core|expression|format|http"
              + "|lang|mock|objenesis|stereotype|test|ui|util|validation|web)"
              + "|(jakarta|javax)\\.(annotation|el|servlet|validation|xml\\.bind)"
              + "|org\\.hibernate\\.validator|org\\.apache\\.el|io\\.micrometer\\.(common|observation)"
              + "|com\\.fasterxml|tools\\.jackson|org\\.openapitools\\.jackson|com\\.google\\.gson"
              + "|com\\.jayway\\.jsonpath|net\\.minidev|org\\.hamcrest"
              + "|org\\.reactivestreams|reactor|kotlin|org\\.joda\\.time)\\.");

  private WebStack() {}

  /**
   * Whether a class, by its internal name, is Spring's fake of a container or a session. Those note
   * the temporary folder, the time and a serial number, which says nothing about the subject. So
   * they are left as they are, even where no requests are sent.
   */
  public static boolean isFakeContainer(String name) {
    return name.equals("org/springframework/mock/web/MockServletContext")
        || name.equals("org/springframework/mock/web/MockHttpSession");
  }

  public static boolean holds(String className) {
    return OWN.matcher(className).lookingAt();
  }
}
