package nsp.screen;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import nsp.wire.JsonReader;
import nsp.wire.Refusal;

/** One try at one input, on the toolkit's thread. Nothing else runs there between the checks and the events. */
final class Delivery {
    private static final int DRAG_STEPS = 5;
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,3}(,\\d{3})+(\\.\\d+)?|[-+]?\\d{1,30}(\\.\\d+)?");

    /** A handler has run an event loop. The events still to come are dropped, as a modal dialog drops them. */
    volatile boolean isInterrupted;

    private final Object input;
    private final Supplier<Tree> screen;
    private final Map<Integer, List<Object>> sent;
    private Tree tree;
    private boolean hasSent;

    Delivery(Object input, Supplier<Tree> screen, Map<Integer, List<Object>> sent) {
        this.input = input;
        this.screen = screen;
        this.sent = sent;
    }

    Map<String, Object> run() {
        try {
            tree = screen.get();
            return deliver(JsonReader.get(input, "kind"), JsonReader.get(input, "aim"));
        } catch (Blocked e) {
            Element by = e.by == null ? null : tree.of(e.by);
            return hasSent
                    ? Map.of("not_taken", "It was " + e.getMessage() + " before all of the input was sent.")
                    : Map.of("blocked", e.getMessage(), "by", by == null ? 0 : by.id);
        } catch (Refusal e) {
            throw e;
        } catch (RuntimeException | Error e) {
            if (!hasSent) {
                throw Refusal.busy("Nothing was sent, because the screen could not be read (" + e + "). Try again.");
            }
            return Map.of("not_taken", "The screen could not be read back (" + e + ").");
        }
    }

    private Map<String, Object> deliver(String kind, Object aim) throws Blocked {
        Element element = aim == null ? tree.focus : checked(aim);
        if (element == null) {
            throw new Blocked("hidden", null);
        }
        if ((element.traits & Element.DISABLED) != 0 && !kind.equals("hover") && !kind.equals("scroll")) {
            throw new Blocked("disabled", null);
        }
        Target target = element.target;
        switch (kind) {
            case "click":
                int count = JsonReader.<Long>get(input, "count").intValue();
                Set<String> modifiers = new HashSet<>(JsonReader.<List<String>>get(input, "modifiers"));
                click(target, pair("at"), JsonReader.get(input, "button"), count, modifiers);
                break;
            case "fill":
                return fill(element, JsonReader.get(input, "value"));
            case "press":
                press(target, JsonReader.get(input, "keys"));
                break;
            case "hover":
                mouse(target, Target.Mouse.MOVE, target.aim(null));
                break;
            case "scroll":
                double[] point = target.aim(null);
                double[] by = pair("by") == null && aim == null ? new double[] {0, 600} : pair("by");
                if (by != null) {
                    send(() -> target.wheel(point, by[0], by[1]));
                }
                break;
            default:
                drag(target, checked(JsonReader.get(input, "to")).target);
        }
        return Map.of();
    }

    /** The element, if what the daemon chose it by is as the daemon last saw it. */
    private Element checked(Object aim) throws Blocked {
        for (long witness : JsonReader.<List<Long>>get(aim, "witnesses")) {
            Element now = tree.byId.get((int) witness);
            List<Object> then = sent.get((int) witness);
            if (witness != Ids.ROOT
                    && (now == null
                            || then == null
                            || !now.plain().get(1).equals(then.get(1))
                            || !now.name.equals(then.get(4)))) {
                throw new Blocked("changed", null);
            }
        }
        Element element = tree.byId.get(JsonReader.<Long>get(aim, "node").intValue());
        if (element == null || element.target == null) {
            throw new Blocked("changed", null);
        }
        return element;
    }

    private void click(Target target, double[] at, String button, int count, Set<String> modifiers) throws Blocked {
        double[] point = target.aim(at);
        send(() -> target.mouse(Target.Mouse.MOVE, point, button, 0, modifiers));
        send(() -> target.focus(true));
        for (int number = 1; number <= count; number++) {
            int clicks = number;
            for (Target.Mouse kind : List.of(Target.Mouse.PRESS, Target.Mouse.RELEASE, Target.Mouse.CLICK)) {
                send(() -> target.mouse(kind, point, button, clicks, modifiers));
            }
        }
    }

    private void press(Target target, String keys) throws Blocked {
        Chord chord = new Chord(keys);
        send(() -> target.focus(false));
        if (keys.equals("Alt+F4")) {
            send(target::closeWindow);
            return;
        }
        for (Target.Key kind : Target.Key.values()) {
            send(() -> target.key(kind, chord));
        }
    }

    private void drag(Target source, Target destination) throws Blocked {
        if (source.startsSystemDrag()) {
            throw Refusal.invalid("Dragging this would take the user's mouse. Use the app's menus or methods instead.");
        }
        double[] to = destination.aim(null);
        double[] from = source.aim(null);
        if (!Arrays.equals(to, destination.aim(null)) || !Arrays.equals(from, source.aim(null))) {
            throw Refusal.invalid("The two ends of the drag cannot be in view together. Drag in shorter steps.");
        }
        mouse(source, Target.Mouse.MOVE, from);
        mouse(source, Target.Mouse.PRESS, from);
        for (int step = 1; step <= DRAG_STEPS; step++) {
            double part = (double) step / DRAG_STEPS;
            mouse(source, Target.Mouse.DRAG, from[0] + (to[0] - from[0]) * part, from[1] + (to[1] - from[1]) * part);
        }
        mouse(source, Target.Mouse.RELEASE, to);
    }

    private Map<String, Object> fill(Element element, Object value) throws Blocked {
        boolean isToggle = element.detail("checked") != null;
        List<?> options = (List<?>) element.detail("options");
        Object wanted = value;
        if (isToggle) {
            if (!value.toString().matches("true|false")) {
                throw Refusal.invalid("This control is checked or not. Give true or false.");
            }
            wanted = Boolean.valueOf(value.toString());
            if (!wanted.equals(element.detail("checked"))) {
                click(element.target, null, "left", 1, Set.of());
            }
        } else if (element.role.equals("listbox")) {
            wanted = select(element, value instanceof List ? (List<?>) value : List.of(value));
        } else if (element.detail("value") == null || value instanceof List) {
            throw Refusal.invalid("This control takes no such value. Click it, or fill a field.");
        } else {
            int option = options == null ? -1 : indexOf(options, value);
            wanted = option < 0 ? value : options.get(option);
            element.target.aim(null);
            send(() -> element.target.fill(option < 0 ? String.valueOf(value) : (Object) option));
        }
        // A field that has gone was taken up by the app, and one behind a dialog is reported with the dialog.
        Element now = isInterrupted ? null : screen.get().byId.get(element.id);
        Object held = now == null ? null : now.detail(isToggle ? "checked" : "value");
        boolean isText = element.role.equals("textbox") && value instanceof String;
        return held == null || held.equals(wanted) || !isText && isSameNumber(held, wanted)
                ? Map.of()
                : Map.of("not_taken", "The field holds another value.", "value", held);
    }

    /** Gives the labels that are then selected. */
    private List<Object> select(Element list, List<?> values) throws Blocked {
        List<Element> options = new ArrayList<>();
        list.content.stream().filter(Element.class::isInstance).forEach(option -> options.add((Element) option));
        List<Object> labels = options.stream().map(option -> option.name).collect(Collectors.toList());
        Set<Integer> chosen =
                values.stream().map(value -> indexOf(labels, value)).collect(Collectors.toCollection(TreeSet::new));
        if (chosen.contains(-1)) {
            throw Refusal.invalid("The list has no such option. Read its options on the screen.");
        }
        List<Object> selected = new ArrayList<>();
        for (int index : chosen) {
            click(options.get(index).target, null, "left", 1, selected.isEmpty() ? Set.of() : Set.of("Control"));
            selected.add(labels.get(index));
        }
        return selected;
    }

    private static int indexOf(List<?> labels, Object value) {
        String text = String.valueOf(value).strip();
        int exact = labels.indexOf(text);
        return exact >= 0
                ? exact
                : IntStream.range(0, labels.size())
                        .filter(i -> text.equalsIgnoreCase((String) labels.get(i)))
                        .findFirst()
                        .orElse(-1);
    }

    /** A field may show 1200 as `1,200.0`. */
    private static boolean isSameNumber(Object held, Object wanted) {
        String first = String.valueOf(held).strip();
        String second = String.valueOf(wanted).strip();
        return first.equals(second)
                || NUMBER.matcher(first).matches()
                        && NUMBER.matcher(second).matches()
                        && new BigDecimal(first.replace(",", "")).compareTo(new BigDecimal(second.replace(",", "")))
                                == 0;
    }

    private double[] pair(String field) {
        List<Number> given = JsonReader.get(input, field);
        return given == null
                ? null
                : given.stream().mapToDouble(Number::doubleValue).toArray();
    }

    private void mouse(Target target, Target.Mouse kind, double... point) throws Blocked {
        send(() -> target.mouse(kind, point, "left", kind == Target.Mouse.MOVE ? 0 : 1, Set.of()));
    }

    private interface Event {
        void send() throws Blocked;
    }

    /** What a handler throws goes where the toolkit's own loop would send it. */
    private void send(Event event) throws Blocked {
        try {
            if (!isInterrupted) {
                event.send();
            }
        } catch (Refusal e) {
            throw e;
        } catch (RuntimeException | Error e) {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
        }
        hasSent = true;
    }
}
