package testsmith.runtime;

/** Hands JaCoCo's probes the array that they write to. */
public final class Probes {
  private static boolean[][] classes = new boolean[0][];
  private static boolean[][] duringInitialisers = classes;

  private Probes() {}

  /** Hits go to the second table while a class initialiser runs. The two may be the same. */
  public static void use(boolean[][] ordinary, boolean[][] initialisers) {
    classes = ordinary;
    duringInitialisers = initialisers;
  }

  public static boolean[] of(int classNumber) {
    return (Steps.initialising == 0 ? classes : duringInitialisers)[classNumber];
  }
}
