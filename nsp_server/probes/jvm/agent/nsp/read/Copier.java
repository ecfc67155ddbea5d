package nsp.read;

import java.util.ArrayList;
import java.util.List;

/** Fills a place whose object has its home elsewhere, from what the walk read there. */
final class Copier {
    private static final String CIRCULAR = "[circular]";
    private static final int LARGEST_COPY = 256;

    private final List<String> removed;
    private final List<Cut> cuts;
    /** The nodes that are being copied, outermost first. */
    private final List<Node> open = new ArrayList<>();

    private Node alias;
    /** The characters in the strings of the last copy. */
    long text;

    Copier(List<String> removed, List<Cut> cuts) {
        this.removed = removed;
        this.cuts = cuts;
    }

    /** Returns how many values that took, which is at most `room` or else one. */
    int fill(Node place, int room, long textRoom) {
        alias = place;
        text = 0;
        int most = Math.min(room, LARGEST_COPY);
        if (place.isWithin(place.home)) {
            place.setLeaf(CIRCULAR, removed);
            return 1;
        }
        int size = measure(place.home, most);
        if (size > most || text > textRoom) {
            text = 0;
            cutAsShared(place, place.home);
            return 1;
        }
        copy(place.home, place);
        return size;
    }

    private boolean isCircular(Node home) {
        return alias.isWithin(home) || open.contains(home);
    }

    private int measure(Node node, int most) {
        Node from = node.home == null ? node : node.home;
        if (from.count == 0 || isCircular(from) || !from.isWithin(alias.home)) {
            text += from.value instanceof String ? ((String) from.value).length() : 0;
            return 1;
        }
        open.add(from);
        int size = from.cut == null ? 0 : 1;
        for (int i = 0; i < from.count && size <= most; i++) {
            size += measure(from.children[i], most - size);
        }
        open.remove(open.size() - 1);
        return size;
    }

    private void copy(Node node, Node to) {
        Node from = node.home == null ? node : node.home;
        to.cut = null;
        to.source = null;
        if (from.isLeaf) {
            to.setLeaf(from.value, removed);
        } else if (isCircular(from)) {
            to.setLeaf(CIRCULAR, removed);
            return;
        } else if (!from.isWithin(alias.home)) {
            cutAsShared(to, from);
            return;
        } else {
            open.add(from);
            Node.Filling filling = new Node.Filling(to, from.kind, removed);
            for (int i = 0; i < from.count; i++) {
                Node child = filling.next(from.children[i].name);
                child.home = null;
                child.tenant = 0;
                copy(from.children[i], child);
            }
            filling.finish(false);
            open.remove(open.size() - 1);
        }
        if (from.cut != null) {
            cut(to, from.cut.reason, from.cut.kind, from.cut.size);
        }
    }

    private void cutAsShared(Node place, Node home) {
        place.clear(removed);
        cut(
                place,
                "shared",
                home.kind == Contents.Kind.LIST ? "list" : "map",
                home.cut == null ? home.count : home.cut.size);
    }

    private void cut(Node place, String reason, String kind, int size) {
        place.cut = new Cut(place, reason, kind, size);
        cuts.add(place.cut);
    }
}
