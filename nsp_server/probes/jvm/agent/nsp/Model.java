package nsp;

import static nsp.read.Contents.MISSING;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import nsp.act.Caller;
import nsp.act.Returned;
import nsp.find.Bindings;
import nsp.find.Classes;
import nsp.find.FoundRoots;
import nsp.find.PathResolver;
import nsp.find.Root;
import nsp.find.Spring;
import nsp.find.Statics;
import nsp.jmx.MBeans;
import nsp.read.Shapes;
import nsp.read.Walker;
import nsp.screen.Desktop;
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
    public final Spring spring = new Spring(this);
    public final Returned returned = new Returned();
    public final Set<String> reserved;
    public final MBeans beans;
    public final Bindings bindings;
    public final boolean discovers;
    public final boolean usesEventThread;
    /** The signature's actions. */
    public final Map<String, Path> calls = new HashMap<>();
    /** The names of their parameters, in order. */
    public final Map<String, List<String>> parameters = new HashMap<>();

    private volatile int windowCount;

    /** `app` is what the daemon knows of the program. The signature may be null. */
    Model(Object app, Object signature, Limits limits, Threads threads) {
        this.limits = limits;
        this.threads = threads;
        Map<String, Object> settings = signature == null ? Map.of() : JsonReader.get(signature, "probe");
        List<String> own = new ArrayList<>(JsonReader.<List<String>>get(app, "packages"));
        if (settings.containsKey("packages")) {
            own.addAll(JsonReader.<List<String>>get(settings, "packages"));
        }
        reserved = new HashSet<>(JsonReader.<List<String>>get(app, "reserved"));
        reserved.add(MBeans.ROOT);
        shapes = Shapes.of(own, JsonReader.get(app, "libraries"), JsonReader.get(app, "main_class"));
        classes = new Classes(shapes.origins, reserved);
        found = new FoundRoots(this);
        beans = new MBeans(threads, limits);
        bindings = new Bindings(this, signature == null ? List.of() : JsonReader.get(signature, "bindings"));
        discovers = signature == null || JsonReader.<Boolean>get(signature, "discover");
        usesEventThread = !Boolean.FALSE.equals(settings.get("event_thread"));
        for (Object action : signature == null ? List.of() : JsonReader.<List<Object>>get(signature, "actions")) {
            calls.put(JsonReader.get(action, "name"), Path.parse(JsonReader.get(action, "call")));
            parameters.put(JsonReader.get(action, "name"), JsonReader.get(action, "parameters"));
        }
    }

    public void refreshClasses() {
        if (classes.refresh()) {
            found.doubt();
        }
        spring.refresh();
    }

    /** Drops the roots that the app has dropped, and looks for new ones. Must run on a thread of ours. */
    public void refreshRoots() {
        refreshClasses();
        int windows = Desktop.windows().size();
        if (windows != windowCount) {
            windowCount = windows;
            found.doubt();
        }
        if (discovers) {
            found.refresh();
        } else {
            found.check();
        }
    }

    /** Those that are discovered, but for the names that a signature has taken. */
    public List<Root> roots() {
        List<Root> roots = new ArrayList<>();
        if (discovers) {
            roots.addAll(spring.roots());
            roots.addAll(found.all());
            Set<String> taken = roots.stream().map(root -> root.key).collect(Collectors.toSet());
            new TreeMap<>(classes.all()).forEach((key, statics) -> {
                if (!taken.contains(key)) {
                    roots.add(Root.of(key, statics, this));
                }
            });
            roots.removeIf(root -> bindings.hasRoot(root.key));
        }
        return roots;
    }

    /** All of a small app is taken for its data. */
    public Walker.Detail detail() {
        return classes.areMany() ? Walker.Detail.DATA : Walker.Detail.APP;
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
        if (name.equals(MBeans.ROOT)) {
            return beans;
        }
        Object root = spring.get(name) != MISSING ? spring.get(name) : found.get(name);
        return root != MISSING || classes.get(name) == null ? root : classes.get(name);
    }
}
