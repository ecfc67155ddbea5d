package nsp.act;

import static nsp.read.Contents.MISSING;

import java.util.HashMap;
import java.util.Map;

/** The last objects that calls have returned, so that a client can pass one to the next call. */
public final class Returned {
    public static final String ROOT = "$returned";
    private static final int KEPT = 64;

    private final Map<Integer, Object> byNumber = new HashMap<>();
    private int count;

    /** Gives its key. */
    synchronized String keep(Object object) {
        byNumber.put(count, object);
        byNumber.remove(count - KEPT);
        return ROOT + "[" + count++ + "]";
    }

    public synchronized Object get(Object number) {
        return byNumber.getOrDefault(number, MISSING);
    }
}
