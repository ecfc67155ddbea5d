package nsp.find;

import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EventListener;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import nsp.Model;
import nsp.find.Origins.Origin;
import nsp.read.Contents;
import nsp.read.Shape;
import nsp.read.Shapes;
import nsp.read.Walker;
import nsp.screen.Desktop;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Vm;
import nsp.wire.Limits;

/**
 * Finds the application's live objects that no static leads to: those held by a stack frame, a window, a thread or
 * a library's container. It follows strong references beside the running app, so it cannot come upon a dead object.
 * It takes the most lasting holders first, and each kind of holder in a fixed order, so two searches agree.
 */
final class RootSearch {
    private static final int MOST_OBJECTS = Math.min(Limits.MOST_VALUES, 60_000);
    private static final int MOST_PER_FIND = Math.min(MOST_OBJECTS, 5000);
    /** The start of a long collection says what is in it. */
    private static final int MOST_CHILDREN = 2048;

    private static final int MANY_HOLDERS = 4;
    /** The JDK's classes whose statics lead to what an app has handed over. */
    private static final Set<String> JDK_HOLDERS =
            Set.of("java.lang.ApplicationShutdownHooks", "javax.management.MBeanServerFactory");

    /** In the order found. */
    final List<Object> found = new ArrayList<>();
    /** What to call each, such as `Order` or `OrderList`. */
    final Map<Object, String> names = new IdentityHashMap<>();
    /** Those that point into what an earlier root shows, as listeners and windows do. */
    final Set<Object> views = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Shapes shapes;
    private final Variables variables;
    private final Map<Object, Link> links = new IdentityHashMap<>();
    /** The root under which the state shows each object. */
    private final Map<Object, Object> shownBy = new IdentityHashMap<>();

    private final Map<Class<?>, Integer> population = new HashMap<>();
    private final Deque<Object> machinery = new ArrayDeque<>();
    private final List<Object> met = new ArrayList<>();
    private final List<Object> windows = Desktop.windows();
    /** How many things other than the state hold each of the app's objects. */
    private final Map<Object, Integer> holders = new IdentityHashMap<>();
    /** What the state shows as an item of a collection or, in a large app, as a part of another object. */
    private final Set<Object> owned = Collections.newSetFromMap(new IdentityHashMap<>());

    private final boolean cutsMachinery;
    private int machineryRoom = MOST_OBJECTS;

    RootSearch(Model model, Frames frames) {
        shapes = model.shapes;
        cutsMachinery = model.detail() == Walker.Detail.DATA;
        variables = new Variables(shapes, model.classes.main());
        List<Object> known = new ArrayList<>(model.classes.all().values());
        model.spring.roots().forEach(root -> known.add(shapes.unwrapped(root.value)));
        known.forEach(root -> links.put(root, new Link(Link.Start.CLASS, null, root)));
        cover(known, known, MOST_OBJECTS);
        for (Frames.Variable variable : frames.variables()) {
            Object value = frames.valueOf(variable);
            meetLocal(value, variables.nameOf(value, variable), new Link(Link.Start.VARIABLE, variable, value));
        }
        spread();
        windows.forEach(window -> meet(window, new Link(Link.Start.WINDOW, null, window)));
        spread();

        List<Object> held = new ArrayList<>(Arrays.asList(frames.roots));
        held.sort(Comparator.comparing((Object root) -> root.getClass().getName())
                .thenComparing(root -> root instanceof Thread ? ((Thread) root).getName() : "")
                .thenComparing(System::identityHashCode));
        meetStatics(type -> JDK_HOLDERS.contains(type.getName()));
        held.stream()
                .filter(Thread.class::isInstance)
                .forEach(thread -> meet(thread, new Link(Link.Start.THREAD, null, thread)));
        spread();
        meetStatics(type -> !Origins.isJdk(type) && !Origins.isAgent(type) && shapes.origins.get(type) != Origin.APP);
        spread();
        settleOwners(known);
        held.forEach(root -> meetLocal(root, null, new Link(Link.Start.FRAME, null, root)));
        spread();
    }

    /** Each object that the state would show as a child, with its name if it is an object's member. */
    static void forEachChild(Shapes shapes, Object holder, BiConsumer<String, Object> action) {
        Class<?> element = holder.getClass().getComponentType();
        try {
            Contents contents =
                    element != null && element.isPrimitive() ? null : shapes.contents(holder, MOST_CHILDREN);
            for (int i = 0; contents != null && i < contents.count; i++) {
                Object child = shapes.unwrapped(contents.values[i]);
                if (child instanceof Contents) {
                    forEachChild(shapes, child, (name, inner) -> action.accept(null, inner));
                } else if (shapes.of(child) != Shape.PLAIN) {
                    action.accept(contents.kind == Contents.Kind.FIELDS ? contents.names[i] : null, child);
                }
            }
        } catch (RuntimeException | LinkageError e) {
            // The walk reports it as unreadable.
        }
    }

