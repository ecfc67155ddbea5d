package nsp.act;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import nsp.Model;
import nsp.find.Origins;
import nsp.find.Statics;
import nsp.jmx.MBean;
import nsp.read.Node;
import nsp.wire.Keys;

/** The discovered actions: public methods of the application's objects and classes, and MBeans' operations. */
public final class Actions {
    private static final int MOST = 2000;
    private static final int DEEPEST_OWNER = 4;
    private static final Set<String> PLUMBING = Set.of("main", "equals", "hashCode", "toString", "compareTo", "clone");

    /** The objects of one walk that may have actions, nearest first. */
    public static final class Owners {
        private final List<Node> nodes = new ArrayList<>();
        private final List<Object> objects = new ArrayList<>();

        public void add(Node node, Object object) {
            if (node.depth <= DEEPEST_OWNER && !(object instanceof Statics && node.depth == 0)) {
                nodes.add(node);
                objects.add(object);
            }
        }
    }

    private final Model model;
    /** What the last list was made from. */
    private List<Object> basis;
    /** The class that each listed action was judged on. */
    private volatile Map<String, WeakReference<Class<?>>> judged = Map.of();

    public Actions(Model model) {
        this.model = model;
    }

    static String describe(List<Overload> overloads) {
        return overloads.stream().map(Overload::description).collect(Collectors.joining(" or "));
    }

    /** Null while the list is as it was. */
    public List<Object> listIfChanged(Owners owners, Map<String, Statics> classes, boolean isForced) {
        Map<String, Map<String, List<Overload>>> beans = model.beans.operations();
        int[] types = new int[owners.objects.size()];
        Arrays.setAll(types, i -> System.identityHashCode(typeOf(owners.objects.get(i))));
        List<Object> current = List.of(
                owners.nodes,
                Arrays.hashCode(types),
                classes.keySet().hashCode(),
                beans.keySet().hashCode());
        if (!isForced && current.equals(basis)) {
            return null;
        }
        basis = current;

        Map<String, WeakReference<Class<?>>> owned = new HashMap<>();
        List<Object> operations = operationsOf(beans);
        List<Object> listed = new ArrayList<>();
        ranked(owners, classes).forEach((key, owner) -> {
            WeakReference<Class<?>> type = new WeakReference<>(typeOf(owner));
            if (listed.size() + operations.size() < MOST) {
                methodsOf(owner).forEach((name, overloads) -> {
                    try {
                        listed.add(schema(Keys.child(key, name), overloads));
                        owned.put(Keys.child(key, name), type);
                    } catch (RuntimeException | LinkageError e) {
                        // It mentions a class that cannot be loaded, so it could not be called either.
                    }
                });
            }
        });
        judged = owned;
        // The daemon may keep only the start of a long list.
        listed.addAll(Math.min(listed.size(), MOST / 8), operations);
        return listed.subList(0, Math.min(listed.size(), MOST));
    }

    /** The main class, objects from the nearest on, the other classes, and last the further keys of an object. */
    private Map<String, Object> ranked(Owners owners, Map<String, Statics> classes) {
        Map<String, Object> ranked = new LinkedHashMap<>();
        Map<String, Object> others = new LinkedHashMap<>();
        classes.forEach((key, statics) -> {
            if (!model.bindings.hasRoot(key)) {
                (model.shapes.origins.isMain(statics.type) ? ranked : others).put(key, statics);
            }
        });
        for (int i = 0; i < owners.nodes.size(); i++) {
            Node node = owners.nodes.get(i);
            (node.home == null || node.depth <= 1 ? ranked : others).put(node.key(), owners.objects.get(i));
        }
        ranked.putAll(others);
        return ranked;
    }

    /** Operations before setters. A short name is that of a larger part of the app, so it goes first. */
    private static List<Object> operationsOf(Map<String, Map<String, List<Overload>>> beans) {
        List<Map.Entry<String, Map<String, List<Overload>>>> sorted = new ArrayList<>(beans.entrySet());
        sorted.sort(Comparator.comparing(bean -> bean.getKey().split(",").length));
        List<Object> listed = new ArrayList<>();
        for (boolean areSetters : new boolean[] {false, true}) {
            sorted.forEach(bean -> bean.getValue().forEach((name, overloads) -> {
                if (name.startsWith("set") == areSetters && listed.size() < MOST / 2) {
                    listed.add(schema(Keys.child(bean.getKey(), name), overloads));
                }
            }));
        }
        return listed;
    }

