package nsp.read;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import nsp.Model;
import nsp.act.Actions;
import nsp.find.Root;
import nsp.find.Statics;
import nsp.jmx.MBeans;
import nsp.screen.Desktop;
import nsp.wire.Limits;
import nsp.wire.Path;

/** Walks the whole state for one connection, and tells how it differs from the walk before. */
public final class Capturer {
    /** How many rounds of the walk a signature's bindings go ahead of what is discovered, and that ahead of MBeans. */
    private static final int HEAD_START = 3;
    /** How many rounds a view of the app's data waits, so that the data has its home under its owner. */
    private static final int VIEW_DELAY = 24;

    public final Actions actions;

    private final Model model;
    private Walker walker;
    private List<Cut> sentCuts;
    private Marks sentMarks;
    /** The fields of a capture that are sent only when they change. */
    private final Map<String, Object> sent = new HashMap<>();

    public Capturer(Model model) {
        this.model = model;
        actions = new Actions(model);
    }

    public Map<String, Object> capture(boolean isFull) {
        model.refreshRoots();
        return walk(isFull, Guard.NONE);
    }

    public Map<String, Object> read(String key, Limits limits) throws Exception {
        model.found.check();
        return subtree(key, limits);
    }

    /** Whether a call may run, given the walk that has just been made under its guard. */
    public boolean holds(Guard guard, Map<String, Object> before) throws Exception {
        if (guard.isBroken || before.get("full").equals(true) || before.get("actions") != null) {
            return false;
        }
        for (Map.Entry<String, Object> fetched : guard.fetched.entrySet()) {
            if (!subtree(fetched.getKey(), guard.limits).get("digest").equals(fetched.getValue())) {
                return false;
            }
        }
        return true;
    }

    /** Whether the app has put another of its objects at a key since the walk that the guard was checked on. */
    public synchronized boolean hasMoved(Guard guard, Path path, Object present) {
        Object object = present == Contents.MISSING ? null : model.shapes.unwrapped(present);
        boolean isKept = object != null && !(object instanceof Statics) && model.shapes.of(object).isModel;
        return guard.hasKeys() && isKept && walker != null && walker.root.hadAnotherAt(path, object);
    }

    /** Runs on any thread, once the roots have been refreshed on one of ours. */
    public synchronized Map<String, Object> walk(boolean isAskedInFull, Guard guard) {
        boolean isFull = isAskedInFull || walker == null;
        Walker current = isFull ? new Walker(model.shapes, model.limits) : walker;
        // A walk that fails halfway leaves a tree that the daemon never saw.
        walker = null;
        if (isFull) {
            sentCuts = null;
            sentMarks = new Marks();
            sent.clear();
        }

        MBeans.Sweep sweep = model.discovers ? model.beans.sweep() : null;
        List<String> unresolved = new ArrayList<>();
        long began = System.nanoTime();
        Contents bound = model.bindings.read(unresolved);
        List<Root> roots = model.roots();
        Actions.Owners owners = walk(current, bound, roots, sweep == null ? null : sweep.await());

        Map<String, Object> capture = new LinkedHashMap<>();
        capture.put("full", isFull);
        capture.put("values", current.root.changes(guard));
        capture.put("removed", current.removed);
        current.removed.forEach(guard);
        capture.put("marks", current.marks.since(sentMarks, guard));
        capture.put("fixed_fields", true);
        capture.put("cuts", changedCuts(current.cuts, guard));
        if (model.discovers) {
            capture.put("actions", actions.listIfChanged(owners, roots, isFull));
            capture.put("unlisted_actions", actions.unlisted);
            putIfChanged(capture, "reasons", Root.reasons(roots));
            putIfChanged(capture, "unread", model.spring.unread());
        }
        capture.put("unresolved", unresolved);
        if (!unresolved.equals(sent.put("unresolved", unresolved))) {
            guard.breakOutright();
        }
        putIfChanged(capture, "passwords", Desktop.passwords());
        capture.put("title", Desktop.title());
        capture.put("visited", current.visited);
        // The daemon paces itself by this, and a first walk runs on cold code.
        capture.put("walk_ms", isFull ? 0 : (System.nanoTime() - began) / 1e6);
        sentMarks = current.marks;
        walker = current;
        return capture;
    }

    private synchronized Map<String, Object> subtree(String key, Limits limits) throws Exception {
        return Subtree.read(model, key, limits, walker == null ? null : walker.root);
    }

    private Actions.Owners walk(Walker current, Contents bound, List<Root> roots, Object beans) {
        Actions.Owners owners = new Actions.Owners();
        current.begin((node, object, shape) -> {
            node.remember(object);
            if (shape.isModel && !node.isItem && node.depth > 0 && (node.isHome || !node.isWithin(node.home))) {
                owners.add(node, object);
            }
        });
        for (int i = 0; i < bound.count; i++) {
            current.add(bound.names[i], bound.values[i], 0, Walker.Detail.APP);
        }
        int start = bound.count == 0 ? 0 : HEAD_START;
        for (Root root : roots) {
            if (root.shown() != null) {
                current.add(root.key, root.shown(), start + (root.isView ? VIEW_DELAY : 0), model.detail());
            }
        }
        if (beans != null && !model.bindings.hasRoot(MBeans.ROOT)) {
            current.add(MBeans.ROOT, beans, start + HEAD_START, Walker.Detail.APP);
        }
        current.finish(
                model.detail() == Walker.Detail.DATA && bound.count == 0 ? Copier.Extent.LEAN : Copier.Extent.STATE);
        return owners;
    }

    private List<Cut> changedCuts(List<Cut> cuts, Guard guard) {
        if (cuts.equals(sentCuts)) {
            return null;
        }
        Set<Cut> differing = new HashSet<>(sentCuts == null ? List.of() : sentCuts);
        for (Cut cut : cuts) {
            if (!differing.remove(cut)) {
                guard.accept(cut.node.key());
            }
        }
        differing.forEach(cut -> guard.accept(cut.node.key()));
        sentCuts = cuts;
        return cuts;
    }

    private void putIfChanged(Map<String, Object> capture, String field, Object value) {
        if (!value.equals(sent.put(field, value))) {
            capture.put(field, value);
        }
    }
}
