package nsp;

import static nsp.Contents.MISSING;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The app as one connection sees it: its roots, under a signature or none. */
final class Model {
    final Limits limits;
    final Threads threads;
    final Shapes shapes;
    final Classes classes;
    final Finds finds;
    final Beans beans;
    final Bindings bindings;
    final boolean discovers;
    final boolean usesEventThread;
    /** The signature's actions. */
    final Map<String, Path> calls = new HashMap<>();

    /** `app` is what the daemon knows of the program. The signature may be null. */
    Model(Object app, Object signature, Limits limits, Threads threads) {
        this.limits = limits;
        this.threads = threads;
        Map<String, Object> settings = signature == null ? Map.of() : JsonReader.get(signature, "probe");
        List<String> own = new ArrayList<>(JsonReader.<List<String>>get(app, "packages"));
        if (settings.containsKey("packages")) {
            own.addAll(JsonReader.<List<String>>get(settings, "packages"));
        }
        Set<String> reserved = new HashSet<>(JsonReader.<List<String>>get(app, "reserved"));
        reserved.add(Beans.ROOT);
        shapes = Shapes.of(own, JsonReader.get(app, "libraries"), JsonReader.get(app, "main_class"));
        classes = new Classes(shapes.origins, reserved);
        finds = new Finds(shapes, classes, reserved);
        beans = new Beans(threads, limits);
        bindings = new Bindings(this, signature == null ? List.of() : JsonReader.get(signature, "bindings"));
        discovers = signature == null || JsonReader.<Boolean>get(signature, "discover");
        usesEventThread = !Boolean.FALSE.equals(settings.get("event_thread"));
        for (Object action : signature == null ? List.of() : JsonReader.<List<Object>>get(signature, "actions")) {
            calls.put(JsonReader.get(action, "name"), Path.parse(JsonReader.get(action, "call")));
        }
    }

    void refreshClasses() {
        if (classes.refresh()) {
            finds.doubt();
        }
    }

    /** Whether every path leads somewhere. A class need only be loaded. */
    boolean has(List<String> paths) throws Exception {
        refreshClasses();
        Follower follower = new Follower(this, new Caller(this, System.nanoTime()), Map.of());
        for (String text : paths) {
            Path path = Path.parse(text);
            if (path.runsCode && !path.isOfBeans()) {
                throw Refusal.invalid(
                        "`match.has` may not call a method, as `" + text + "` does. Name a class or a field.");
            }
            if (classes.named(text).isEmpty() && follower.follow(path) == MISSING) {
                return false;
            }
        }
        return true;
    }

    /** What a client's key leads to. */
    Object at(String key) throws Exception {
        return new Follower(this, null, Map.of()).follow(Path.parse(key));
    }

    Object stateRoot(String name) {
        if (bindings.hasRoot(name)) {
            return bindings.read(new ArrayList<>()).get(name);
        }
        return discovers ? found(name) : MISSING;
    }

    /** A root for a signature's path, which may name one whether or not the state shows it. */
    Object discoveredRoot(String name) {
        Object root = found(name);
        if (root == MISSING || !discovers && root != beans && !(root instanceof Statics)) {
            finds.refresh();
            return found(name);
        }
        return root;
    }

    Object staticsNamed(String name) {
        for (Class<?> type : classes.named(name)) {
            if (Statics.of(type) != null) {
                return Statics.of(type);
            }
        }
        return MISSING;
    }

    private Object found(String name) {
        Object statics = name.equals(Beans.ROOT) ? beans : classes.get(name);
        return statics != null ? statics : finds.all().getOrDefault(name, MISSING);
    }
}
