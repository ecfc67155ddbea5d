package nsp.read;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import nsp.wire.JsonReader;
import nsp.wire.Keys;
import nsp.wire.Limits;

/** What the daemon's checks read before a call. It hears of each key that has changed since. */
public final class Guard implements Consumer<CharSequence> {
    /** For a capture that no call depends on. */
    public static final Guard NONE = new Guard(null);

    /** The digest that a read of each key must still give. */
    final Map<String, Object> fetched;

    final Limits limits;
    boolean isBroken;
    private final Set<String> keys = new HashSet<>();
    private final Set<String> above = new HashSet<>();

    public Guard(Object given) {
        fetched = given == null ? Map.of() : JsonReader.get(given, "fetched");
        limits = given == null ? null : new Limits(JsonReader.get(given, "limits"));
        for (String key : given == null ? List.<String>of() : JsonReader.<List<String>>get(given, "keys")) {
            keys.add(key);
            above.addAll(Keys.lineage(key));
        }
    }

    boolean hasKeys() {
        return !keys.isEmpty();
    }

    void breakOutright() {
        isBroken = true;
    }

    @Override
    public void accept(CharSequence changed) {
        if (!isBroken && !keys.isEmpty()) {
            String key = changed.toString();
            isBroken = above.contains(key) || !Collections.disjoint(keys, Keys.lineage(key));
        }
    }
}
