package nsp.read;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What conditions must know of one walk beyond its values: which keys are sets, maps or the same object. */
final class Marks {
    private final Map<String, Map<String, Object>> byKey = new LinkedHashMap<>();

    /** Adds a field to the node's mark, unless the value is null. */
    void add(Node node, String name, Object value) {
        if (value != null) {
            byKey.merge(node.key(), Map.of(name, value), (had, added) -> {
                Map<String, Object> both = new TreeMap<>(had);
                both.putAll(added);
                return both;
            });
        }
    }

    void same(Node node, String home) {
        byKey.put(node.key(), Map.of("same", home));
    }

    /** The keys whose marks differ from the earlier ones, grouped. `onChange` hears of each. */
    List<Object> since(Marks earlier, Consumer<CharSequence> onChange) {
        Map<Map<String, Object>, List<String>> groups = new LinkedHashMap<>();
        byKey.forEach((key, mark) -> {
            if (!mark.equals(earlier.byKey.get(key))) {
                groups.computeIfAbsent(mark, same -> new ArrayList<>()).add(key);
            }
        });
        for (String key : earlier.byKey.keySet()) {
            if (!byKey.containsKey(key)) {
                groups.computeIfAbsent(Map.of(), same -> new ArrayList<>()).add(key);
            }
        }
        List<Object> changes = new ArrayList<>();
        groups.forEach((mark, keys) -> {
            keys.forEach(onChange);
            changes.add(Map.of("keys", keys, "mark", mark));
        });
        return changes;
    }
}
