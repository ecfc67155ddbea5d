package nsp.find;

import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.EventListener;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import nsp.read.Contents;
import nsp.read.Cut;
import nsp.read.Shape;
import nsp.read.Shapes;
import nsp.screen.Desktop;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Threads;
import nsp.vm.Vm;
import nsp.wire.Limits;

/**
 * Finds the application's live objects that no static leads to: those held by a stack frame, a window, a thread or
 * a library's container. The app pauses only while its roots are listed. From there the search follows strong
 * references beside the running app, so it cannot come upon a dead object.
 */
final class RootSearch {
    private static final int MOST_OBJECTS = Math.min(Limits.MOST_VALUES, 60_000);
    private static final int MOST_PER_FIND = Math.min(MOST_OBJECTS, 5000);
    /** The start of a long collection says what is in it. */
    private static final int MOST_CHILDREN = 2048;
    /** The JDK's classes whose statics lead to what an app has handed over. */
    private static final Set<String> JDK_HOLDERS =
            Set.of("java.lang.ApplicationShutdownHooks", "javax.management.MBeanServerFactory");

    /** How the state leads to an object. */
    private enum Reach {
        NOT_AT_ALL,
        FROM_STATICS,
        FROM_FIND
    }

    /** In the order found, and what to call each, such as `Order` or `OrderList`. */
    final List<Object> found = new ArrayList<>();

    final Map<Object, String> names = new IdentityHashMap<>();
    /** The classes of finds that point into what the statics show, as listeners and views do. */
    final Set<Class<?>> satellites = new HashSet<>();

    private final Shapes shapes;
    private final Variables variables;
    private final Map<Object, Reach> seen = new IdentityHashMap<>();
    private final Map<Class<?>, Integer> population = new HashMap<>();
    private final Deque<Object> machinery = new ArrayDeque<>();
    private final List<Object> met = new ArrayList<>();
    private final List<Object> windows = Desktop.windows();
    private int machineryRoom = MOST_OBJECTS;
    private boolean isCutShort;

    /** Earlier finds come first, so they stay roots for as long as something other than the state holds them. */
    RootSearch(Shapes shapes, Collection<Statics> statics, Map<Object, ?> earlier) {
        this.shapes = shapes;
        variables = new Variables(shapes, statics);
        cover(new ArrayList<>(statics), Reach.FROM_STATICS, MOST_OBJECTS);
        meetFrames();
        windows.forEach(this::meet);
        meetStatics(type -> JDK_HOLDERS.contains(type.getName()));
        spread(earlier);
        // Libraries have vast statics that seldom lead to the app, so they may not use up the first turn.
        meetStatics(type ->
                !Origins.isJdk(type) && !Origins.isAgent(type) && shapes.origins.get(type) != Origins.Origin.APP);
        spread(earlier);
    }

    /** Whether the object is known to be alive, or the search ended too soon to say that it is not. */
    boolean mayBeAlive(Object object) {
        return seen.containsKey(object) || isCutShort;
    }

    private void spread(Map<Object, ?> earlier) {
        while (!met.isEmpty() || !machinery.isEmpty() && machineryRoom > 0) {
            for (; !machinery.isEmpty() && machineryRoom > 0; machineryRoom--) {
                lookInside(machinery.poll());
            }
            adopt(earlier);
        }
        isCutShort |= machineryRoom == 0;
        machinery.clear();
        machineryRoom = MOST_OBJECTS;
    }

    private void meetFrames() {
        Object[] ofMain = new Object[Variables.MOST_SLOTS];
        int[] position = new int[1];
        Object[] roots = Vm.roots(Threads.ours(), variables.main, ofMain, position);
        for (int slot = 0; slot < ofMain.length; slot++) {
            if (ofMain[slot] != null) {
                meetLocal(ofMain[slot], variables.nameOf(ofMain[slot], slot, position[0]));
            }
        }
        for (Object root : roots) {
            meetLocal(root, null);
        }
    }

    private void meetStatics(Predicate<Class<?>> isHolder) {
        for (Class<?> type : Vm.loadedClasses()) {
            if (isHolder.test(type) && !type.isArray() && Vm.isInitialised(type)) {
                Layout.of(type).statics.stream().filter(Slot::isReference).forEach(slot -> meet(slot.read(null)));
            }
        }
    }

    /** The only one of its class is a service or a window, and gets a key of its own even if another find holds it. */
    private void adopt(Map<Object, ?> earlier) {
        List<Object> candidates = new ArrayList<>(met);
        met.clear();
        candidates.sort(Comparator.comparing((Object object) -> !earlier.containsKey(object))
                .thenComparing(object -> population.getOrDefault(object.getClass(), 0))
                .thenComparing(object -> object.getClass().getName()));
        for (Object candidate : candidates) {
            if (seen.get(candidate) == Reach.NOT_AT_ALL) {
                found.add(candidate);
                cover(List.of(candidate), Reach.FROM_FIND, seen.size() < 3 * MOST_OBJECTS ? MOST_PER_FIND : 1);
            } else if (population.getOrDefault(candidate.getClass(), 0) == 1) {
                found.add(candidate);
            }
        }
    }

