package nsp.read;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import nsp.vm.Layout;
import nsp.wire.Keys;

/** Turns a map's entries into named children, or into a list of pairs where the keys cannot be names. */
final class Maps {
    private static final int LONGEST_NAME = 1024;
    private static final String[] PAIR = {"key", "value"};

    private Maps() {}

    static Contents of(Contents entries, Shapes shapes) {
        Object[] values = new Object[entries.count];
        String[] names = new String[entries.count];
        Map<String, Object> keys = new HashMap<>(2 * entries.count);
        int count = 0;
        int numbers = 0;
        for (int i = 0; i < entries.count; i++) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) entries.values[i];
            Object key = entry.getKey();
            String name = nameOf(key, shapes);
            boolean isRepeated = keys.containsKey(name);
            Object earlier = keys.put(name, key);
            // A key that the app removes and adds meanwhile may come twice. 1 and "1" are two keys.
            if (name == null || isRepeated && (shapes.of(key) != Shape.PLAIN || !Objects.equals(key, earlier))) {
                return pairs(entries);
            }
            if (!isRepeated) {
                numbers += key instanceof Number ? 1 : 0;
                names[count] = name;
                values[count++] = entry.getValue();
            }
        }
        return new Contents(Contents.Kind.MAP, names, values, count, entries.size - (entries.count - count))
                .marked(numbers == 0 ? "map" : numbers == count ? "number_map" : "mixed_map");
    }

    /** The entries of a HashMap that changes too often for its iterator, seen as a concurrent map would show them. */
    static Contents inBuckets(Object map, int most) {
        Layout layout = Layout.of(HashMap.class);
        Object[] table = (Object[]) layout.find("table").read(map);
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Object> entries = new ArrayList<>();
        for (int i = 0; table != null && i < table.length && entries.size() < most; i++) {
            for (Object entry = table[i]; entry != null && seen.add(entry); entry = Layout.follow(entry, "next")) {
                entries.add(entry);
            }
        }
        int size = (int) layout.find("size").read(map);
        // While the table grows, most of the entries are in neither the old one nor the new.
        boolean isWhole =
                entries.size() < most && table == layout.find("table").read(map) && entries.size() >= size * 0.9;
        return Contents.list(
                entries.toArray(), entries.size(), isWhole ? entries.size() : Math.max(size, entries.size() + 1));
    }

    private static Contents pairs(Contents entries) {
        Object[] pairs = new Object[entries.count];
        for (int i = 0; i < pairs.length; i++) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) entries.values[i];
            pairs[i] = Contents.fields(PAIR, entry.getKey(), entry.getValue());
        }
        return Contents.list(pairs, pairs.length, entries.size).marked("map");
    }

    /** Null for a key that is neither text nor a number. */
    static String nameOf(Object key, Shapes shapes) {
        Object inner = shapes.unwrapped(key);
        inner = shapes.of(inner).kind == Shape.Kind.OBJECT
                        && inner.getClass().getName().endsWith("Key")
                ? textIn(inner, shapes)
                : inner;
        Shape shape = shapes.of(inner);
        if (shape.kind != Shape.Kind.PLAIN && shape.kind != Shape.Kind.VALUE) {
            return null;
        }
        String name = String.valueOf(shape.kind == Shape.Kind.VALUE ? shape.converter.apply(inner) : inner);
        return name.length() <= LONGEST_NAME ? Keys.wellFormed(name) : null;
    }

    /** The text that a class such as `CaseInsensitiveKey` wraps, if it holds only that and a hash. Else the key. */
    private static Object textIn(Object key, Shapes shapes) {
        Contents fields = shapes.contents(key, 0);
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < fields.count; i++) {
            if (!fields.names[i].startsWith("hash")) {
                values.add(fields.values[i]);
            }
        }
        return values.size() == 1 && values.get(0) instanceof String && !(key instanceof java.security.Key)
                ? values.get(0)
                : key;
    }
}
