package nsp.read;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/** Where each object is read in full. Between walks only identity hashes are kept, and never the objects. */
final class Homes {
    private Map<Object, Node> claimed;
    /** An identity hash above, and the round in which the walk came to it below. */
    private long[] arrivals = {};

    private int count;
    private long[] earlier;
    private boolean isSorted;

    void begin() {
        earlier = Arrays.copyOf(arrivals, count);
        isSorted = false;
        claimed = new IdentityHashMap<>(count);
        count = 0;
    }

    void end() {
        claimed = null;
    }

    Node of(Object object) {
        return claimed.get(object);
    }

    void claim(Object object, Node node, int round) {
        claimed.put(object, node);
        node.tenant = System.identityHashCode(object);
        if (count == arrivals.length) {
            arrivals = Arrays.copyOf(arrivals, 2 * count + 64);
        }
        arrivals[count++] = (long) node.tenant << Integer.SIZE | round;
    }

    /** The round in which the last walk came to this object's home, or -1. A clash of hashes only costs a wait. */
    int lastRound(Object object) {
        if (!isSorted) {
            Arrays.sort(earlier);
            isSorted = true;
        }
        int hash = System.identityHashCode(object);
        int found = Arrays.binarySearch(earlier, (long) hash << Integer.SIZE);
        int at = found < 0 ? -found - 1 : found;
        return at < earlier.length && earlier[at] >> Integer.SIZE == hash ? (int) earlier[at] : -1;
    }
}
