package nsp.find;

import static nsp.read.Contents.MISSING;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import nsp.Model;
import nsp.act.Caller;
import nsp.jmx.MBeans;
import nsp.read.Contents;
import nsp.read.Cut;
import nsp.screen.Desktop;
import nsp.wire.JsonReader;
import nsp.wire.Path;
import nsp.wire.Refusal;

/** A signature's named values. Those that run the app's getters do so on another thread, so none can hang a capture. */
public final class Bindings {
    private static final class Binding {
        final String key;
        final Path names;
        final Path source;
        /** A reading that was still under way when its capture had to go on. */
        volatile Future<Object> late;

        Binding(Object given) {
            key = JsonReader.get(given, "key");
            names = Path.parse(key);
            source = Path.parse(JsonReader.get(given, "source"));
        }
    }

    private final Model model;
    private final List<Binding> bindings = new ArrayList<>();

    public Bindings(Model model, List<Object> given) {
        this.model = model;
        given.forEach(binding -> bindings.add(new Binding(binding)));
    }

    public boolean hasRoot(String name) {
        return bindings.stream()
                .anyMatch(binding -> binding.names.steps.get(0).name.equals(name));
    }

    /** The roots that the keys make. The keys that lead nowhere are added to `unresolved`. */
    public Contents read(List<String> unresolved) {
        long deadline = System.nanoTime() + model.limits.timeNanos / 2;
        List<Future<Object>> readings = new ArrayList<>();
        for (Binding binding : bindings) {
            boolean isStuck = binding.late != null && !binding.late.isDone();
            readings.add(
                    binding.source.runsCode && !isStuck && (binding.source.isOfBeans() || !Desktop.isOnToolkitThread())
                            ? model.threads.start(() -> follow(binding, deadline))
                            : null);
            binding.late = isStuck ? binding.late : null;
        }
        Map<String, Object> tree = new LinkedHashMap<>();
        for (int i = 0; i < bindings.size(); i++) {
            Binding binding = bindings.get(i);
            Object value = readings.get(i) == null && binding.late != null
                    ? Cut.Gap.TIME
                    : outcome(binding, readings.get(i), deadline);
            if (value == MISSING || value instanceof Cut.Gap) {
                unresolved.add(binding.key);
            }
            if (value != MISSING) {
                put(tree, binding.names.steps, value);
            }
        }
        return toContents(tree);
    }

    private Object outcome(Binding binding, Future<Object> reading, long deadline) {
        try {
            return reading == null
                    ? follow(binding, deadline)
                    : reading.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | InterruptedException e) {
            binding.late = reading;
            return Cut.Gap.TIME;
        } catch (ExecutionException e) {
            return Cut.Gap.UNREADABLE;
        }
    }

    private Object follow(Binding binding, long deadline) {
        Caller caller = new Caller(model, deadline);
        PathResolver resolver = new PathResolver(model, caller, Map.of());
        try {
            Path source = binding.source;
            return source.runsCode
                    ? caller.on(source, () -> MBeans.read(resolver.follow(source)))
                    : resolver.follow(source);
        } catch (Refusal e) {
            return e.code.equals(Refusal.BUSY) ? Cut.Gap.TIME : MISSING;
        } catch (Exception | LinkageError e) {
            return Cut.Gap.UNREADABLE;
        }
    }

    /** A group of keys, as distinct from a map that the app holds. */
    private static final class Group {
        final Map<String, Object> members = new LinkedHashMap<>();
    }

    private static void put(Map<String, Object> tree, List<Path.Step> names, Object value) {
        Map<String, Object> members = tree;
        for (Path.Step step : names.subList(0, names.size() - 1)) {
            members = ((Group) members.computeIfAbsent((String) step.name, name -> new Group())).members;
        }
        members.put((String) names.get(names.size() - 1).name, value);
    }

    private static Contents toContents(Map<String, Object> members) {
        members.replaceAll((name, value) -> value instanceof Group ? toContents(((Group) value).members) : value);
        return Contents.of(Contents.Kind.FIELDS, members);
    }
}
