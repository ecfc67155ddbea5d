package nsp.read;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import nsp.find.Statics;
import nsp.wire.Limits;

/**
 * Brings a tree of nodes up to date with the app, noting what changed.
 *
 * <p>It goes in rounds, breadth first, and a long container gives only a batch of children in each. So whatever
 * the limits cut is deep or far down a list, and no one collection can crowd out the rest.
 */
public final class Walker {
    private static final int BATCH = 256;
    /** Bytes are seldom state. A read by key gets the rest. */
    private static final int BYTES_SHOWN = 256;
    /** What a key is taken to add to the text, for each of its steps. */
    private static final int STEP_LENGTH = 8;

    public final Node root = new Node();
    List<String> removed;
    List<Cut> cuts;
    int visited;

    private final Shapes shapes;
    private final Limits limits;
    private final Homes homes = new Homes();
    private final TreeMap<Integer, List<Runnable>> agenda = new TreeMap<>();
    private List<Node> aliases;
    private Node.Filling roots;
    private BiConsumer<Node, Object> onModel;
    private int round;
    private int room;
    /** Containers are copied before they are read, and many large ones must not all be copied in full. */
    private int snapshotRoom;

    private long textRoom;
    private long deadline;

    Walker(Shapes shapes, Limits limits) {
        this.shapes = shapes;
        this.limits = limits;
    }

    /** Walks one value once. Its ancestors, if it points back at them, read as circular. */
    public static Walker once(Shapes shapes, Limits limits, Object value, List<Object> ancestors) {
        Walker walker = new Walker(shapes, limits);
        walker.begin((node, object) -> {});
        for (Object ancestor : ancestors) {
            walker.homes.claim(ancestor, walker.root, 0);
        }
        walker.add("_", value, 0);
        walker.finish();
        return walker;
    }

    /** `onModel` hears of each of the application's objects that is not inside a collection. */
    void begin(BiConsumer<Node, Object> onModel) {
        this.onModel = onModel;
        removed = new ArrayList<>();
        cuts = new ArrayList<>();
        aliases = new ArrayList<>();
        roots = new Node.Filling(root, Contents.Kind.FIELDS, removed);
        homes.begin();
        visited = 0;
        round = 0;
        room = limits.values;
        snapshotRoom = 4 * limits.values;
        textRoom = limits.text;
        deadline = System.nanoTime() + limits.timeNanos;
    }

    /** Adds a root, which waits for its round so that others come first. */
    void add(String name, Object value, int startRound) {
        if (room > 0) {
            Node node = roots.next(name);
            room--;
            schedule(startRound, () -> place(node, value, true));
        }
    }

    void finish() {
        while (!agenda.isEmpty()) {
            Map.Entry<Integer, List<Runnable>> next = agenda.pollFirstEntry();
            round = next.getKey();
            next.getValue().forEach(Runnable::run);
        }
        Copier copier = new Copier(removed, cuts);
        for (Node alias : aliases) {
            room -= copier.fill(alias, room + 1, textRoom) - 1;
            textRoom -= copier.text;
        }
        roots.finish(false);
        homes.end();
        onModel = null;
    }

    private void schedule(int when, Runnable work) {
        agenda.computeIfAbsent(when, key -> new ArrayList<>()).add(work);
    }

    /** The node has already been counted as one value. */
    private void place(Node node, Object given, boolean opensNow) {
        int lastTenant = node.tenant;
        node.tenant = 0;
        node.home = null;
        node.cut = null;
        try {
            Object value = given;
            Shape shape = shapes.of(value);
            if (shape.kind == Shape.Kind.WRAPPER) {
                value = shapes.unwrapped(value);
                shape = shapes.of(value);
            }
            if (given instanceof Cut.Gap) {
                cutAll(node, given == Cut.Gap.TIME ? "time" : "unreadable");
            } else if (shape.kind == Shape.Kind.PLAIN) {
                setLeaf(node, value, null);
            } else if (shape.kind == Shape.Kind.VALUE) {
                setLeaf(node, node.source == value ? node.value : shape.converter.apply(value), value);
            } else if (shape.reader == null) {
                setLeaf(node, shape == Shape.OPAQUE ? label(value) : "[circular]", null);
            } else {
                arrive(node, value, shape, lastTenant, opensNow);
            }
        } catch (RuntimeException | LinkageError e) {
            cutAll(node, "unreadable");
        }
    }

