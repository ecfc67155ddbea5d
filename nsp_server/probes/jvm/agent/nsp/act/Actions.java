package nsp.act;

import static nsp.read.Contents.MISSING;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import nsp.Model;
import nsp.act.Overload.Reversibility;
import nsp.find.Origins.Origin;
import nsp.find.Proxies;
import nsp.find.Root;
import nsp.find.Statics;
import nsp.read.Node;
import nsp.read.Walker;
import nsp.wire.Keys;

/** The discovered actions: public methods of the application's objects and classes, and MBeans' operations. */
public final class Actions {
    private static final int MOST = 2000;
    private static final int DEEPEST_OWNER = 4;
    private static final int MOST_DESCRIBED = 20_000;

    /** The objects of one walk that may have actions, below its roots. */
    public static final class Owners {
        private final Map<Node, Object> byNode = new LinkedHashMap<>();

        public void add(Node node, Object object) {
            if (node.depth <= DEEPEST_OWNER) {
                byNode.put(node, object);
            }
        }
    }

    /** How many more there are than the last list has. */
    public int unlisted;

    private final Model model;
    /** What the last list was made from. */
    private List<Object> basis;

    private List<Object> sent;
    /** What the daemon was told of each action, which its gates rest on. */
    private final Map<String, Reversibility> described = Collections.synchronizedMap(new LinkedHashMap<>() {
        private static final long serialVersionUID = 1;

        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Reversibility> eldest) {
            return size() > MOST_DESCRIBED;
        }
    });

    public Actions(Model model) {
        this.model = model;
    }

    /** Null while the list is as it was. */
    public List<Object> listIfChanged(Owners owners, List<Root> roots, boolean isForced) {
        Map<String, Map<String, List<Overload>>> beans = model.beans.operations();
        Map<String, Object> ranked = ranked(owners, roots);
        List<Object> current = new ArrayList<>(List.of(beans.keySet().hashCode(), model.detail()));
        ranked.forEach((key, owner) -> {
            current.add(key);
            current.add(System.identityHashCode(Methods.typeOf(owner)));
        });
        if (!isForced && current.equals(basis)) {
            return null;
        }
        basis = current;

        List<Object> listed = new ArrayList<>();
        ranked.forEach((key, owner) -> listed.addAll(schemas(key, Methods.receiver(model, owner), true)));
        // The daemon may keep only the start of a long list.
        listed.addAll(Math.min(listed.size(), MOST / 8), operationsOf(beans));
        unlisted = Math.max(listed.size() - MOST, 0);
        List<Object> kept = new ArrayList<>(listed.subList(0, listed.size() - unlisted));
        boolean isSame = !isForced && kept.equals(sent);
        sent = kept;
        return isSame ? null : kept;
    }

    /** The methods of the object at any key. */
    public List<Object> at(String key) throws Exception {
        model.found.check();
        return schemas(key, Methods.receiver(model, model.at(key)), false);
    }

    /** An action's overloads, unless they now belong to an object on which they could do more than was described. */
    List<Overload> overloads(String action, Object owner, String name) throws Exception {
        List<Overload> found =
                Methods.of(owner, model.shapes.origins, isOwn(owner)).getOrDefault(name, List.of());
        Reversibility risk = described.get(action);
        return found.isEmpty() || risk == null || Methods.riskOf(found).compareTo(risk) <= 0 ? found : List.of();
    }

    private boolean isOwn(Object owner) {
        return owner instanceof Statics
                || !(owner instanceof Collection || owner instanceof Map)
                        && model.shapes.of(model.shapes.unwrapped(owner)).isModel;
    }

    /** The main class, objects from the nearest on, the other classes, and last the further keys of an object. */
    private Map<String, Object> ranked(Owners owners, List<Root> roots) {
        Map<String, Object> first = new LinkedHashMap<>();
        Map<String, Object> objects = new LinkedHashMap<>();
        Map<String, Object> last = new LinkedHashMap<>();
        for (Root root : roots) {
            boolean isClass = root.value instanceof Statics;
            if (isClass && model.shapes.origins.isMain(Methods.typeOf(root.value))) {
                first.put(root.key, root.value);
            } else if ((!root.isMachinery || root.value.getClass().getName().endsWith("Controller"))
                    && (model.shapes.of(root.value).isModel || Proxies.isProxy(root.value.getClass()))) {
                (isClass ? last : objects).put(root.key, root.value);
            }
        }
        owners.byNode.forEach((node, object) -> {
            if (node.home == null) {
                objects.put(node.key(), object);
            } else if (model.detail() != Walker.Detail.DATA && model.spring.get(node.home.key()) == MISSING) {
                last.put(node.key(), object);
            }
        });
        first.putAll(objects);
        first.putAll(last);
        return first;
    }

    private List<Object> schemas(String key, Object owner, boolean isForList) {
        List<Object> schemas = new ArrayList<>();
        Map<String, List<Overload>> methods;
        try {
            methods = owner == null ? Map.of() : Methods.of(owner, model.shapes.origins, isOwn(owner));
        } catch (Exception | LinkageError e) {
            return schemas;
        }
        methods.forEach((name, overloads) -> {
            try {
                // In a large app a getter only repeats the state. It still runs when it is asked for by name.
                boolean isGetter = overloads.stream().allMatch(overload -> overload.types.length == 0)
                        && name.matches("(get|is|has)[A-Z].*")
                        && !Proxies.isProxy(owner.getClass());
                boolean isOfCollection = owner instanceof Collection || owner instanceof Map;
                boolean isRepeat = isGetter && model.detail() == Walker.Detail.DATA;
                if (!isForList
                        || !isRepeat
                                && !(isOfCollection
                                        && originOf(owner, overloads).equals("library"))) {
                    schemas.add(schema(Keys.child(key, name), overloads, originOf(owner, overloads)));
                }
            } catch (RuntimeException | LinkageError e) {
                // It mentions a class that cannot be loaded, so it could not be called either.
            }
        });
        return schemas;
    }

    private String originOf(Object owner, List<Overload> overloads) {
        if (!(overloads.get(0) instanceof JavaMethod)) {
            return "library";
        }
        Class<?> declaring = ((JavaMethod) overloads.get(0)).method.getDeclaringClass();
        if (model.spring.isBean(owner)) {
            return "service";
        }
        if (model.shapes.origins.get(declaring) != Origin.APP) {
            return "library";
        }
        if (overloads.get(0).name.matches("set[A-Z].*")) {
            return "setter";
        }
        return declaring.getName().matches(".*(Controller|Resource)") && !(owner instanceof Statics)
                ? "control"
                : "model";
    }

    /** Operations before setters. A short name is that of a larger part of the app, so it goes first. */
    private List<Object> operationsOf(Map<String, Map<String, List<Overload>>> beans) {
        List<Map.Entry<String, Map<String, List<Overload>>>> sorted = new ArrayList<>(beans.entrySet());
        sorted.sort(Comparator.comparing(bean -> bean.getKey().split(",").length));
        List<Object> listed = new ArrayList<>();
        for (boolean areSetters : new boolean[] {false, true}) {
            sorted.forEach(bean -> bean.getValue().forEach((name, overloads) -> {
                if (name.startsWith("set") == areSetters && listed.size() < MOST / 2) {
                    boolean isOfJvm = bean.getKey().contains("[\"java.lang:");
                    String origin = isOfJvm ? "machinery" : areSetters ? "setter" : "model";
                    listed.add(schema(Keys.child(bean.getKey(), name), overloads, origin));
                }
            }));
        }
        return listed;
    }

    private Object schema(String action, List<Overload> overloads, String origin) {
        Object schema = Methods.schema(action, overloads, origin);
        described.remove(action);
        described.put(action, Methods.riskOf(overloads));
        return schema;
    }
}
