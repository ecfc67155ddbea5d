package nsp.screen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** What a person does, as the gestures of nsp_server/model/input.py. A toolkit tells it of each event beforehand. */
public final class Recorder {
    private static final int MOST_WAITING = 1000;
    private static final int WAIT_MS = 250;

    private final Screen screen;
    private final BlockingQueue<Object> gestures = new LinkedBlockingQueue<>(MOST_WAITING);
    private final Map<Toolkit, Runnable> listening = new ConcurrentHashMap<>();

    public Recorder(Screen screen) {
        this.screen = screen;
    }

    /** The gestures since the last time. It waits briefly for one, unless it has only now begun to listen. */
    public List<Object> take() throws Exception {
        boolean wasListening = !listening.isEmpty();
        for (Toolkit toolkit : Desktop.toolkits()) {
            if (!listening.containsKey(toolkit)) {
                long startBy = System.nanoTime() + TimeUnit.SECONDS.toNanos(10);
                listening.put(toolkit, toolkit.run(() -> toolkit.listen(this), startBy));
            }
        }
        Object first = gestures.poll(wasListening ? WAIT_MS : 0, TimeUnit.MILLISECONDS);
        List<Object> taken = new ArrayList<>(first == null ? List.of() : List.of(first));
        gestures.drainTo(taken);
        return taken;
    }

    public void close() {
        listening.forEach(Toolkit::post);
    }

    public void pressed(Toolkit toolkit, Object source, double[] point, String button, int count, Set<String> held) {
        Tree tree = screen.describe(toolkit);
        Element hit = null;
        for (Element element : tree.byId.values()) {
            // Later ones lie inside or above earlier ones.
            boolean isBetter = hit == null || (element.traits & Element.CONTROL) >= (hit.traits & Element.CONTROL);
            hit = isBetter && element.target != null && element.target.isAt(source, point[0], point[1]) ? element : hit;
        }
        if (hit != null
                && ((hit.traits & Element.CONTROL) != 0 || hit.content.stream().anyMatch(String.class::isInstance))) {
            add(tree, Map.of("kind", "click", "aim", aim(hit), "button", button, "count", count, "modifiers", held));
        }
    }

    /** `keys` is null for a key that only types. Whatever changes a field's text is recorded as filling it. */
    public void keyPressed(Toolkit toolkit, String keys) {
        Tree before = screen.describe(toolkit);
        Element field = before.focus;
        boolean isField = field != null && field.detail("value") instanceof String;
        if (keys != null
                && (!isField
                        || !keys.matches("(.*\\+)?(Arrow(Left|Right)|Home|End|Backspace|Delete)|Control\\+[acvx]"))) {
            add(
                    before,
                    field == null
                            ? Map.of("kind", "press", "keys", keys)
                            : Map.of("kind", "press", "keys", keys, "aim", aim(field)));
        } else if (isField) {
            toolkit.post(() -> {
                Element after = screen.describe(toolkit).byId.get(field.id);
                Object value = after == null ? null : after.detail("value");
                if (value != null && !value.equals(field.detail("value"))) {
                    add(before, Map.of("kind", "fill", "aim", aim(field), "value", value));
                }
            });
        }
    }

    private static Object aim(Element element) {
        return Map.of("node", element.id);
    }

    private void add(Tree tree, Map<String, Object> input) {
        gestures.offer(Map.of("input", input, "screen", tree.since(new HashMap<>())));
    }
}
