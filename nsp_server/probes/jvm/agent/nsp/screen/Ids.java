package nsp.screen;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;

/** The id of each widget, and of each part of one. It lasts as long as the widget, and is never given out again. */
final class Ids {
    static final int ROOT = 1;

    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object widget) {
            super(widget);
            hash = System.identityHashCode(widget);
        }

        @Override
        public boolean equals(Object other) {
            return this == other || other instanceof Key && get() != null && get() == ((Key) other).get();
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    private final Map<Key, Map<Long, Integer>> byWidget = new HashMap<>();
    private int last = ROOT;

    synchronized int of(Object widget, long part) {
        return byWidget.computeIfAbsent(new Key(widget), key -> new HashMap<>(2))
                .computeIfAbsent(part, key -> ++last);
    }

    synchronized void dropDead() {
        byWidget.keySet().removeIf(key -> key.get() == null);
    }
}
