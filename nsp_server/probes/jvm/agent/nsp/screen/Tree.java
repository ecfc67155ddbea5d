package nsp.screen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import nsp.wire.Limits;

/** The screen at one moment, as toolkits describe it. */
public final class Tree {
    /** Of a longer list, table or tree, this many rows around those in view are described. */
    private static final int MOST_ROWS = 2000;

    private static final int MOST_ELEMENTS = Math.min(Limits.MOST_VALUES, 200_000);
    /** Rows leave this much room for the controls and dialogs that come after them. */
    private static final int RESERVE = MOST_ELEMENTS / 10;

    public final Element root = new Element(Ids.ROOT, null);
    /** Where a key goes when it has no target. */
    public Element focus;

    final Map<Integer, Element> byId = new LinkedHashMap<>(Map.of(Ids.ROOT, root));
    boolean isCut;
    private final Ids ids;
    private final Map<Object, Element> byWidget = new IdentityHashMap<>();

    Tree(Ids ids) {
        this.ids = ids;
    }

    public Element add(Element parent, Object widget, Target target) {
        Element element = add(parent, widget, -1, target);
        byWidget.put(widget, element);
        return element;
    }

    /** A part of a widget, such as a row, by a number that tells it from the widget's other parts. */
    public Element add(Element parent, Object widget, long part, Target target) {
        Element element = new Element(ids.of(widget, part), target);
        isCut |= byId.size() >= MOST_ELEMENTS;
        // Two labels may name the same node as their graphic. It is on the screen once.
        if (byId.size() < MOST_ELEMENTS && byId.putIfAbsent(element.id, element) == null) {
            parent.content.add(element);
        }
        return element;
    }

    /** Null if the widget has no element of its own. */
    public Element of(Object widget) {
        return byWidget.get(widget);
    }

    public void markCut() {
        isCut = true;
    }

    /** The indices of the rows to describe. */
    public int[] rows(int count, int firstInView, int elementsPerRow) {
        int most = Math.min(MOST_ROWS, Math.max(MOST_ELEMENTS - RESERVE - byId.size(), 0) / elementsPerRow);
        int first = Math.max(Math.min(firstInView - most / 2, count - most), 0);
        isCut |= count > most;
        return IntStream.range(first, Math.min(count, first + most)).toArray();
    }

    /** The nodes that differ from `sent`, which is brought up to date. */
    Map<String, Object> since(Map<Integer, List<Object>> sent) {
        boolean isFull = sent.isEmpty();
        List<Object> nodes = new ArrayList<>();
        byId.forEach((id, element) -> {
            List<Object> plain = element.plain();
            if (!plain.equals(sent.put(id, plain))) {
                nodes.add(plain);
            }
        });
        sent.keySet().retainAll(byId.keySet());
        Map<String, Object> capture = new HashMap<>(Map.of("full", isFull, "root", Ids.ROOT, "nodes", nodes));
        capture.put("focus", focus == null ? 0 : focus.id);
        capture.put("title", Desktop.title());
        capture.put("is_cut", isCut);
        return capture;
    }
}
