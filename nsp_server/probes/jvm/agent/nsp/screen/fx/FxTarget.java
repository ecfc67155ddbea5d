package nsp.screen.fx;

import java.time.LocalDate;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import nsp.screen.Blocked;
import nsp.screen.Chord;
import nsp.screen.Target;
import nsp.vm.Dynamic;
import nsp.wire.Refusal;

/** Input for a JavaFX node. Its scene gets each event as it would from the desktop, whose pointer stays put. */
final class FxTarget implements Target {
    private static final String INPUT = "javafx.scene.input.";

    /** Null for a part of a row that is out of view. */
    private final Object node;
    /** Scrolls a list or table to it. Null if it is in none. */
    private final Runnable reveal;

    private Object scene;

    FxTarget(Object node, Runnable reveal) {
        this.node = node;
        this.reveal = reveal;
    }

    /** The left, top, width and height of a `Bounds`. */
    static double[] box(Object bounds) {
        return Stream.of("getMinX", "getMinY", "getWidth", "getHeight")
                .mapToDouble(getter -> Dynamic.<Double>call(bounds, getter))
                .toArray();
    }

    @Override
    public double[] aim(double[] at) throws Blocked {
        if (node == null) {
            reveal.run();
            throw new Blocked("moving", null);
        }
        checkWindow();
        if (!isRelated(picked(pointOf(at)))) {
            if (reveal != null) {
                // The cell may now show another row, so the daemon must choose again.
                reveal.run();
                scrollPanes();
                throw new Blocked("moving", null);
            }
            scrollPanes();
        }
        double[] point = pointOf(at);
        Object hit = picked(point);
        if (!isRelated(hit)) {
            throw new Blocked(hit == null ? "hidden" : "covered", hit);
        }
        double[] origin = origin();
        return new double[] {point[0] + origin[0], point[1] + origin[1]};
    }

    @Override
    public boolean isAt(Object source, double x, double y) {
        return node != null && Fx.is(source, "scene.Node") && isWithin(source, node);
    }

