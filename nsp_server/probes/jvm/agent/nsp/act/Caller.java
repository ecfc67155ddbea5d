package nsp.act;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import nsp.Model;
import nsp.find.Origins;
import nsp.find.Statics;
import nsp.jmx.MBean;
import nsp.read.Contents;
import nsp.screen.Desktop;
import nsp.screen.Toolkit;
import nsp.wire.Path;
import nsp.wire.Refusal;

/** Chooses among overloads, and calls the app on the right thread. */
public final class Caller {
    /** What the key of each `$key` argument has led to. */
    final Map<String, Object> referenced = new HashMap<>();

    private final Model model;
    private final long startBy;

    /** A call that the event thread has not taken up by `startBy` is refused. */
    public Caller(Model model, long startBy) {
        this.model = model;
        this.startBy = startBy;
    }

    public <T> T on(Path path, Callable<T> work) throws Exception {
        Toolkit toolkit = toolkitFor(path);
        return toolkit == null ? work.call() : toolkit.run(work, startBy);
    }

    /** An app with a window expects its model, and not just its widgets, to be touched on the toolkit's thread. */
    Toolkit toolkitFor(Path path) {
        boolean isForWindows = model.usesEventThread && (path == null || !path.isOfBeans());
        return isForWindows ? Desktop.toolkits().stream().findFirst().orElse(null) : null;
    }

    /** Whatever the owner has of that name: its public methods, else its others. */
    static List<Overload> overloads(Object owner, String name) throws Exception {
        if (owner instanceof MBean) {
            return ((MBean) owner).operations().getOrDefault(name, List.of());
        }
        boolean isClass = owner instanceof Statics;
        List<Overload> found =
                new ArrayList<>(overloads(isClass ? ((Statics) owner).type : owner.getClass(), name, isClass));
        for (Object companion : isClass && found.isEmpty() ? ((Statics) owner).companions : List.of()) {
            found.addAll(overloads(companion, name));
        }
        return found;
    }

    static List<Overload> overloads(Class<?> type, String name, boolean onlyStatic) {
        for (boolean onlyPublic : new boolean[] {true, false}) {
            List<Overload> found = JavaMethod.of(
                            type,
                            onlyPublic,
                            owner -> onlyPublic || !Origins.isJdk(owner),
                            method -> method.name.equals(name) && (method.isStatic() || !onlyStatic))
                    .get(name);
            if (found != null) {
                return found;
            }
        }
        return List.of();
    }

    /** A call in the middle of a signature's path. */
    public Object getter(Object owner, String name, List<Object> arguments) throws Exception {
        List<Overload> overloads = overloads(owner, name);
        return overloads.isEmpty()
                ? Contents.MISSING
                : byPosition(owner, overloads, arguments).call();
    }

    Callable<Object> byPosition(Object owner, List<Overload> overloads, List<Object> given) throws Exception {
        return prepare(owner, overloads, overload -> {
            int fixed = overload.types.length - 1;
            boolean isPacked =
                    given.size() == fixed + 1 && (!overload.isVariadic() || given.get(fixed) instanceof List);
            if (isPacked || !overload.isVariadic() || given.size() < fixed) {
                return isPacked ? given : null;
            }
            List<Object> packed = new ArrayList<>(given.subList(0, fixed));
            packed.add(given.subList(fixed, given.size()));
            return packed;
        });
    }

    Callable<Object> byName(Object owner, List<Overload> overloads, Map<String, Object> given) throws Exception {
        return prepare(owner, overloads, overload -> {
            List<String> names = overload.parameterNames();
            boolean fits = names.size() == given.size() && given.keySet().containsAll(names);
            return fits ? names.stream().map(given::get).collect(Collectors.toList()) : null;
        });
    }

    /** The call of the overload that fits best. `arranged` gives an overload its values in order, or null. */
    private Callable<Object> prepare(Object owner, List<Overload> overloads, Function<Overload, List<Object>> arranged)
            throws Exception {
        Callable<Object> best = null;
        int lowest = Integer.MAX_VALUE;
        boolean isTied = false;
        List<String> faults = new ArrayList<>();
        for (Overload overload : overloads) {
            List<Object> values = arranged.apply(overload);
            Arguments arguments = new Arguments(model, referenced);
            List<Callable<Object>> parts = new ArrayList<>();
            try {
                for (int i = 0; values != null && i < values.size(); i++) {
                    parts.add(arguments.convert(
                            values.get(i),
                            overload.types[i],
                            overload.parameterNames().get(i)));
                }
            } catch (Refusal e) {
                faults.add(e.getMessage());
                continue;
            }
            int cost = 2 * arguments.cost + (overload.isVariadic() ? 1 : 0);
            if (values != null && cost <= lowest) {
                isTied = cost == lowest;
                lowest = cost;
                best = () -> call(owner, overload, parts);
            }
        }
        if (best == null || isTied) {
            String cause = isTied
                    ? "The arguments fit several overloads equally."
                    : faults.isEmpty() ? "No overload takes these arguments." : String.join(" ", faults);
            throw Refusal.invalid(cause + " It takes " + Methods.describe(overloads) + ".");
        }
        return best;
    }

    private Object call(Object owner, Overload overload, List<Callable<Object>> parts) throws Exception {
        Object receiver = owner instanceof Statics ? receiverOf((Statics) owner, (JavaMethod) overload) : owner;
        // Past its proxy, a bean's method would run with no transaction.
        Object handedOut = receiver == null ? null : model.spring.handedOut(receiver);
        boolean fits = overload instanceof JavaMethod && ((JavaMethod) overload).worksOn(handedOut);
        Callable<Object> work = () -> overload.call(fits ? handedOut : receiver, Arguments.make(parts));
        Toolkit toolkit = receiver != null && model.usesEventThread ? Desktop.toolkitOf(receiver) : null;
        return toolkit == null ? work.call() : toolkit.run(work, startBy);
    }

    private static Object receiverOf(Statics statics, JavaMethod method) {
        return statics.companions.stream()
                .filter(method.method.getDeclaringClass()::isInstance)
                .findFirst()
                .orElse(null);
    }
}