    /** Marks what the state shows from these, and sets aside the machinery that they point at. */
    private void cover(List<Object> starts, Reach reach, int most) {
        Deque<Object> queue = new ArrayDeque<>(starts);
        starts.forEach(start -> seen.put(start, reach));
        for (int room = most; !queue.isEmpty() && room > 0; room--) {
            Object holder = queue.poll();
            for (Object child : childrenOf(holder)) {
                Shape shape = shapes.of(child);
                if (shape == Shape.OPAQUE) {
                    meet(child);
                } else if (reach == Reach.FROM_FIND && shape.isModel && seen.get(child) == Reach.FROM_STATICS) {
                    satellites.add(starts.get(0).getClass());
                } else if (shape.reader != null && seen.getOrDefault(child, Reach.NOT_AT_ALL) == Reach.NOT_AT_ALL) {
                    if (seen.put(child, reach) == null && shape.isModel) {
                        population.merge(child.getClass(), 1, Integer::sum);
                    }
                    if (queue.size() < room) {
                        queue.add(child);
                    }
                }
            }
            if (shapes.of(holder).kind == Shape.Kind.OBJECT) {
                meetFields(holder, true);
            }
        }
    }

    /** A variable of a frame or a closure. A collection is kept whole if it can be named, so that it stays live. */
    private void meetLocal(Object object, String given) {
        String name = given == null ? nameByItems(object) : given;
        if (name == null) {
            meet(object);
        } else if (seen.computeIfAbsent(object, unseen -> Reach.NOT_AT_ALL) == Reach.NOT_AT_ALL
                && names.put(object, name) == null) {
            met.add(object);
        }
    }

    /** Null unless it is a collection of the app's objects. */
    private String nameByItems(Object object) {
        Shape shape = shapes.of(object);
        boolean mayHoldModel = (object instanceof Collection || object instanceof Map || object instanceof Object[])
                && object.getClass() != Object[].class
                && !shape.isModel
                && !seen.containsKey(object);
        List<Object> items = mayHoldModel ? childrenOf(object) : List.of();
        if (items.isEmpty() || !items.stream().allMatch(item -> shapes.of(item).isModel)) {
            return null;
        }
        Class<?> common = items.get(0).getClass();
        while (!items.stream().allMatch(common::isInstance)) {
            common = common.getSuperclass();
        }
        return Classes.simpleName(common) + (object instanceof Map ? "Map" : "List");
    }

    private void meet(Object object) {
        Shape shape = shapes.of(object);
        if (shape.kind == Shape.Kind.PLAIN
                || shape.kind == Shape.Kind.VALUE
                || object instanceof Class
                || object instanceof ClassLoader
                || object instanceof Module
                || object instanceof Cut.Gap
                || Origins.isAgent(object.getClass()) && !(object instanceof Contents)
                || !shape.isModel && machinery.size() > machineryRoom
                || seen.putIfAbsent(object, Reach.NOT_AT_ALL) != null) {
            return;
        }
        if (shape.isModel && !isPlumbing(object)) {
            population.merge(object.getClass(), 1, Integer::sum);
            names.put(object, Classes.simpleName(object.getClass()));
            met.add(object);
        } else {
            machinery.add(object);
        }
    }

    /** An exception, or a listener or widget with no state of its own. */
    private boolean isPlumbing(Object object) {
        return object instanceof Throwable
                || (object instanceof EventListener || Desktop.isSwing(object))
                        && windows.stream().noneMatch(window -> window == object)
                        && Layout.of(object.getClass()).fields.stream().noneMatch(shapes::isShown);
    }

    private void lookInside(Object holder) {
        if (shapes.of(holder).kind == Shape.Kind.CONTAINER && !(holder instanceof WeakHashMap)) {
            childrenOf(holder).forEach(this::meet);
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
            if (slot.isReference() && slot.owner != Reference.class && (!onlyHidden || !shapes.isShown(slot))) {
                Object value = slot.read(holder);
                if (Variables.isCaptured(slot)) {
                    meetLocal(value, variables.nameOf(value, slot));
                } else {
                    meet(value);
                }
            }
        }
    }

    private List<Object> childrenOf(Object holder) {
        List<Object> children = new ArrayList<>();
        Class<?> element = holder.getClass().getComponentType();
        try {
            Contents contents =
                    element != null && element.isPrimitive() ? null : shapes.contents(holder, MOST_CHILDREN);
            for (int i = 0; contents != null && i < contents.count; i++) {
                Object child = shapes.unwrapped(contents.values[i]);
                if (shapes.of(child) != Shape.PLAIN) {
                    children.add(child);
                }
            }
        } catch (RuntimeException | LinkageError e) {
            // The walk reports it as unreadable.
        }
        return children;
    }
}
