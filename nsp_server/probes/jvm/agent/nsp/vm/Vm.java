package nsp.vm;

import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;

/** What the JVMTI library provides. */
public final class Vm {
    private Vm() {}

    /** Fills the array. False once the daemon has gone or the JVM is exiting. */
    public static native boolean receive(int connection, byte[] into);

    public static native void transmit(int connection, byte[] from, int size);

    public static native void hangUp(int connection);

    /** Rises whenever a class is linked. */
    public static native int preparedCount();

    public static native Class<?>[] loadedClasses();

    public static native boolean isInitialised(Class<?> type);

    /** The declared fields, or none if the class is not linked yet. */
    static native Slot[] fields(Class<?> type);

    /** The declared methods that have these modifiers, with nulls in between. */
    public static native Method[] methods(Class<?> type, int modifiers);

    public static native byte[] bytecodes(Class<?> type, String nameAndDescriptor);

    public static native byte[] constantPool(Class<?> type);

    static native Object staticReference(Class<?> type, long field);

    static native long staticBits(Class<?> type, long field, char kind);

    // These three run the code of `base`, whatever a subclass has put in its place.

    public static native Iterator<?> iteratorAs(Object collection, Class<?> base);

    public static native Set<Map.Entry<?, ?>> entriesAs(Object map, Class<?> base);

    public static native int sizeAs(Object container, Class<?> base);

    /**
     * The threads, and what their frames and native code hold. If the class's `main` is running, this also stores its
     * variables by slot, and its place in the bytecode.
     */
    public static native Object[] roots(Thread[] ours, Class<?> main, Object[] variables, int[] position);

    /** Strongly reachable objects of exactly the wanted classes. The app is paused while the heap is traced. */
    static native Object[] instances(Thread[] ours, Class<?>[] wanted, Class<?>[] weak, int[] referents, int most);
}
