package nsp.read;

import static nsp.read.Contents.MISSING;

import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import nsp.Model;
import nsp.find.PathResolver;
import nsp.jmx.MBeans;
import nsp.wire.JsonWriter;
import nsp.wire.Keys;
import nsp.wire.Limits;
import nsp.wire.Path;

/** One value walked once: the answer to a `read`, or a call's result. */
public final class Subtree implements Walker.Watcher {
    private final Walker walker;
    private final Map<Object, String> ancestors;
    /** The last walk of the whole state, or null. */
    private final Node state;

    private Map<Object, Node> homesInState;

    private Subtree(Model model, Limits limits, Map<Object, String> ancestors, Node state) {
        this.ancestors = ancestors;
        this.state = state;
        walker = new Walker(model.shapes, limits);
        walker.begin(this);
    }

    /** What a call returned, as a nested value with its cuts and marks. */
    public static Map<String, Object> ofResult(Model model, Object value) {
        Walker walker = new Subtree(model, model.limits.widened(), Map.of(), null).walker;
        walker.add("$result", value, 0, model.detail());
        walker.finish(Copier.Extent.RESULT);
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("returned", walker.root.children[0]);
        answer.put("cuts", walker.cuts);
        answer.put("marks", walker.marks.since(new Marks(), Guard.NONE));
        return answer;
    }

    /** The capture of what is at a key. */
    static Map<String, Object> read(Model model, String key, Limits limits, Node state) throws Exception {
        PathResolver resolver = new PathResolver(model, null, Map.of());
        Path path = Path.parse(key);
        Object value = path.isOfBeans() && !model.bindings.hasRoot(MBeans.ROOT)
                ? model.beans.within(limits, () -> MBeans.read(resolver.follow(path)))
                : resolver.follow(path);
        if (value == MISSING) {
            return Map.of("digest", "", "fixed_fields", true);
        }
        Walker walker = new Subtree(model, limits, resolver.ancestors(path), state).walker;
        boolean isMachinery = resolver.hasOpenedLibrary
                || model.shapes.of(model.shapes.unwrapped(value)) == Shape.OPAQUE
                || state != null && state.isMachineryAt(path);
        boolean isBound = model.bindings.hasRoot(String.valueOf(path.steps.get(0).name));
        walker.add(key, value, 0, isMachinery ? Walker.Detail.ALL : isBound ? Walker.Detail.APP : model.detail());
        walker.finish(Copier.Extent.STATE);

        Map<String, Object> capture = new LinkedHashMap<>();
        capture.put("values", walker.root.changes(Guard.NONE));
        capture.put("cuts", JsonWriter.of(walker.cuts));
        capture.put("marks", JsonWriter.of(walker.marks.since(new Marks(), Guard.NONE)));
        capture.put("digest", JsonWriter.of(capture).digest());
        capture.put("fixed_fields", true);
        return capture;
    }

    @Override
    public String ancestor(Object object) {
        String key = ancestors.get(object);
        return key == null || homeInState(object) == null
                ? key
                : homeInState(object).key();
    }

    @Override
    public void reached(Node node, Object object, Shape shape) {
        Node home = node.isHome ? homeInState(object) : null;
        if (home != null && !Keys.lineage(home.key()).contains(walker.root.children[0].key())) {
            walker.marks.same(node, home.key());
        }
    }

    private Node homeInState(Object object) {
        if (homesInState == null) {
            homesInState = new IdentityHashMap<>();
            if (state != null) {
                state.addHomes(homesInState);
            }
        }
        return homesInState.get(object);
    }
}
