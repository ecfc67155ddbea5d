package nsp.read;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import nsp.find.Machinery;
import nsp.find.Statics;
import nsp.wire.Limits;

/**
 * Brings a tree of nodes up to date with the app, noting what changed.
 *
 * <p>It goes in rounds, breadth first, and a long container gives only a batch of children in each. So whatever
 * the limits cut is deep or far down a list, and no one collection can crowd out the rest. An object's home is the
 * place that reaches it in the earliest round, which depends on nothing but the objects themselves.
 */
public final class Walker {
    /** What becomes of machinery. */
    public enum Detail {
        /** That of libraries is cut, and the app's own too. */
        DATA,
        /** Only that of libraries is cut. */
        APP,
        /** Only the JDK's is cut. */
        ALL
    }

    private static final int BATCH = 256;
    /** A field that can be reassigned waits this many rounds, so that a list or a final field becomes the home. */
    private static final int POINTER_DELAY = 4;
    /** In a large app, what is further from a root than this is taken for machinery. */
    private static final int FURTHEST_DATA = 8;
    /** Bytes are seldom state. A read by key gets the rest. */
    private static final int BYTES_SHOWN = 256;
    /** What a key is taken to add to the text, for each of its steps. */
    private static final int STEP_LENGTH = 8;

    final Node root = new Node();
    List<String> removed;
    List<Cut> cuts;
    Marks marks;
    int visited;

    private final Shapes shapes;
    private final Limits limits;
    private final TreeMap<Integer, List<Runnable>> agenda = new TreeMap<>();
    private Map<Object, Node> homes;
    private List<Node> aliases;
    private Node.Filling roots;
    private Watcher watcher;
    private int round;
    private int room;
    private String reasonWhenFull;
    /** Containers are copied before they are read, and many large ones must not all be copied in full. */
    private int snapshotRoom;

    private long textRoom;
    private long deadline;
    private int objectCount;

    /** Hears of the objects that a walk comes to. */
    interface Watcher {
        /** The key of an ancestor that lies above the walk's roots, or null. */
        default String ancestor(Object object) {
            return null;
        }

        /** `node.home` is null if the object is read here. */
        void reached(Node node, Object object, Shape shape);
    }

    Walker(Shapes shapes, Limits limits) {
        this.shapes = shapes;
        this.limits = limits;
    }

    void begin(Watcher watcher) {
        this.watcher = watcher;
        removed = new ArrayList<>();
        cuts = new ArrayList<>();
        marks = new Marks();
        aliases = new ArrayList<>();
        roots = new Node.Filling(root, Contents.Kind.FIELDS, removed);
        homes = new IdentityHashMap<>(objectCount);
        room = limits.valuesThatFit(visited);
        reasonWhenFull = room < limits.values || limits.isSetByHeap ? "memory" : "values";
        visited = 0;
        round = 0;
        snapshotRoom = 4 * room;
        textRoom = limits.text;
        deadline = System.nanoTime() + limits.timeNanos;
    }

    /** Adds a root, which waits for its round so that others come first. Its key is taken as it is given. */
    void add(String key, Object value, int startRound, Detail detail) {
        Node node = roots.next(key);
        node.setKey(key);
        room--;
        // However late it comes, a root is the home of its own object.
        if (shapes.of(value).kind == Shape.Kind.OBJECT) {
            homes.putIfAbsent(value, node);
        }
        schedule(startRound, () -> place(node, value, detail, 0, true));
    }

    void finish(Copier.Extent extent) {
        while (!agenda.isEmpty()) {
            Map.Entry<Integer, List<Runnable>> next = agenda.pollFirstEntry();
            round = next.getKey();
            next.getValue().forEach(Runnable::run);
        }
        Copier copier = new Copier(removed, cuts, extent);
        for (Node alias : aliases) {
            marks.same(alias, alias.home.key());
            room -= copier.fill(alias, room + 1, textRoom) - 1;
            textRoom -= copier.text;
        }
        roots.finish(false);
        objectCount = homes.size();
        homes = null;
        watcher = null;
    }

    private void schedule(int when, Runnable work) {
        agenda.computeIfAbsent(when, key -> new ArrayList<>()).add(work);
    }