    Link linkTo(Object object) {
        return links.get(object);
    }

    /**
     * Which of two objects was met first must not decide their keys. So the only one of its class is a root wherever it
     * was met, as a service or a document is, and one that another owns is none unless much else holds it.
     */
    private void settleOwners(Object statics) {
        Predicate<Object> isMerePart =
                object -> owned.contains(object) && holders.getOrDefault(object, 0) < MANY_HOLDERS;
        found.removeIf(object -> links.get(object).variable() == null && isMerePart.test(object));
        Set<Object> roots = Collections.newSetFromMap(new IdentityHashMap<>());
        roots.addAll(found);
        Map<Class<?>, List<Object>> byClass =
                holders.keySet().stream().collect(Collectors.groupingBy(Object::getClass));
        byClass.forEach((type, objects) -> {
            // A document that was closed may linger behind its listeners. The app's own list has the open ones.
            if (cutsMachinery && objects.stream().anyMatch(owned::contains)) {
                objects.removeIf(object -> !owned.contains(object));
                found.removeIf(object -> object.getClass() == type
                        && !owned.contains(object)
                        && links.get(object).variable() == null);
            }
            objects.sort(Comparator.comparing(object -> -holders.get(object)));
            Object first = objects.get(0);

            int others = objects.size() == 1 ? 0 : holders.get(objects.get(1));
            boolean isCentral = holders.get(first) >= MANY_HOLDERS * Math.max(others, 1);
            boolean isAlone = population.getOrDefault(type, 0) == 1 && !isMerePart.test(first);
            if ((isAlone || isCentral && cutsMachinery)
                    && shownBy.containsKey(first)
                    && shownBy.get(first) != statics) {
                if (roots.add(first)) {
                    names.put(first, nameOf(first));
                    found.add(first);
                }
                if (isCentral) {
                    views.remove(first);
                }
            }
        });
    }

    private void spread() {
        while (!met.isEmpty() || !machinery.isEmpty() && machineryRoom > 0) {
            // What is nearer to the start is covered first, so that its parts are not taken for roots.
            adopt();
            for (int level = machinery.size(); level > 0 && machineryRoom > 0; level--, machineryRoom--) {
                lookInside(machinery.poll());
            }
        }
        machinery.clear();
        machineryRoom = MOST_OBJECTS / 2;
    }

    private void meetStatics(Predicate<Class<?>> isHolder) {
        List<Class<?>> holders = new ArrayList<>(Arrays.asList(Vm.loadedClasses()));
        holders.removeIf(type -> type.isArray() || !isHolder.test(type) || !Vm.isInitialised(type));
        holders.sort(Comparator.comparing(Class::getName));
        for (Class<?> type : holders) {
            for (Slot slot : Layout.of(type).statics) {
                Object value = slot.isReference() ? slot.read(null) : null;
                meet(value, new Link(Link.Start.LIBRARY, slot, value));
            }
        }
    }

    /** Of objects that are equally near, one of a rare class is more likely to own the others. */
    private void adopt() {
        List<Object> candidates = new ArrayList<>(met);
        met.clear();
        candidates.sort(Comparator.comparing((Object object) -> population.getOrDefault(object.getClass(), 0))
                .thenComparing(object -> object.getClass().getName()));
        for (Object candidate : candidates) {
            if (!shownBy.containsKey(candidate)) {
                found.add(candidate);
                cover(List.of(candidate), candidate, links.size() < 3 * MOST_OBJECTS ? MOST_PER_FIND : 1);
            } else if (links.get(candidate).variable() != null) {
                found.add(candidate);
            }
        }
    }

