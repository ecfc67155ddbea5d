package nsp.read;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import nsp.wire.JsonWriter;
import nsp.wire.Keys;
import nsp.wire.Path;

/** One place in the last walk. It holds only plain values, so it keeps none of the app's objects alive. */
public final class Node implements JsonWriter.Part {
    static final Object EMPTY_LIST = (JsonWriter.Part) out -> out.raw("[]");
    static final Object EMPTY_MAP = (JsonWriter.Part) out -> out.raw("{}");
    private static final Node[] NONE = {};

    final Node parent;
    /** Null in a list. */
    final String name;

    private final int index;
    public final short depth;
    /** Whether it, or a place above it, is an item of a list or map. */
    final boolean isItem;

    boolean isLeaf;
    Object value;
    /** The unchanging object that the value was made from. */
    Object source;

    Cut cut;
    LongText longText;
    /** The weights of the objects from a root to here. */
    int distance;
    /** Whether an object is read in full here. */
    boolean isHome;
    /** The home of the object that is here, if that is elsewhere. */
    public Node home;

    Contents.Kind kind;
    public Node[] children = NONE;
    int count;
    /** Whether a leaf here or below has not been sent. */
    private boolean isChanged;

    private WeakReference<Object> object;
    private String key;

    Node() {
        this(null, null, 0);
    }

    private Node(Node parent, String name, int index) {
        this.parent = parent;
        this.name = name;
        this.index = index;
        depth = (short) (parent == null ? -1 : parent.depth + 1);
        isItem = parent != null && (parent.isItem || parent.kind != Contents.Kind.FIELDS);
    }

    public String key() {
        key = key == null ? step(parent.spell(new StringBuilder())).toString() : key;
        return key;
    }

    void setKey(String given) {
        key = given;
    }

    void remember(Object present) {
        object = object != null && object.get() == present ? object : new WeakReference<>(present);
    }

    void addHomes(Map<Object, Node> homes) {
        if (isHome && object != null) {
            homes.put(object.get(), this);
        }
        for (int i = 0; home == null && i < count; i++) {
            children[i].addHomes(homes);
        }
    }

    /** Whether the key is at or under a cut of machinery. */
    boolean isMachineryAt(Path path) {
        Node node = this;
        for (Path.Step step : path.steps) {
            node = node.child(step);
            if (node == null || node.cut != null && node.cut.reason.equals("machinery")) {
                return node != null;
            }
        }
        return false;
    }

    /** Whether the walk met an object other than this one at the key. */
    boolean hadAnotherAt(Path path, Object present) {
        Node node = this;
        for (int i = 0; i < path.steps.size() && node != null; i++) {
            node = node.child(path.steps.get(i));
        }
        node = node == null || node.home == null ? node : node.home;
        return node != null && node.isHome && node.object != null && node.object.get() != present;
    }

    private Node child(Path.Step step) {
        Node outer = home == null ? this : home;
        for (int i = 0; i < outer.count; i++) {
            Node child = outer.children[i];
            if (step.name.equals(child.name == null ? (Object) i : child.name)) {
                return child;
            }
        }
        return null;
    }

    boolean isWithin(Node outer) {
        Node node = this;
        while (node.depth > outer.depth) {
            node = node.parent;
        }
        return node == outer;
    }

    void setLeaf(Object leaf, List<String> removed) {
        if (isLeaf && Objects.equals(value, leaf)) {
            return;
        }
        dropChildren(removed);
        isLeaf = true;
        value = leaf;
        for (Node node = this; node != null && !node.isChanged; node = node.parent) {
            node.isChanged = true;
        }
    }

    /** Leaves no key here or below. */
    void clear(List<String> removed) {
        dropLeaf(removed);
        dropChildren(removed);
    }

