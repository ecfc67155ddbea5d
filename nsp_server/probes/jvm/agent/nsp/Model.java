package nsp;

import static nsp.read.Contents.MISSING;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import nsp.act.Caller;
import nsp.find.Bindings;
import nsp.find.Classes;
import nsp.find.FoundRoots;
import nsp.find.PathResolver;
import nsp.find.Statics;
import nsp.jmx.MBeans;
import nsp.read.Shapes;
import nsp.vm.Threads;
import nsp.wire.JsonReader;
import nsp.wire.Limits;
import nsp.wire.Path;
import nsp.wire.Refusal;

/** The app as one connection sees it: its roots, under a signature or none. */
public final class Model {
    public final Limits limits;
    public final Threads threads;
    public final Shapes shapes;
    public final Classes classes;
    public final FoundRoots found;
    public final MBeans beans;
    public final Bindings bindings;
    public final boolean discovers;
    public final boolean usesEventThread;
    /** The signature's actions. */
    public final Map<String, Path> calls = new HashMap<>();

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
        reserved.add(MBeans.ROOT);
        shapes = Shapes.of(own, JsonReader.get(app, "libraries"), JsonReader.get(app, "main_class"));
        classes = new Classes(shapes.origins, reserved);
        found = new FoundRoots(shapes, classes, reserved);
        beans = new MBeans(threads, limits);
        bindings = new Bindings(this, signature == null ? List.of() : JsonReader.get(signature, "bindings"));
        discovers = signature == null || JsonReader.<Boolean>get(signature, "discover");
        usesEventThread = !Boolean.FALSE.equals(settings.get("event_thread"));
        for (Object action : signature == null ? List.of() : JsonReader.<List<Object>>get(signature, "actions")) {
            calls.put(JsonReader.get(action, "name"), Path.parse(JsonReader.get(action, "call")));
        }
    }

    public void refreshClasses() {
        if (classes.refresh()) {
            found.doubt();
        }
    }

    /** Whether every path leads somewhere. A class need only be loaded. */
    boolean has(List<String> paths) throws Exception {
        refreshClasses();
        PathResolver resolver = new PathResolver(this, new Caller(this, System.nanoTime()), Map.of());
        for (String text : paths) {
            Path path = Path.parse(text);
            if (path.runsCode && !path.isOfBeans()) {
                throw Refusal.invalid(
                        "`match.has` may not call a method, as `" + text + "` does. Name a class or a field.");
            }
            if (classes.named(text).isEmpty() && resolver.follow(path) == MISSING) {
                return false;
            }
        }
        return true;
    }

    /** What a client's key leads to. */
    public Object at(String key) throws Exception {
        return new PathResolver(this, null, Map.of()).follow(Path.parse(key));
    }

    public Object stateRoot(String name) {
        if (bindings.hasRoot(name)) {
            return bindings.read(new ArrayList<>()).get(name);
        }
        return discovers ? found(name) : MISSING;
    }

    /** A root for a signature's path, which may name one whether or not the state shows it. */
    public Object discoveredRoot(String name) {
        Object root = found(name);
        if (root == MISSING || !discovers && root != beans && !(root instanceof Statics)) {
            found.refresh();
            return found(name);
        }
        return root;
    }

    public Object staticsNamed(String name) {
        for (Class<?> type : classes.named(name)) {
            if (Statics.of(type) != null) {
                return Statics.of(type);
            }
        }
        return MISSING;
    }

    private Object found(String name) {
        Object statics = name.equals(MBeans.ROOT) ? beans : classes.get(name);
        return statics != null ? statics : found.all().getOrDefault(name, MISSING);
    }
}