    /** The node has already been counted as one value. `role` is that of the field which holds the value. */
    private void place(Node node, Object given, Detail detail, int role, boolean opensNow) {
        node.home = null;
        node.cut = null;
        node.isHome = false;
        try {
            Object value = given;
            Shape shape = shapes.of(value);
            String typed = null;
            for (int i = 0; shape.kind == Shape.Kind.WRAPPER && i < Shapes.MOST_WRAPPERS; i++) {
                typed = shape.typed;
                value = shape.converter.apply(value);
                shape = shapes.of(value);
            }
            shape = shape == Shape.OPAQUE && detail == Detail.ALL ? shapes.opened(value) : shape;
            node.distance =
                    node.parent.distance + (node.depth > 0 && shape.kind == Shape.Kind.OBJECT ? shape.weight : 0);
            if (value instanceof Cut.Gap) {
                cutAll(node, ((Cut.Gap) value).reason);
            } else if (shape.kind == Shape.Kind.PLAIN) {
                setLeaf(node, value, null, typed);
            } else if (shape.kind == Shape.Kind.VALUE) {
                setLeaf(node, node.source == value ? node.value : shape.converter.apply(value), value, shape.typed);
            } else if (shape == Shape.OPAQUE && node.parent.kind == Contents.Kind.FIELDS) {
                cutAll(node, detail == Detail.ALL ? "unreadable" : "machinery");
            } else if (shape.reader == null) {
                setLeaf(node, shape == Shape.OPAQUE ? label(value) : Copier.CIRCULAR, null, null);
                marks.add(node, "kind", "unread");
            } else if (detail == Detail.DATA
                    && node.depth > 0
                    && (shape.isMachinery || node.distance > FURTHEST_DATA || (role & Contents.MACHINERY) != 0)) {
                cutAll(node, "machinery");
            } else if ((role & Contents.POINTER) != 0 && shape.kind == Shape.Kind.OBJECT && !homes.containsKey(value)) {
                Object object = value;
                schedule(round + POINTER_DELAY, () -> place(node, object, detail, 0, true));
            } else {
                arrive(node, value, shape, detail, opensNow);
            }
        } catch (RuntimeException | LinkageError e) {
            cutAll(node, "unreadable");
        }
    }

    private static String label(Object machinery) {
        String name = machinery.getClass().getName();
        return "[" + (name.contains("$$Lambda") ? "lambda" : name) + "]";
    }

    private void setLeaf(Node node, Object value, Object source, String typed) {
        Object kept = value;
        if (value instanceof String) {
            String text = (String) value;
            int most = (int) Math.min(limits.stringLength, Math.max(textRoom, 0));
            if (text.length() > most) {
                kept = text.substring(
                        0, most > 0 && Character.isHighSurrogate(text.charAt(most - 1)) ? most - 1 : most);
                node.longText = LongText.of(text, node.longText);
                cut(new Cut(node, "string_length", "string", node.longText.size, node.longText.revision));
                room--;
            }
            textRoom -= Math.min(text.length(), most);
        }
        boolean isTyped = typed != null && (kept instanceof String || kept instanceof Double);
        node.setLeaf(isTyped ? new Typed(typed, kept) : kept, removed);
        node.source = kept == value ? source : null;
    }

    private void arrive(Node node, Object object, Shape shape, Detail detail, boolean opensNow) {
        // Contents are made anew for each walk, so they have no identity to keep.
        if (!(object instanceof Contents)) {
            String ancestor = watcher.ancestor(object);
            if (ancestor != null) {
                setLeaf(node, Copier.CIRCULAR, null, null);
                marks.same(node, ancestor);
                return;
            }
            Node home = homes.putIfAbsent(object, node);
            node.isHome = home == null || home == node;
            node.home = node.isHome ? null : home;
            watcher.reached(node, object, shape);
            if (!node.isHome) {
                aliases.add(node);
                return;
            }
        }
        if (opensNow && (shape.kind == Shape.Kind.OBJECT || node.depth == 0 || object instanceof Contents)) {
            open(node, object, shape, detail);
        } else {
            schedule(round + 1, () -> open(node, object, shape, detail));
        }
    }

