package nsp.act;

import static nsp.read.Contents.MISSING;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import nsp.Model;
import nsp.act.Overload.Reversibility;
import nsp.find.Origins;
import nsp.find.Origins.Origin;
import nsp.find.Proxies;
import nsp.find.Statics;
import nsp.jmx.MBean;
import nsp.jmx.MBeans;
import nsp.read.Contents;
import nsp.read.Cut;
import nsp.read.Shape;
import nsp.read.Shapes;

/** The methods that a client may call on an object, and their schemas. */
final class Methods {
    private static final Set<String> PLUMBING = Set.of("main", "equals", "hashCode", "toString", "compareTo", "clone");
    private static final Set<Class<?>> COLLECTIONS = Set.of(Collection.class, List.class, Set.class, Map.class);

    private Methods() {}

    /** What the app's own code would call, given the value at a key. Null if that is no object. */
    static Object receiver(Model model, Object value) {
        Object held = value;
        // A proxy or an observable list must see the call, so only plain holders such as `Optional` are opened.
        for (int i = 0; i < Shapes.MOST_WRAPPERS && model.shapes.of(held).kind == Shape.Kind.WRAPPER; i++) {
            if (held instanceof Collection || held instanceof Map || Proxies.isProxy(held.getClass())) {
                return held;
            }
            held = model.shapes.of(held).converter.apply(held);
        }
        boolean isOfAgent = held instanceof Contents || held instanceof Cut.Gap || held instanceof MBeans;
        return held == MISSING || isOfAgent || model.shapes.isScalar(held) ? null : model.spring.handedOut(held);
    }

    static Class<?> typeOf(Object owner) {
        return owner instanceof Statics ? ((Statics) owner).type : owner.getClass();
    }

    /** By name. With `onlyOwn`, none of a library's or a collection's. */
    static Map<String, List<Overload>> of(Object owner, Origins origins, boolean onlyOwn) throws Exception {
        if (owner instanceof MBean) {
            return ((MBean) owner).operations();
        }
        boolean isClass = owner instanceof Statics;
        Predicate<Class<?>> isOffered = type -> origins.get(type) == Origin.APP
                || owner instanceof Proxy && type.getName().startsWith("org.springframework.data.")
                || !onlyOwn && (origins.get(type) == Origin.DATA || COLLECTIONS.contains(type));
        Map<String, List<Overload>> methods = JavaMethod.of(
                typeOf(owner),
                true,
                isClass ? type -> type == typeOf(owner) : isOffered,
                method -> method.isStatic() == isClass
                        && !isPlumbing(method)
                        && Arrays.stream(method.types).allMatch(type -> Types.isPassable(type, origins)));
        for (Object companion : isClass ? ((Statics) owner).companions : List.of()) {
            of(companion, origins, true).forEach(methods::putIfAbsent);
        }
        return methods;
    }

    static String describe(List<Overload> overloads) {
        return overloads.stream().map(Overload::description).collect(Collectors.joining(" or "));
    }

    static Reversibility riskOf(List<Overload> overloads) {
        return overloads.stream()
                .map(Overload::reversibility)
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** Overloads share one action, whose parameters are all of theirs. The names that are given choose among them. */
    static Map<String, Object> schema(String action, List<Overload> overloads, String origin) {
        Map<String, List<Class<?>>> parameters = new LinkedHashMap<>();
        for (Overload overload : overloads) {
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
                riskOf(overloads).name().toLowerCase(Locale.ROOT),
                "returns",
                !isKnown ? "unknown" : returns == void.class ? "void" : Types.jsonName(returns),
                "origin",
                origin);
    }

    private static boolean isPlumbing(JavaMethod method) {
        String name = method.name;
        boolean isOfEnum =
                method.method.getDeclaringClass().isEnum() && (name.equals("values") || name.equals("valueOf"));
        return isOfEnum || PLUMBING.contains(name) || name.startsWith("component") && name.matches("component\\d+");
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