    /** The overloads of a listed action, provided that its owner is still of the class that was judged. */
    List<Overload> overloads(String action, Object owner, String name) throws Exception {
        if (owner instanceof MBean) {
            return Caller.overloads(owner, name);
        }
        WeakReference<Class<?>> type = judged.get(action);
        return type != null && type.get() == typeOf(owner) ? methodsOf(owner).getOrDefault(name, List.of()) : List.of();
    }

    private static Class<?> typeOf(Object owner) {
        return owner instanceof Statics ? ((Statics) owner).type : owner.getClass();
    }

    private Map<String, List<Overload>> methodsOf(Object owner) {
        Origins origins = model.shapes.origins;
        boolean isClass = owner instanceof Statics;
        try {
            Map<String, List<Overload>> methods = JavaMethod.of(
                    typeOf(owner),
                    true,
                    type -> isClass ? type == typeOf(owner) : origins.get(type) == Origins.Origin.APP,
                    method -> method.isStatic() == isClass
                            && !isPlumbing(method)
                            && Arrays.stream(method.types).allMatch(type -> Types.isPassable(type, origins)));
            for (Object companion : isClass ? ((Statics) owner).companions : List.of()) {
                methodsOf(companion).forEach(methods::putIfAbsent);
            }
            return methods;
        } catch (RuntimeException | LinkageError e) {
            return Map.of();
        }
    }

    private static boolean isPlumbing(JavaMethod method) {
        String name = method.name;
        boolean isOfEnum =
                method.method.getDeclaringClass().isEnum() && (name.equals("values") || name.equals("valueOf"));
        return isOfEnum || PLUMBING.contains(name) || name.startsWith("component") && name.matches("component\\d+");
    }

    /** Overloads share one action, whose parameters are all of theirs. The names that are given choose among them. */
    private static Map<String, Object> schema(String action, List<Overload> overloads) {
        Map<String, List<Class<?>>> parameters = new LinkedHashMap<>();
        List<Overload.Reversibility> risks = new ArrayList<>();
        for (Overload overload : overloads) {
            risks.add(overload.reversibility());
            for (int i = 0; i < overload.types.length; i++) {
                parameters
                        .computeIfAbsent(overload.parameterNames().get(i), name -> new ArrayList<>())
                        .add(Types.raw(overload.types[i]));
            }
        }
        List<Object> listed = new ArrayList<>();
        parameters.forEach((name, types) -> listed.add(parameter(name, types, types.size() == overloads.size())));
        Class<?> returns = overloads.get(0).returns;
        boolean isKnown =
                returns != Object.class && overloads.stream().allMatch(overload -> overload.returns == returns);
        return Map.of(
                "name",
                action,
                "parameters",
                listed,
                "description",
                describe(overloads),
                "reversibility",
                Collections.max(risks).name().toLowerCase(Locale.ROOT),
                "returns",
                !isKnown ? "unknown" : returns == void.class ? "void" : Types.jsonName(returns));
    }

    private static Map<String, Object> parameter(String name, List<Class<?>> types, boolean isRequired) {
        Class<?> first = types.get(0);
        // A big number may come as text, which keeps every digit.
        boolean isOpen = types.stream()
                .anyMatch(type -> type == Object.class
                        || type.getName().startsWith("java.math.")
                        || !Types.jsonName(type).equals(Types.jsonName(first)));
        Map<String, Object> parameter = new HashMap<>(Map.of(
                "name", name, "type_name", Types.jsonName(first), "required", isRequired, "type_is_guess", isOpen));
        if (first.isEnum() && types.stream().allMatch(type -> type == first)) {
            parameter.put("allowed_values", Types.constantsOf(first));
        }
        return parameter;
    }
}