    private void open(Node node, Object object, Shape shape, Detail detail) {
        int most = node.depth >= limits.depth ? 0 : Math.max(Math.min(room, Math.max(snapshotRoom, BATCH)), 0);
        try {
            boolean isBytes = object instanceof byte[] && node.depth > 0;
            Contents contents = shape.reader.read(object, isBytes ? Math.min(most, BYTES_SHOWN) : most);
            contents = node.depth > 0 && object instanceof Object[] ? contents.withoutSpare(BATCH) : contents;
            snapshotRoom -= contents.count;
            Shape item = contents.count == 0 || shape.kind == Shape.Kind.OBJECT
                    ? Shape.PLAIN
                    : shapes.of(contents.values[0]);
            if (detail == Detail.DATA
                    && item.kind == Shape.Kind.OBJECT
                    && node.distance + item.weight > FURTHEST_DATA) {
                cutAll(node, "machinery");
                return;
            }
            if (contents.mark != null || object instanceof Set && contents.kind == Contents.Kind.LIST) {
                marks.add(node, "kind", contents.mark == null ? "set" : contents.mark);
                marks.add(node, "names", contents.order());
                marks.add(node, "lookup", contents.lookup);
                marks.add(node, "unread", contents.hasHiddenFields ? List.of("*") : null);
            }
            new Visit(node, contents, detail, !(object instanceof Statics)).run();
        } catch (RuntimeException | LinkageError e) {
            cutAll(node, "unreadable");
        }
    }

    private void cutAll(Node node, String reason) {
        node.clear(removed);
        cut(new Cut(node, reason, "unknown", 0, 0));
    }

    private void cut(Cut cut) {
        cut.node.cut = cut;
        cuts.add(cut);
    }

    /** The reading of one object's or container's children. */
    private final class Visit extends Node.Filling implements Runnable {
        private final Contents contents;
        private final Detail detail;
        private final boolean isShownIfEmpty;
        private int position;

        Visit(Node node, Contents contents, Detail detail, boolean isShownIfEmpty) {
            super(node, contents.kind, removed);
            this.contents = contents;
            this.detail = detail;
            this.isShownIfEmpty = isShownIfEmpty;
        }

        @Override
        public void run() {
            boolean isFields = contents.kind == Contents.Kind.FIELDS;
            if (node.depth >= limits.depth) {
                end("depth");
                return;
            }
            // The clock is slow beside a row, so rows leave it to their list.
            if (!(isFields && node.parent.kind != Contents.Kind.FIELDS) && System.nanoTime() - deadline > 0) {
                end("time");
                return;
            }
            int stop = isFields ? contents.count : Math.min(contents.count, position + BATCH);
            for (; position < stop && room > 0 && textRoom > 0; position++) {
                Object value = contents.values[position];
                visited++;
                if (!isFields || shapes.of(value) != Shape.OPAQUE || !Machinery.holdsNoData(value)) {
                    String name = contents.names == null ? null : contents.names[position];
                    room--;
                    textRoom -= node.depth * STEP_LENGTH + (name == null ? STEP_LENGTH : name.length());
                    place(next(name), value, detail, contents.roleOf(position), !isFields);
                }
            }
            if (position == stop && stop < contents.count) {
                schedule(round + 1, this);
            } else {
                end(room > 0 ? "values" : reasonWhenFull);
            }
        }

        private void end(String reason) {
            boolean isWhole = position == contents.size;
            // An object of which every field was left out is not empty.
            boolean hidesAll = contents.hasHiddenFields && contents.kind == Contents.Kind.FIELDS;
            int shown = finish(isWhole && isShownIfEmpty && position == 0 && !hidesAll);
            if (shown > 0 && isWhole) {
                room++;
            } else if (!isWhole) {
                cut(new Cut(node, reason, contents.kind == Contents.Kind.LIST ? "list" : "map", contents.size, 0));
            } else if (!node.isLeaf && isShownIfEmpty) {
                cutAll(node, detail == Detail.ALL ? "unreadable" : "machinery");
            }
        }
    }
}