    /** The leaves under the roots that have changed since this was last asked. `onChange` hears of each key. */
    JsonWriter changes(Consumer<CharSequence> onChange) {
        JsonWriter out = new JsonWriter().raw("{");
        isChanged = false;
        for (int i = 0; i < count; i++) {
            if (children[i].isChanged) {
                children[i].writeChanges(new StringBuilder(children[i].key), out, onChange);
            }
        }
        return out.raw("}");
    }

    /** Writes it as a nested value. What is cut keeps the start that was read. */
    @Override
    public void writeTo(JsonWriter out) {
        if (count == 0) {
            boolean isPlain = isLeaf || cut == null || cut.kind.equals("unknown");
            out.value(isPlain ? value : cut.kind.equals("list") ? EMPTY_LIST : EMPTY_MAP);
            return;
        }
        boolean isList = kind == Contents.Kind.LIST;
        out.raw(isList ? "[" : "{");
        for (int i = 0; i < count; i++) {
            (isList ? out.item() : out.member(children[i].name)).value(children[i]);
        }
        out.raw(isList ? "]" : "}");
    }

    private void writeChanges(StringBuilder path, JsonWriter out, Consumer<CharSequence> onChange) {
        isChanged = false;
        if (isLeaf) {
            out.member(path).value(value);
            onChange.accept(path);
        }
        for (int i = 0, length = path.length(); i < count; i++) {
            if (children[i].isChanged) {
                children[i].writeChanges(children[i].step(path), out, onChange);
                path.setLength(length);
            }
        }
    }

    private StringBuilder spell(StringBuilder path) {
        return key != null ? path.append(key) : step(parent.spell(path));
    }

    private StringBuilder step(StringBuilder path) {
        return name == null ? path.append('[').append(index).append(']') : Keys.append(path, name);
    }

    private void dropLeaf(List<String> removed) {
        if (isLeaf) {
            removed.add(spell(new StringBuilder()).toString());
        }
        isLeaf = false;
        value = null;
        source = null;
    }

    private void dropChildren(List<String> removed) {
        for (int i = 0; i < count; i++) {
            children[i].clear(removed);
        }
        children = NONE;
        count = 0;
    }

    /** Gives a node its children anew, one at a time, keeping those that were there before. */
    static class Filling {
        final Node node;
        private final List<String> removed;
        private int filled;
        /** Earlier children, once the names stop coming in the same order. */
        private Map<String, Node> displaced;

        Filling(Node node, Contents.Kind kind, List<String> removed) {
            this.node = node;
            this.removed = removed;
            if (node.kind != kind && (node.kind == Contents.Kind.LIST || kind == Contents.Kind.LIST)) {
                node.dropChildren(removed);
            }
            node.kind = kind;
        }

        final Node next(String name) {
            if (filled < node.count && Objects.equals(node.children[filled].name, name)) {
                return node.children[filled++];
            }
            if (filled < node.count) {
                displaced = new HashMap<>();
                for (int i = filled; i < node.count; i++) {
                    displaced.put(node.children[i].name, node.children[i]);
                }
            }
            Node kept = displaced == null ? null : displaced.remove(name);
            if (filled == node.children.length) {
                node.children = Arrays.copyOf(node.children, filled + filled / 2 + 4);
            }
            node.children[filled] = kept != null ? kept : new Node(node, name, filled);
            node.count = ++filled;
            return node.children[filled - 1];
        }

        /** Returns the number of children. Only a whole container can be said to be empty. */
        final int finish(boolean isWhole) {
            for (int i = filled; i < node.count; i++) {
                node.children[i].clear(removed);
                node.children[i] = null;
            }
            node.count = filled;
            if (displaced != null) {
                displaced.values().forEach(child -> child.clear(removed));
            }
            if (filled == 0 && isWhole) {
                node.setLeaf(node.kind == Contents.Kind.LIST ? EMPTY_LIST : EMPTY_MAP, removed);
            } else {
                node.dropLeaf(removed);
            }
            return filled;
        }
    }
}
