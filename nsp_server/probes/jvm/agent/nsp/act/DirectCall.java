package nsp.act;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import nsp.Model;
import nsp.find.Origins;
import nsp.find.Proxies;
import nsp.find.Statics;
import nsp.read.Contents;
import nsp.read.Shape;
import nsp.vm.Heap;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Vm;
import nsp.wire.JsonReader;
import nsp.wire.Refusal;

/** `__jvm_invoke__`: any method or field of a loaded class, by name. */
final class DirectCall {
    static final String ACTION = "__jvm_invoke__";

    /** The rest of the JDK would let a client run commands and touch files, which is no part of any app. */
    private static final Pattern OPEN_JDK =
            Pattern.compile("java\\.lang\\.((Math|String|Boolean|Integer|Long|Double)#\\w+"
                    + "|System#(currentTimeMillis|nanoTime|lineSeparator|getProperty)"
                    + "|Runtime#(availableProcessors|(free|total|max)Memory))");

    private final Model model;
    private final Caller caller;
    private final String className;
    private final String name;
    private final List<Object> arguments;
    private final String instanceKey;

    DirectCall(Model model, Caller caller, Map<String, Object> given) {
        this.model = model;
        this.caller = caller;
        className = JsonReader.get(given, "class");
        name = JsonReader.get(given, "method");
        arguments = given.containsKey("args") ? JsonReader.get(given, "args") : List.of();
        instanceKey = JsonReader.get(given, "instance");
    }

    Callable<Object> prepare() throws Exception {
        model.classes.scan();
        model.refreshClasses();
        Object picked = instanceKey == null ? null : picked();
        Class<?> type = picked == null ? onlyClass() : picked.getClass();
        boolean isCollection = picked != null
                && type.getPackageName().matches("java\\.util(\\.concurrent)?")
                && model.shapes.of(picked) != Shape.OPAQUE;
        if (Origins.isJdk(type)
                && !isCollection
                && !OPEN_JDK.matcher(type.getName() + "#" + name).matches()) {
            throw Refusal.forbidden(
                    "`" + type.getName() + "." + name + "` belongs to the JDK. Call the app's own classes.");
        }
        if (!Vm.isInitialised(type)) {
            throw Refusal.unavailable(
                    "The app has not initialised `" + className + "` yet, and NSP never does. Try again once it has.");
        }
        List<Overload> overloads = new ArrayList<>(Caller.overloads(type, name, false));
        overloads.removeIf(overload -> overload.types.length != arguments.size() && !overload.isVariadic());
        Slot field = overloads.isEmpty() && arguments.isEmpty() ? fieldOf(type) : null;
        if (field != null) {
            Object holder = field.isStatic() || picked != null ? picked : onlyInstance(type);
            return () ->
                    field.read(holder != null && Proxies.isProxy(holder.getClass()) ? Proxies.target(holder) : holder);
        }
        if (picked == null
                && overloads.isEmpty()
                && !Caller.overloads(Statics.of(type), name).isEmpty()) {
            return caller.byPosition(Statics.of(type), Caller.overloads(Statics.of(type), name), arguments);
        }
        if (overloads.isEmpty()) {
            List<Overload> others = Caller.overloads(type, name, false);
            throw others.isEmpty()
                    ? Refusal.unavailable(
                            "`" + type.getName() + "` has no method or field for `" + name + "`. Check the name.")
                    : Refusal.invalid("No overload takes " + arguments.size() + " arguments. It takes "
                            + Methods.describe(others) + ".");
        }
        boolean areStatic = overloads.stream().allMatch(overload -> ((JavaMethod) overload).isStatic());
        if (picked != null || areStatic) {
            return caller.byPosition(picked, overloads, arguments);
        }
        // Arguments that cannot fit are refused before the app is paused.
        caller.byPosition(null, overloads, arguments);
        return caller.byPosition(onlyInstance(type), overloads, arguments);
    }

    private List<Class<?>> namedClasses() {
        Statics byKey = model.classes.get(className);
        List<Class<?>> named = model.classes.named(className.replace('/', '.'));
        return named.isEmpty() && byKey != null ? List.of(byKey.type) : named;
    }

    private Class<?> onlyClass() {
        List<Class<?>> named = new ArrayList<>(namedClasses());
        if (named.stream().anyMatch(Vm::isInitialised)) {
            named.removeIf(type -> !Vm.isInitialised(type));
        }
        if (named.isEmpty()) {
            throw Refusal.unavailable(
                    "The app has loaded no class `" + className + "`. Give its full name, as in com.example.Shop.");
        }
        if (named.size() > 1) {
            String keys = model.classes.all().entrySet().stream()
                    .filter(entry -> named.contains(entry.getValue().type))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.joining(", "));
            throw Refusal.invalid(named.size() + " class loaders have a `" + className + "`. Name one by its key ("
                    + keys + "), or pass `instance`.");
        }
        return named.get(0);
    }

    private Object picked() throws Exception {
        Object held = model.at(instanceKey);
        for (Object object : new Object[] {held, model.shapes.unwrapped(held)}) {
            if (object != Contents.MISSING
                    && !model.shapes.isScalar(object)
                    && namedClasses().stream().anyMatch(type -> type.isInstance(object))
                    && !Origins.isAgent(object.getClass())) {
                return object;
            }
        }
        throw Refusal.invalid(
                "`" + instanceKey + "` is not the key of a `" + className + "`. Read the state to find one.");
    }

    private Object onlyInstance(Class<?> type) {
        // A proxy extends the class of its bean, and is no second object.
        Predicate<Class<?>> isWanted =
                each -> type.isAssignableFrom(each) && (type.isInterface() || !Proxies.isProxy(each));
        List<Object> found = type == Runtime.class ? List.of(Runtime.getRuntime()) : Heap.instances(isWanted, 2);
        if (found.isEmpty()) {
            throw Refusal.unavailable(
                    "The app has no live `" + className + "` to call `" + name + "` on. Try again once it has.");
        }
        if (found.size() > 1) {
            throw Refusal.invalid(
                    "The app has several live `" + className + "` objects. Pick one with `instance`, a state key.");
        }
        return found.get(0);
    }

    /** `getFoo` and `isFoo` fall back to the field `foo`, or `Foo` as in `getURL`. */
    private Slot fieldOf(Class<?> type) {
        String stem = name.replaceFirst("^(get|is)", "");
        if (stem.isEmpty() || stem.equals(name)) {
            return null;
        }
        Slot slot = Layout.of(type).find(Character.toLowerCase(stem.charAt(0)) + stem.substring(1));
        return slot != null ? slot : Layout.of(type).find(stem);
    }
}
