package nsp.find;

import static nsp.read.Contents.MISSING;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import nsp.Model;
import nsp.read.Contents;
import nsp.read.Cut;
import nsp.read.Walker;
import nsp.wire.Keys;

/** The objects that the last search found. Each is a root for only as long as the way to it still leads there. */
public final class FoundRoots {
    private static final long SECOND = 1_000_000_000;
    /** Searches that make up for a lost root may take this share of the time, and save up to a second of it. */
    private static final int TIME_SHARE = 10;

    private static final String SEVERAL = "Instances";

    /** The objects under one key. */
    private static final class Group {
        final List<Link> links;
        final boolean isList;
        final boolean isView;
        /** One of them is gone, and what the key stands for is not known until the next search. */
        boolean isLost;

        Group(List<Link> links, boolean isList, boolean isView) {
            this.links = links;
            this.isList = isList;
            this.isView = isView;
        }
    }

    private final Model model;
    private Map<String, Group> byKey = new TreeMap<>();
    private long searchedAt;
    private long cost = -1;
    private long savedTime = SECOND;
    private boolean isInDoubt;

    public FoundRoots(Model model) {
        this.model = model;
    }

    /** Something happened that may have made such an object. */
    public synchronized void doubt() {
        isInDoubt = true;
    }

    /** Also looks for new ones, for a hundredth of the time that the app is read, or a tenth in doubt. */
    public synchronized void refresh() {
        long rest = isInDoubt ? Math.max(SECOND / 4, TIME_SHARE * cost) : Math.max(5 * SECOND, 100 * cost);
        if (cost < 0 || System.nanoTime() - searchedAt > rest) {
            search();
        } else {
            check();
        }
    }

    /** Follows the way to each again, and searches if one is gone. Must run on a thread of ours. */
    public synchronized void check() {
        Link.Check check = new Link.Check(model.shapes, this::frames);
        byKey.values().forEach(group -> objectsOf(group, check));
        boolean hasTime = savedTime + (System.nanoTime() - searchedAt) / TIME_SHARE > 0;
        if (hasTime && byKey.values().stream().anyMatch(group -> group.isLost)) {
            search();
        }
    }

    /** The frames are not listed again, so this runs on any thread. */
    public synchronized List<Root> all() {
        Link.Check check = new Link.Check(model.shapes, null);
        List<Root> roots = new ArrayList<>();
        byKey.forEach((key, group) -> roots.add(root(key, group, check)));
        return roots;
    }

    public synchronized Object get(String key) {
        return byKey.containsKey(key) ? root(key, byKey.get(key), new Link.Check(model.shapes, null)).value : MISSING;
    }

    private Root root(String key, Group group, Link.Check check) {
        List<Object> objects = objectsOf(group, check);
        String reason = group.links.get(0).start.reason;
        if (group.isLost) {
            return new Root(key, Cut.Gap.TIME, reason, false, false);
        }
        boolean isMachinery = model.detail() == Walker.Detail.DATA
                && group.links.get(0).variable() == null
                && (model.shapes.of(objects.get(0)).isMachinery || group.isList);
        return new Root(
                key,
                group.isList ? Contents.list(objects) : objects.get(0),
                isMachinery ? "It serves the app's data, and holds none of its own." : reason,
                group.isView,
                isMachinery);
    }

    private List<Object> objectsOf(Group group, Link.Check check) {
        List<Object> objects = new ArrayList<>();
        for (Link link : group.links) {
            Object before = link.target();
            Object now = check.follow(link);
            group.isLost |= now == null;
            isInDoubt |= now != before;
            objects.add(now);
        }
        return objects;
    }

    private Frames frames() {
        return new Frames(model.classes.main());
    }

    private void search() {
        long began = System.nanoTime();
        savedTime = cost < 0 ? SECOND : Math.min(SECOND, savedTime + (began - searchedAt) / TIME_SHARE);
        RootSearch search = new RootSearch(model, frames());
        // What a method held only in passing is gone by now.
        Link.Check check = new Link.Check(model.shapes, this::frames);
        Map<String, List<Link>> kinds = new TreeMap<>();
        for (Object object : search.found) {
            if (check.follow(search.linkTo(object)) == object) {
                String kind = search.names.get(object) + " " + object.getClass().getName();
                kinds.computeIfAbsent(kind, same -> new ArrayList<>()).add(search.linkTo(object));
            }
        }
        byKey = new TreeMap<>();
        kinds.forEach((kind, links) -> name(
                kind.substring(0, kind.indexOf(' ')),
                links,
                search.views.contains(links.get(0).target())));
        Reference.reachabilityFence(search);
        searchedAt = System.nanoTime();
        // The first search runs cold, and says little about the next.
        cost = (searchedAt - began) / (cost < 0 ? 10 : 1);
        savedTime -= cost;
        isInDoubt = false;
    }

    /** Of several of a kind, variables take their own names, and the one that is held most lastingly the kind's. */
    private void name(String kind, List<Link> links, boolean isView) {
        links.sort(Comparator.comparing(link -> link.start));
        List<Link> rest = new ArrayList<>();
        long variables = links.stream().filter(link -> link.variable() != null).count();
        for (Link link : links) {
            boolean isFirstAlone = link == links.get(0) && (links.size() == 1 || links.get(1).start != link.start);
            if (variables > 1 && link.variable() != null && link.variable().name != null) {
                put(link.variable().name, new Group(List.of(link), false, isView));
            } else if (isFirstAlone) {
                put(kind, new Group(List.of(link), false, isView));
            } else {
                rest.add(link);
            }
        }
        if (!rest.isEmpty()) {
            put(kind + SEVERAL, new Group(rest, true, isView));
        }
    }

    /** `OrderBook` gives `orderBook`, and `HTTPServer` gives `httpServer`. */
    private void put(String name, Group group) {
        int capitals = 0;
        while (capitals < name.length() && Character.isUpperCase(name.charAt(capitals))) {
            capitals++;
        }
        int split = capitals > 1 && capitals < name.length() ? capitals - 1 : capitals;
        String key = name.substring(0, split).toLowerCase(Locale.ROOT) + name.substring(split);
        Predicate<String> isTaken =
                free -> byKey.containsKey(free) || model.classes.get(free) != null || model.spring.get(free) != MISSING;
        byKey.put(Keys.firstFree(Keys.root(key, model.reserved), isTaken), group);
    }
}
