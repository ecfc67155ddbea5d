package nsp.find;

import static nsp.read.Contents.MISSING;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import nsp.read.Shapes;
import nsp.screen.Desktop;
import nsp.vm.Slot;

/**
 * The last step of the way by which a search reached an object. Following the way again tells whether the app still
 * holds the object, or has put another in its place. It keeps nothing alive.
 */
final class Link {
    /** Where a way begins, from the most lasting down. */
    enum Start {
        CLASS("A static field holds it."),
        VARIABLE("A variable of `main` holds it."),
        WINDOW("A window holds it."),
        THREAD("A thread holds it."),
        LIBRARY("A library's static field holds it."),
        FRAME("A running method holds it.");

        final String reason;

        Start(String reason) {
            this.reason = reason;
        }
    }

    final Start start;
    /** Null at the start. */
    private final Link holder;
    /** A field, the name of a member, a variable of `main`, or null for an item of a container. */
    private final Object step;

    private WeakReference<Object> target;

    Link(Start start, Object step, Object target) {
        this(start, null, step, target);
    }

    private Link(Start start, Link holder, Object step, Object target) {
        this.start = start;
        this.holder = holder;
        // A field would keep its class loaded.
        this.step = step instanceof Slot ? new WeakReference<>(step) : step;
        this.target = new WeakReference<>(target);
    }

    Link then(Object next, Object child) {
        return new Link(start, this, next, child);
    }

    Object target() {
        return target.get();
    }

    /** The variable of `main` that holds the object itself, or null. */
    Frames.Variable variable() {
        return step instanceof Frames.Variable ? (Frames.Variable) step : null;
    }

    /** One look at the app, for any number of ways. */
    static final class Check {
        private final Shapes shapes;
        private final Supplier<Frames> source;
        private final Map<Link, Object> followed = new IdentityHashMap<>();
        private final Map<Object, Set<Object>> items = new IdentityHashMap<>();
        private Frames frames;

        /** With no source of frames, they are taken to hold what they did. */
        Check(Shapes shapes, Supplier<Frames> source) {
            this.shapes = shapes;
            this.source = source;
        }

        /** What the way leads to now: the same object, another of its class, or null. */
        Object follow(Link link) {
            // A way through a linked list is too long for recursion.
            Deque<Link> way = new ArrayDeque<>();
            for (Link each = link; each != null && !followed.containsKey(each); each = each.holder) {
                way.push(each);
            }
            for (Link each : way) {
                Object before = each.target();
                Object now = before == null && each.step == null ? null : step(each, before);
                if (now != null && now != before) {
                    // The class of one that has been collected is no longer known.
                    now = before != null && before.getClass() == now.getClass() ? now : null;
                    each.target = new WeakReference<>(now);
                }
                followed.put(each, now);
            }
            return followed.get(link);
        }

        private Object step(Link link, Object before) {
            Object from = link.holder == null ? null : followed.get(link.holder);
            if (link.holder != null && from == null) {
                return null;
            }
            if (link.step instanceof WeakReference) {
                Slot field = (Slot) ((WeakReference<?>) link.step).get();
                return field == null ? null : field.read(from);
            }
            if (link.step instanceof String) {
                Object member = shapes.contents(from, 0).get(link.step);
                return member == MISSING ? null : shapes.unwrapped(member);
            }
            if (from != null) {
                return items.computeIfAbsent(from, this::itemsOf).contains(before) ? before : null;
            }
            switch (link.start) {
                case VARIABLE:
                    return source == null ? before : frames().valueOf(link.variable());
                case WINDOW:
                    return Desktop.windows().stream().anyMatch(window -> window == before) ? before : null;
                case THREAD:
                    return ((Thread) before).isAlive() ? before : null;
                case FRAME:
                    return source == null || frames().holds(before) ? before : null;
                default:
                    return before;
            }
        }

        private Frames frames() {
            frames = frames == null ? source.get() : frames;
            return frames;
        }

        private Set<Object> itemsOf(Object container) {
            Set<Object> found = Collections.newSetFromMap(new IdentityHashMap<>());
            RootSearch.forEachChild(shapes, container, (name, child) -> found.add(child));
            return found;
        }
    }
}