    @Override
    public boolean startsSystemDrag() {
        for (Object each = node; each != null; each = Dynamic.call(each, "getParent")) {
            if (Dynamic.call(each, "getOnDragDetected") != null) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void mouse(Mouse kind, double[] point, String name, int count, Set<String> modifiers) {
        String button = name.equals("left") ? "PRIMARY" : name.equals("middle") ? "MIDDLE" : "SECONDARY";
        if (kind == Mouse.MOVE) {
            // The scene counts presses in one place as a double click, unless the mouse has been elsewhere between.
            mouse("MOUSE_MOVED", new double[] {point[0] + 8, point[1] + 8}, "NONE", false, modifiers);
            mouse("MOUSE_MOVED", point, "NONE", false, modifiers);
        } else if (kind != Mouse.CLICK) {
            String type =
                    kind == Mouse.PRESS ? "MOUSE_PRESSED" : kind == Mouse.DRAG ? "MOUSE_DRAGGED" : "MOUSE_RELEASED";
            mouse(type, point, button, kind != Mouse.RELEASE, modifiers);
        } else if (name.equals("right")) {
            double[] origin = origin();
            Dynamic.call(
                    scene, "processMenuEvent", point[0] - origin[0], point[1] - origin[1], point[0], point[1], false);
        }
    }

    @Override
    public void wheel(double[] point, double x, double y) {
        double[] origin = origin();
        double[] local = {point[0] - origin[0], point[1] - origin[1]};
        Object event = Dynamic.create(
                type(INPUT + "ScrollEvent"),
                constant("ScrollEvent", "SCROLL"),
                local[0],
                local[1],
                point[0],
                point[1],
                false,
                false,
                false,
                false,
                false,
                false,
                -x,
                -y,
                -x,
                -y,
                constant("ScrollEvent$HorizontalTextScrollUnits", "NONE"),
                0.0,
                constant("ScrollEvent$VerticalTextScrollUnits", "NONE"),
                0.0,
                0,
                null);
        Dynamic.call(picked(local), "fireEvent", event);
    }

    @Override
    public void focus(boolean isByClick) throws Blocked {
        if (node == null) {
            aim(null);
        }
        // Nodes count as focused only while their window does.
        Dynamic.call(checkWindow(), "setFocused", true);
        if (!isByClick && Dynamic.call(node, "getParent") != null) {
            Dynamic.call(node, "requestFocus");
        }
    }

    @Override
    public void key(Key kind, Chord chord) {
        if (kind == Key.TYPE && chord.text.isEmpty() || Dynamic.call(scene, "getWindow") == null) {
            return;
        }
        String name = chord.constant == null || kind == Key.TYPE
                ? "UNDEFINED"
                : chord.constant.replaceAll("^\\d$", "DIGIT$0");
        Set<String> held = chord.modifiers;
        Object event = Dynamic.create(
                type(INPUT + "KeyEvent"),
                constant("KeyEvent", kind == Key.DOWN ? "KEY_PRESSED" : kind == Key.UP ? "KEY_RELEASED" : "KEY_TYPED"),
                chord.text,
                chord.text,
                constant("KeyCode", name),
                held.contains("Shift"),
                held.contains("Control"),
                held.contains("Alt"),
                held.contains("Meta"));
        Dynamic.call(scene, "processKeyEvent", event);
    }

    @Override
    public void closeWindow() {
        Object window = Dynamic.call(scene, "getWindow");
        Class<?> type = type("javafx.stage.WindowEvent");
        Dynamic.call(window, "fireEvent", Dynamic.create(type, window, Dynamic.constant(type, "WINDOW_CLOSE_REQUEST")));
    }

    @Override
    public void fill(Object value) throws Blocked {
        if (value instanceof Integer) {
            Dynamic.call(Dynamic.<Object>call(node, "getSelectionModel"), "select", value);
        } else if (Fx.is(node, "scene.control.Slider")) {
            Dynamic.call(node, "adjustValue", parsed(value, Double::valueOf, "A slider takes a number."));
        } else if (Fx.is(node, "scene.control.DatePicker")) {
            Dynamic.call(node, "setValue", parsed(value, LocalDate::parse, "Give the date as 2024-05-31."));
        } else if (Fx.is(node, "scene.control.TextInputControl")) {
            type(node, (String) value);
        } else if (Fx.is(node, "scene.control.Cell")) {
            fillCell((String) value);
        } else if (Fx.is(node, "scene.control.Spinner")) {
            Object factory = Dynamic.call(node, "getValueFactory");
            Object converter = Dynamic.call(factory, "getConverter");
            Dynamic.call(
                    factory,
                    "setValue",
                    parsed(
                            value,
                            text -> Dynamic.call(converter, "fromString", text),
                            "The spinner takes no such value."));
        } else if (Fx.is(node, "scene.control.ComboBox") && Dynamic.<Boolean>call(node, "isEditable")) {
            type(Dynamic.call(node, "getEditor"), (String) value);
            Dynamic.call(node, "commitValue");
        } else {
            throw Refusal.invalid("The list has no such option. Its `options` on the screen are the choices.");
        }
    }

    private static Object parsed(Object text, Function<String, Object> parser, String advice) {
        try {
            return parser.apply((String) text);
        } catch (RuntimeException e) {
            throw Refusal.invalid(advice);
        }
    }

    /** The text goes in at once, as if pasted, and a key's release follows for what listens to keys. */
    private void type(Object field, String text) throws Blocked {
        if (!Dynamic.<Boolean>call(field, "isEditable")) {
            throw new Blocked("read_only", null);
        }
        focus(false);
        Dynamic.call(field, "selectAll");
        Dynamic.call(field, "replaceSelection", text);
        key(Key.UP, new Chord("End"));
    }

    private void fillCell(String text) throws Blocked {
        boolean isTree = Fx.is(node, "scene.control.TreeTableCell");
        Object table = Dynamic.call(node, isTree ? "getTreeTableView" : "getTableView");
        Dynamic.call(table, "edit", Dynamic.call(node, "getIndex"), Dynamic.call(node, "getTableColumn"));
        Object editor = Dynamic.call(node, "getGraphic");
        if (!Fx.is(editor, "scene.control.TextField")) {
            Dynamic.call(node, "cancelEdit");
            throw Refusal.invalid("This cell is not edited as text. Double-click it, and use the editor that appears.");
        }
        Dynamic.call(editor, "setText", text);
        Dynamic.call(editor, "fireEvent", Dynamic.create(type("javafx.event.ActionEvent")));
    }

    private Object checkWindow() throws Blocked {
        scene = Dynamic.call(node, "getScene");
        Object window = scene == null ? null : Dynamic.call(scene, "getWindow");
        if (window == null) {
            throw new Blocked("hidden", null);
        }
        if (Fx.blockerOf(window) != null) {
            throw new Blocked("covered", Fx.blockerOf(window));
        }
        return window;
    }

    /** In the scene. A row is pressed near its start, since it may be wider than its view or end in buttons. */
    private double[] pointOf(double[] at) {
        double[] box = inScene(node);
        boolean isRow = Fx.is(node, "scene.control.IndexedCell") && !Fx.is(node, "scene.control.TreeCell");
        return at != null
                ? new double[] {box[0] + at[0], box[1] + at[1]}
                : new double[] {box[0] + (isRow ? Math.min(box[2] / 2, 4) : box[2] / 2), box[1] + box[3] / 2};
    }

    private static double[] inScene(Object node) {
        return box(Dynamic.call(node, "localToScene", Dynamic.<Object>call(node, "getLayoutBounds")));
    }

    /** Where the scene's corner is on the screen. */
    private double[] origin() {
        Object window = Dynamic.call(scene, "getWindow");
        return Stream.of("getX", "getY")
                .mapToDouble(axis -> Dynamic.<Double>call(window, axis) + Dynamic.<Double>call(scene, axis))
                .map(place -> Double.isNaN(place) ? 0 : place)
                .toArray();
    }

    private Object picked(double[] point) {
        boolean isInside = point[0] >= 0
                && point[1] >= 0
                && point[0] < Dynamic.<Double>call(scene, "getWidth")
                && point[1] < Dynamic.<Double>call(scene, "getHeight");
        Object result = isInside ? Dynamic.call(scene, "pick", point[0], point[1]) : null;
        return result == null ? null : Dynamic.call(result, "getIntersectedNode");
    }

    /** Text that lets the mouse through is hit by way of the nearest node around it that does not. */
    private boolean isRelated(Object hit) {
        Object solid = node;
        for (Object each = node; each != null; each = Dynamic.call(each, "getParent")) {
            boolean isPassed =
                    Dynamic.<Boolean>call(each, "isMouseTransparent") || Dynamic.<Boolean>call(each, "isDisable");
            solid = isPassed ? Dynamic.call(each, "getParent") : solid;
        }
        return hit != null && isWithin(hit, solid);
    }

    private static boolean isWithin(Object inner, Object outer) {
        return inner != null && (inner == outer || isWithin(Dynamic.call(inner, "getParent"), outer));
    }

    /** Has each scroll pane around the node put it in the middle of its view. */
    private void scrollPanes() {
        for (Object pane = node; pane != null; pane = Dynamic.call(pane, "getParent")) {
            if (pane != node && Fx.is(pane, "scene.control.ScrollPane")) {
                double[] own = inScene(node);
                double[] content = inScene(Dynamic.call(pane, "getContent"));
                double[] view = box(Dynamic.call(pane, "getViewportBounds"));
                for (int axis = 0; axis < 2; axis++) {
                    String name = axis == 0 ? "H" : "V";
                    double spare = content[axis + 2] - view[axis + 2];
                    double share = (own[axis] + own[axis + 2] / 2 - content[axis] - view[axis + 2] / 2) / spare;
                    double least = Dynamic.call(pane, "get" + name + "min");
                    double range = Dynamic.<Double>call(pane, "get" + name + "max") - least;
                    if (spare > 0) {
                        Dynamic.call(pane, "set" + name + "value", least + range * Math.max(0, Math.min(share, 1)));
                    }
                }
                Dynamic.call(scene, "doLayoutPass");
            }
        }
    }

    private void mouse(String kind, double[] point, String button, boolean isDown, Set<String> held) {
        Object window = Dynamic.call(scene, "getWindow");
        if (window == null || !Dynamic.<Boolean>call(window, "isShowing")) {
            return;
        }
        double[] origin = origin();
        Object event = Dynamic.create(
                type(INPUT + "MouseEvent"),
                constant("MouseEvent", kind),
                point[0] - origin[0],
                point[1] - origin[1],
                point[0],
                point[1],
                constant("MouseButton", button),
                0,
                held.contains("Shift"),
                held.contains("Control"),
                held.contains("Alt"),
                held.contains("Meta"),
                isDown && button.equals("PRIMARY"),
                isDown && button.equals("MIDDLE"),
                isDown && button.equals("SECONDARY"),
                false,
                kind.equals("MOUSE_PRESSED") && button.equals("SECONDARY"),
                false,
                null);
        Dynamic.call(scene, "processMouseEvent", event);
    }

    private Class<?> type(String name) {
        return Fx.type(scene, name);
    }

    private Object constant(String type, String name) {
        return Dynamic.constant(type(INPUT + type), name);
    }
}
