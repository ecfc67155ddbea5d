package nsp.find;

import static nsp.read.Contents.MISSING;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import nsp.Model;
import nsp.act.Arguments;
import nsp.act.Caller;
import nsp.act.Returned;
import nsp.jmx.MBean;
import nsp.jmx.MBeans;
import nsp.read.Containers;
import nsp.read.Contents;
import nsp.read.Cut;
import nsp.read.Shape;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.wire.Limits;
import nsp.wire.Path;

/** Follows one path through the live app. It ends at a value, or at MISSING. */
public final class PathResolver {
    /** Whether the path went through a library's object, which the state does not show. */
    public boolean hasOpenedLibrary;

    /** The objects on the way, by the number of steps that lead to each. */
    private final Map<Object, Integer> passed = new IdentityHashMap<>();

    private final Model model;
    /** Null for a client's key, which may name only what is in the state and may call nothing. */
    private final Caller caller;

    private final Map<String, Object> parameters;

    public PathResolver(Model model, Caller caller, Map<String, Object> parameters) {
        this.model = model;
        this.caller = caller;
        this.parameters = parameters;
    }

    public Object follow(Path path) throws Exception {
        List<Path.Step> steps = path.steps;
        if (steps.isEmpty() || steps.get(0).kind != Path.Kind.MEMBER) {
            return MISSING;
        }
        String name = (String) steps.get(0).name;
        if (name.equals(Returned.ROOT)) {
            return steps.size() < 2 ? MISSING : follow(model.returned.get(steps.get(1).name), steps, 2);
        }
        if (caller == null) {
            return follow(model.stateRoot(name), steps, 1);
        }
        // The longest run of names that is a class, as the name of a nested class extends its outer one's.
        Object start = MISSING;
        int taken = 1;
        for (int i = 0; i < steps.size() && steps.get(i).kind == Path.Kind.MEMBER; i++) {
            name = i == 0 ? name : name + "." + steps.get(i).name;
            Object named = model.staticsNamed(name);
            if (named != MISSING) {
                start = named;
                taken = i + 1;
            }
        }
        return follow(start == MISSING ? model.discoveredRoot((String) steps.get(0).name) : start, steps, taken);
    }

    /** The keys of the objects above the end of the path that was followed. */
    public Map<Object, String> ancestors(Path path) {
        Map<Object, String> keys = new IdentityHashMap<>();
        passed.forEach((object, steps) -> keys.put(object, path.key(steps)));
        return keys;
    }

    /** The values of a call's arguments. */
    public List<Object> arguments(Path.Step call) throws Exception {
        List<Object> values = new ArrayList<>();
        for (Object argument : call.arguments) {
            if (argument instanceof Path) {
                values.add(new Arguments.Live(follow((Path) argument)));
            } else {
                values.add(argument instanceof Path.Step ? parameters.get(((Path.Step) argument).name) : argument);
            }
        }
        return values;
    }

    private Object follow(Object start, List<Path.Step> steps, int first) throws Exception {
        Object value = start;
        for (int i = first; i < steps.size(); i++) {
            Path.Step step = steps.get(i);
            if (value == MISSING || value == null || caller == null && step.kind != Path.Kind.MEMBER) {
                return MISSING;
            }
            Object inner = model.shapes.unwrapped(value);
            if (inner instanceof Cut.Gap && step.kind != Path.Kind.CALL) {
                return inner;
            }
            passed.putIfAbsent(inner, i);
            switch (step.kind) {
                case EACH:
                    return each(value, steps, i + 1);
                case PICK:
                    value = pick(value, step.picks);
                    break;
                case CALL:
                    value = caller.getter(value, (String) step.name, arguments(step));
                    break;
                default:
                    value = member(
                            value, step.kind == Path.Kind.MEMBER ? step.name : Path.indexOf(parameters.get(step.name)));
            }
        }
        return value;
    }

    private Object member(Object holder, Object name) throws Exception {
        if (holder instanceof MBeans || holder instanceof MBean) {
            return holder instanceof MBean
                    ? ((MBean) holder).attribute(name.toString())
                    : model.beans.find(name.toString());
        }
        Object inner = model.shapes.unwrapped(holder);
        Object direct = Containers.child(inner, name, model.shapes);
        if (direct != MISSING) {
            return direct;
        }
        Shape shape = model.shapes.of(inner);
        if (shape == Shape.OPAQUE) {
            shape = model.shapes.opened(inner);
            hasOpenedLibrary = true;
        }
        int most = name instanceof Integer ? Math.min((int) name + 1, Limits.MOST_VALUES) : Limits.MOST_VALUES;
        Contents contents = shape.reader == null ? null : shape.reader.read(inner, Math.max(most, 0));
        if (contents != null && contents.count < contents.size && contents.get(name) == MISSING && caller == null) {
            return name instanceof Integer && (int) name >= contents.size ? MISSING : Cut.Gap.UNREADABLE;
        }
        Object child = contents == null ? MISSING : contents.get(name);
        if (child != MISSING || caller == null) {
            return child;
        }
        if (name instanceof Integer) {
            return contents != null && contents.kind == Contents.Kind.MAP ? member(holder, name.toString()) : MISSING;
        }
        // A signature may also name the fields that the state leaves out.
        Slot slot = Layout.of(holder instanceof Statics ? ((Statics) holder).type : holder.getClass())
                .find((String) name);
        return slot == null || holder instanceof Statics && !slot.isStatic() ? MISSING : slot.read(holder);
    }

    private Object each(Object holder, List<Path.Step> steps, int first) throws Exception {
        Contents items = model.shapes.contents(holder, model.limits.values);
        if (items == null) {
            return MISSING;
        }
        Object[] values = new Object[items.count];
        for (int i = 0; i < items.count; i++) {
            values[i] = orNull(follow(items.values[i], steps, first));
        }
        return new Contents(items.kind, items.names, values, items.count, items.size);
    }

    private Object pick(Object holder, Map<String, Path> picks) throws Exception {
        Map<String, Object> picked = new LinkedHashMap<>();
        for (Map.Entry<String, Path> pick : picks.entrySet()) {
            picked.put(pick.getKey(), orNull(follow(holder, pick.getValue().steps, 0)));
        }
        return Contents.of(Contents.Kind.FIELDS, picked);
    }

    private static Object orNull(Object value) {
        return value == MISSING ? null : value;
    }
}