    private static String label(Object machinery) {
        String name = machinery.getClass().getName();
        return "[" + (name.contains("$$Lambda") ? "lambda" : name) + "]";
    }

    private void setLeaf(Node node, Object value, Object source) {
        Object kept = value;
        if (value instanceof String) {
            String text = (String) value;
            int most = (int) Math.min(limits.stringLength, Math.max(textRoom, 0));
            if (text.length() > most) {
                kept = text.substring(
                        0, most > 0 && Character.isHighSurrogate(text.charAt(most - 1)) ? most - 1 : most);
                cut(node, "string_length", "string", text.codePointCount(0, text.length()));
                room--;
            }
            textRoom -= Math.min(text.length(), most);
        }
        node.setLeaf(kept, removed);
        node.source = kept == value ? source : null;
    }

    private void arrive(Node node, Object object, Shape shape, int lastTenant, boolean opensNow) {
        // Contents are made anew for each walk, so they have no identity to keep.
        if (!(object instanceof Contents)) {
            boolean isNewHere = lastTenant != System.identityHashCode(object);
            int lastRound = isNewHere && homes.of(object) == null ? homes.lastRound(object) : -1;
            if (lastRound >= round) {
                // Its old home keeps it if that still leads to it, which is known a round later.
                node.tenant = System.identityHashCode(object);
                schedule(lastRound + 1, () -> place(node, object, true));
                return;
            }
            node.home = homes.of(object);
            if (shape.isModel && !node.isItem && (node.home == null || !node.isWithin(node.home))) {
                onModel.accept(node, object);
            }
            if (node.home != null) {
                aliases.add(node);
                return;
            }
            homes.claim(object, node, round);
        }
        if (opensNow && (shape.kind == Shape.Kind.OBJECT || node.depth == 0 || object instanceof Contents)) {
            open(node, object, shape);
        } else {
            schedule(round + 1, () -> open(node, object, shape));
        }
    }

    private void open(Node node, Object object, Shape shape) {
        int most = node.depth >= limits.depth ? 0 : Math.max(Math.min(room, Math.max(snapshotRoom, BATCH)), 0);
        try {
            boolean isBytes = object instanceof byte[] && node.depth > 0;
            Contents contents = shape.reader.read(object, isBytes ? Math.min(most, BYTES_SHOWN) : most);
            contents = node.depth > 0 && object instanceof Object[] ? contents.withoutSpare(BATCH) : contents;
            snapshotRoom -= contents.count;
            new Visit(node, contents, !(object instanceof Statics)).run();
        } catch (RuntimeException | LinkageError e) {
            cutAll(node, "unreadable");
        }
    }

    private void cutAll(Node node, String reason) {
        node.clear(removed);
        cut(node, reason, "unknown", 0);
    }

    private void cut(Node node, String reason, String kind, int size) {
        node.cut = new Cut(node, reason, kind, size);
        cuts.add(node.cut);
    }

    /** The reading of one object's or container's children. */
    private final class Visit extends Node.Filling implements Runnable {
        private final Contents contents;
        private final boolean isShownIfEmpty;
        private int position;

        Visit(Node node, Contents contents, boolean isShownIfEmpty) {
            super(node, contents.kind, removed);
            this.contents = contents;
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
                if (!isFields || shapes.of(value) != Shape.OPAQUE) {
                    String name = contents.names == null ? null : contents.names[position];
                    room--;
                    textRoom -= node.depth * STEP_LENGTH + (name == null ? STEP_LENGTH : name.length());
                    place(next(name), value, !isFields);
                }
            }
            if (position == stop && stop < contents.count) {
                schedule(round + 1, this);
            } else {
                end("values");
            }
        }

        private void end(String reason) {
            boolean isWhole = position == contents.size;
            if (finish(isWhole && isShownIfEmpty) > 0 && isWhole) {
                room++;
            }
            if (!isWhole) {
                cut(node, reason, contents.kind == Contents.Kind.LIST ? "list" : "map", contents.size);
            }
        }
    }
}
