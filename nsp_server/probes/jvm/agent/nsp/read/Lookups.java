package nsp.read;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Comparator;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;

/** How a set or a map may find a key that is not there as it was written: "caseless", "own", or null for no way. */
final class Lookups {
    static final String OWN = "own";
    private static final Set<String> METHODS = Set.of("get", "getOrDefault", "containsKey", "contains", "comparator");

    private Lookups() {}

    /** Whether a class below `base` has its own way to find a key. */
    static boolean areOverridden(Class<?> type, Class<?> base) {
        try {
            for (Class<?> level = type; level != base; level = level.getSuperclass()) {
                for (Method method : level.getDeclaredMethods()) {
                    if (METHODS.contains(method.getName())) {
                        return true;
                    }
                }
            }
            return false;
        } catch (LinkageError e) {
            return true;
        }
    }

    /** For a collection that overrides none of these methods. */
    static String of(Object collection) {
        Comparator<?> order = collection instanceof SortedMap
                ? ((SortedMap<?, ?>) collection).comparator()
                : collection instanceof SortedSet ? ((SortedSet<?>) collection).comparator() : null;
        if (order == null || order == Comparator.naturalOrder() || order == Collections.reverseOrder()) {
            return null;
        }
        return order == String.CASE_INSENSITIVE_ORDER ? "caseless" : OWN;
    }
}
