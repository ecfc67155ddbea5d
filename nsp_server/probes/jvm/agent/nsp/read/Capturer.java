package nsp.read;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import nsp.Model;
import nsp.act.Actions;
import nsp.find.PathResolver;
import nsp.find.Statics;
import nsp.jmx.MBeans;
import nsp.screen.Desktop;
import nsp.wire.JsonWriter;
import nsp.wire.Limits;
import nsp.wire.Path;

/** Answers `capture` and `read`. */
public final class Capturer {
    /** How many rounds of the walk a signature's bindings go ahead of what is discovered, and that ahead of MBeans. */
    private static final int HEAD_START = 3;

    private static final int SATELLITE_DELAY = 12;

    public final Actions actions;

    private final Model model;
    private Walker walker;
    private List<Cut> sentCuts;
    private int windowCount;

    public Capturer(Model model) {
        this.model = model;
        actions = new Actions(model);
    }

    public Map<String, Object> capture(boolean isAskedInFull) {
        boolean isFull = isAskedInFull || walker == null;
        Walker current = isFull ? new Walker(model.shapes, model.limits) : walker;
        // A walk that fails halfway leaves a tree that the daemon never saw.
        walker = null;

        MBeans.Sweep sweep = model.discovers ? model.beans.sweep() : null;
        model.refreshClasses();
        List<Object> windows = Desktop.windows();
        if (windows.size() != windowCount) {
            windowCount = windows.size();
            model.found.doubt();
        }
        if (model.discovers) {
            model.found.refresh();
        }

        long began = System.nanoTime();
        List<String> unresolved = new ArrayList<>();
        Map<String, Statics> classes = model.discovers ? model.classes.all() : Map.of();
        Actions.Owners owners = walk(current, model.bindings.read(unresolved), classes, sweep);
        long walked = System.nanoTime() - began;

        Map<String, Object> capture = new LinkedHashMap<>();
        capture.put("full", isFull);
        capture.put("values", (JsonWriter.Part) out -> writeValues(current.root, "", out));
        capture.put("removed", current.removed);
        capture.put("cuts", isFull || !current.cuts.equals(sentCuts) ? current.cuts : null);
        capture.put("actions", model.discovers ? actions.listIfChanged(owners, classes, isFull) : null);
        capture.put("unresolved", unresolved);
        capture.put("title", Desktop.title(windows));
        capture.put("visited", current.visited);
        // The daemon paces itself by this, and a first walk runs on cold code.
        capture.put("walk_ms", isFull ? 0 : walked / 1e6);
        sentCuts = current.cuts;
        walker = current;
        return capture;
    }

    /** The capture of one subtree. */
    public Map<String, Object> read(String key, Limits limits) throws Exception {
        PathResolver resolver = new PathResolver(model, null, Map.of());
        Path path = Path.parse(key);
        Object value = path.isOfBeans() && !model.bindings.hasRoot(MBeans.ROOT)
                ? model.beans.within(limits, () -> MBeans.read(resolver.follow(path)))
                : resolver.follow(path);
        if (value == Contents.MISSING) {
            return Map.of();
        }
        Walker once = Walker.once(model.shapes, limits, value, resolver.passed);
        List<Object> cuts = new ArrayList<>();
        once.cuts.forEach(cut -> cuts.add(
                (JsonWriter.Part) out -> cut.writeTo(out, key + cut.node.key().substring(1))));
        return Map.of("values", (JsonWriter.Part) out -> writeValues(once.root.children[0], key, out), "cuts", cuts);
    }

    private Actions.Owners walk(Walker current, Contents bound, Map<String, Statics> classes, MBeans.Sweep sweep) {
        Contents beans = sweep == null ? null : sweep.await();
        Actions.Owners owners = new Actions.Owners();
        current.begin(owners::add);
        for (int i = 0; i < bound.count; i++) {
            current.add(bound.names[i], bound.values[i], 0);
        }
        if (model.discovers) {
            int start = bound.count == 0 ? 0 : HEAD_START;
            Map<String, Object> roots = model.found.all();
            classes.forEach((key, statics) -> roots.putIfAbsent(key, statics.isEmpty() ? null : statics));
            roots.put(MBeans.ROOT, beans.count == 0 ? null : beans);
            roots.forEach((key, root) -> {
                if (root != null && !model.bindings.hasRoot(key)) {
                    int delay = root == beans ? HEAD_START : model.found.isSatellite(key) ? SATELLITE_DELAY : 0;
                    current.add(key, root, start + delay);
                }
            });
        }
        current.finish();
        return owners;
    }

    private static void writeValues(Node node, String key, JsonWriter out) {
        node.writeChanges(new StringBuilder(key), out.raw("{"));
        out.raw("}");
    }
}
