package nsp.find;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import nsp.read.Contents;
import nsp.read.Shapes;
import nsp.wire.Keys;

/** The objects that the last search found, held weakly, each under a key that it keeps while it lives. */
public final class FoundRoots {
    private static final long SECOND = 1_000_000_000;
    private static final String SEVERAL = "Instances";

    private final Shapes shapes;
    private final Classes classes;
    private final Set<String> reserved;
    private Map<String, List<WeakReference<Object>>> byKey = new TreeMap<>();
    /** The keys that stand for a list. */
    private Set<String> lists = Set.of();

    private Set<String> satellites = Set.of();
    private long searchedAt;
    private long cost = -1;
    private boolean isInDoubt;

    public FoundRoots(Shapes shapes, Classes classes, Set<String> reserved) {
        this.shapes = shapes;
        this.classes = classes;
        this.reserved = reserved;
    }

    /** Something happened that may have made or ended such an object. */
    public synchronized void doubt() {
        isInDoubt = true;
    }

    /** Searches again if it is time, which takes a hundredth of the time that the app is read, or a tenth in doubt. */
    public synchronized void refresh() {
        long rest = isInDoubt ? Math.max(SECOND / 4, 10 * cost) : Math.max(5 * SECOND, 100 * cost);
        long began = System.nanoTime();
        if (cost < 0 || began - searchedAt > rest) {
            search();
            searchedAt = System.nanoTime();
            // The first search runs cold, and says little about the next.
            cost = (searchedAt - began) / (cost < 0 ? 10 : 1);
            isInDoubt = false;
        }
    }

    public synchronized Map<String, Object> all() {
        Map<String, Object> all = new LinkedHashMap<>();
        byKey.forEach((key, held) -> {
            List<Object> alive = alive(held);
            isInDoubt |= alive.size() < held.size();
            if (!alive.isEmpty()) {
                all.put(key, lists.contains(key) ? Contents.list(alive) : alive.get(0));
            }
        });
        return all;
    }

    /** Whether the walk should come to it late, so that what it shares with the statics has its home under them. */
    public synchronized boolean isSatellite(String key) {
        return satellites.contains(key);
    }

    private static List<Object> alive(List<WeakReference<Object>> held) {
        List<Object> alive = new ArrayList<>();
        for (WeakReference<Object> reference : held) {
            Object object = reference.get();
            if (object != null) {
                alive.add(object);
            }
        }
        return alive;
    }

    private void search() {
        Map<Object, String> earlier = new IdentityHashMap<>();
        byKey.forEach((key, held) -> alive(held).forEach(object -> earlier.put(object, key)));
        RootSearch search = new RootSearch(shapes, classes.all().values(), earlier);

        Map<String, List<Object>> kept = new TreeMap<>();
        byKey.forEach((key, held) -> kept.put(key, alive(held)));
        kept.values().forEach(objects -> objects.removeIf(object -> !search.mayBeAlive(object)));
        kept.values().removeIf(List::isEmpty);

        Map<List<Object>, List<Object>> newcomers = new LinkedHashMap<>();
        for (Object object : search.found) {
            if (!earlier.containsKey(object)) {
                newcomers
                        .computeIfAbsent(
                                List.of(object.getClass(), search.names.get(object)), kind -> new ArrayList<>())
                        .add(object);
            }
        }
        Set<String> plural = new HashSet<>(lists);
        plural.retainAll(kept.keySet());
        newcomers.values().forEach(objects -> {
            Object first = objects.get(0);
            String single = keyOf(search.names.get(first), first.getClass(), kept);
            String several = keyOf(search.names.get(first) + SEVERAL, first.getClass(), kept);
            boolean isAlone = objects.size() == 1 && !kept.containsKey(single) && !kept.containsKey(several);
            kept.computeIfAbsent(isAlone ? single : several, key -> new ArrayList<>())
                    .addAll(objects);
            if (!isAlone) {
                plural.add(several);
            }
        });

        lists = plural;
        satellites = new HashSet<>(kept.keySet());
        satellites.removeIf(
                key -> !search.satellites.contains(kept.get(key).get(0).getClass()));
        byKey = new TreeMap<>();
        kept.forEach((key, objects) -> objects.forEach(
                object -> byKey.computeIfAbsent(key, same -> new ArrayList<>()).add(new WeakReference<>(object))));
    }

    /** `OrderBook` gives `orderBook`, and `HTTPServer` gives `httpServer`. */
    private String keyOf(String name, Class<?> type, Map<String, List<Object>> kept) {
        int capitals = 0;
        while (capitals < name.length() && Character.isUpperCase(name.charAt(capitals))) {
            capitals++;
        }
        int split = capitals > 1 && capitals < name.length() ? capitals - 1 : capitals;
        String key = Keys.root(name.substring(0, split).toLowerCase(Locale.ROOT) + name.substring(split), reserved);
        return Keys.firstFree(
                key,
                free -> classes.get(free) != null
                        || kept.containsKey(free) && kept.get(free).get(0).getClass() != type);
    }
}
