package nsp.read;

import java.util.ArrayList;
import java.util.List;

/** Fills a place whose object has its home elsewhere, from what the walk read there. */
final class Copier {
    static final String CIRCULAR = "[circular]";
    private static final int LARGEST_COPY = 256;
    private static final int LARGEST_LEAN_COPY = 16;
    /** The values that may be looked at for a result's large copies, since a dense graph has no end of them. */
    private static final int RESULT_EFFORT = 500_000;

    private static final int DEEPEST_COPY = 64;

    enum Extent {
        /** Only what is small and lies within the original is copied. */
        STATE,
        /** As `STATE`, for a large app, whose objects share far more. */
        LEAN,
        /** A shared object is written out at each use. */
        RESULT
    }

    private final List<String> removed;
    private final List<Cut> cuts;
    /** The nodes that are being copied, outermost first. */
    private final List<Node> open = new ArrayList<>();

    private Node alias;
    /** The characters in the strings of the last copy. */
    long text;

    private final int largest;
    private int effort;
    private boolean isThorough;

    Copier(List<String> removed, List<Cut> cuts, Extent extent) {
        largest = extent == Extent.LEAN ? LARGEST_LEAN_COPY : LARGEST_COPY;
        effort = extent == Extent.RESULT ? RESULT_EFFORT : 0;
        this.removed = removed;
        this.cuts = cuts;
    }

    /** Returns how many values that took, which is at most `room` or else one. */
    int fill(Node place, int room, long textRoom) {
        alias = place;
        text = 0;
        isThorough = effort > LARGEST_COPY;
        int most = Math.min(room, Math.max(effort, largest));
        if (place.isWithin(place.home)) {
            place.setLeaf(CIRCULAR, removed);
            return 1;
        }
        int size = measure(place.home, most);
        effort -= size;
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

    private boolean isOutOfReach(Node from) {
        return isThorough ? open.size() > DEEPEST_COPY : !from.isWithin(alias.home);
    }

    private int measure(Node node, int most) {
        Node from = node.home == null ? node : node.home;
        if (from.count == 0 || isCircular(from) || isOutOfReach(from)) {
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
        } else if (from.count == 0 && from.cut != null) {
            to.clear(removed);
        } else if (isCircular(from)) {
            to.setLeaf(CIRCULAR, removed);
            return;
        } else if (isOutOfReach(from)) {
            cutAsShared(to, from);
            return;
        } else {
            open.add(from);
            Node.Filling filling = new Node.Filling(to, from.kind, removed);
            for (int i = 0; i < from.count; i++) {
                Node child = filling.next(from.children[i].name);
                child.home = null;
                child.isHome = false;
                copy(from.children[i], child);
            }
            filling.finish(false);
            open.remove(open.size() - 1);
        }
        if (from.cut != null) {
            cut(to, from.cut.reason, from.cut.kind, from.cut.size, from.cut.revision);
        }
    }

    private void cutAsShared(Node place, Node home) {
        place.clear(removed);
        cut(
                place,
                "shared",
                home.kind == Contents.Kind.LIST ? "list" : "map",
                home.cut == null ? home.count : home.cut.size,
                0);
    }

    private void cut(Node place, String reason, String kind, int size, int revision) {
        place.cut = new Cut(place, reason, kind, size, revision);
        cuts.add(place.cut);
    }
}
