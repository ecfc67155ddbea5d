package script.shaded.org.eclipse.jetty;

/** Stands for a library that a fat jar has moved under its own prefix. */
public class Tables {
    public static int size = 1;
}