    /** Marks what the state shows from these, and sets aside the machinery that they point at. */
    private void cover(List<Object> starts, Object root, int most) {
        Deque<Object> queue = new ArrayDeque<>(starts);
        starts.forEach(start -> shownBy.put(start, root));
        for (int room = most; !queue.isEmpty() && room > 0; room--) {
            Object holder = queue.poll();
            boolean hasRoom = queue.size() < room;
            boolean isCut = cutsMachinery && shapes.of(holder).isMachinery;
            boolean isObject = shapes.of(holder).kind == Shape.Kind.OBJECT;
            boolean owns = !isCut
                    && (cutsMachinery
                            ? isObject || holder == root || owned.contains(holder)
                            : !isObject || holder != root && owned.contains(holder));
            forEachChild(shapes, holder, (name, child) -> {
                Shape shape = shapes.of(child);
                Object owner = shape.reader == null ? null : shownBy.putIfAbsent(child, root);
                if (isCut && shape.isModel && !shape.isMachinery) {
                    holders.merge(child, 1, Integer::sum);
                } else if (owns
                        && shape.reader != null
                        && child != root
                        && (owner == null || owner == child || !isObject)) {
                    // The way through the owner is the one that ends when the app lets go of the object.
                    if (owned.add(child) && owner != null && links.get(child).variable() == null) {
                        links.put(child, links.get(holder).then(name, child));
                    }
                }
                if (shape == Shape.OPAQUE) {
                    meet(child, links.get(holder).then(name, child));
                } else if (owner != null && owner != root && shape.isModel) {
                    views.add(root);
                } else if (owner == null && shape.reader != null) {
                    if (links.putIfAbsent(child, links.get(holder).then(name, child)) == null && shape.isModel) {
                        population.merge(child.getClass(), 1, Integer::sum);
                    }
                    if (hasRoom) {
                        queue.add(child);
                    }
                }
            });
            if (shapes.of(holder).kind == Shape.Kind.OBJECT) {
                meetFields(holder, true);
            }
        }
    }

    /** A variable of a frame or a closure. A collection is kept whole if it can be named, so that it stays live. */
    private void meetLocal(Object object, String given, Link link) {
        String name = given == null && !shownBy.containsKey(object) ? variables.nameByItems(object) : given;
        if (name == null) {
            meet(object, link);
        } else if (!shownBy.containsKey(object) && names.putIfAbsent(object, name) == null) {
            links.putIfAbsent(object, link);
            met.add(object);
        }
    }

    private void meet(Object object, Link link) {
        Shape shape = shapes.of(object);
        if (shape.isModel && !(object instanceof Statics) && !isPlumbing(object)) {
            holders.merge(object, 1, Integer::sum);
        }
        if (shape.kind == Shape.Kind.PLAIN
                || shape.kind == Shape.Kind.VALUE
                || object instanceof Class
                || object instanceof ClassLoader
                || object instanceof Module
                || Origins.isAgent(object.getClass())
                || !shape.isModel && machinery.size() > machineryRoom
                || links.putIfAbsent(object, link) != null) {
            return;
        }
        if (shape.isModel && !isPlumbing(object)) {
            population.merge(object.getClass(), 1, Integer::sum);
            names.put(object, nameOf(object));
            met.add(object);
        } else {
            machinery.add(object);
        }
    }

    private static String nameOf(Object object) {
        return Classes.simpleName(Proxies.declaredClass(object.getClass()));
    }

    /** An exception, or a listener or widget with no state of its own. */
    private boolean isPlumbing(Object object) {
        return object instanceof Throwable
                || cutsMachinery
                        && object instanceof EventListener
                        && shapes.of(object).isMachinery
                        && !Desktop.isWidget(object.getClass())
                || (object instanceof EventListener || Desktop.toolkitOf(object) != null)
                        && windows.stream().noneMatch(window -> window == object)
                        && Layout.of(object.getClass()).fields.stream().noneMatch(shapes::isShown);
    }

    private void lookInside(Object holder) {
        if (shapes.of(holder).kind == Shape.Kind.CONTAINER && !(holder instanceof WeakHashMap)) {
            forEachChild(
                    shapes,
                    holder,
                    (name, child) -> meet(child, links.get(holder).then(null, child)));
        } else if (!holder.getClass().isArray()) {
            meetFields(holder, false);
        }
    }

    /** With `onlyHidden`, just the fields that the state leaves out, such as a window's components. */
    private void meetFields(Object holder, boolean onlyHidden) {
        if (Origins.isAgent(holder.getClass())) {
            return;
        }
        for (Slot slot : Layout.of(holder.getClass()).fields) {
            boolean isFollowed =
                    slot.isReference() && slot.owner != Reference.class && (!onlyHidden || !shapes.isShown(slot));
            Object value = isFollowed ? slot.read(holder) : null;
            if (value != null && Variables.isCaptured(slot)) {
                meetLocal(
                        value, variables.nameOf(value, slot), links.get(holder).then(slot, value));
            } else if (value != null && (!links.containsKey(value) || shapes.of(value).isModel)) {
                meet(value, links.get(holder).then(slot, value));
            }
        }
    }
}
