package nsp.screen.fx;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import nsp.screen.Element;
import nsp.screen.Placed;
import nsp.screen.Tree;
import nsp.vm.Dynamic;

/** Describes JavaFX's windows, by the accessible role that each node declares. */
final class FxTree {
    private static final int LABEL_REACH = 3;
    private static final Map<String, String> BUTTONS = Map.ofEntries(
            Map.entry("BUTTON", "button"),
            Map.entry("TOGGLE_BUTTON", "button"),
            Map.entry("MENU_BUTTON", "button"),
            Map.entry("SPLIT_MENU_BUTTON", "button"),
            Map.entry("PAGE_ITEM", "button"),
            Map.entry("CHECK_BOX", "checkbox"),
            Map.entry("RADIO_BUTTON", "radio"),
            Map.entry("HYPERLINK", "link"),
            Map.entry("MENU", "menuitem"),
            Map.entry("MENU_ITEM", "menuitem"),
            Map.entry("CHECK_MENU_ITEM", "menuitemcheckbox"),
            Map.entry("RADIO_MENU_ITEM", "menuitemradio"),
            Map.entry("TAB_ITEM", "tab"));

    final Tree tree;
    /** Set while a row's nodes are described. They are reused for other rows, so they are known by their place. */
    FxRows.Row row;

    FxTree(Tree tree) {
        this.tree = tree;
    }

    void addWindows(List<Object> windows) {
        Object top = null;
        for (Object window : windows) {
            Object scene = Dynamic.call(window, "getScene");
            if (scene == null) {
                continue;
            }
            // What the next frame would do, so that it need not be waited for.
            Dynamic.call(scene, "doCSSPass");
            Dynamic.call(scene, "doLayoutPass");
            Object root = Dynamic.call(scene, "getRoot");
            Object owner = Fx.ownerOf(window);
            Element outer = Fx.isModal(window) || tree.of(owner) == null ? tree.root : tree.of(owner);
            Element element = tree.add(outer, window, new FxTarget(root, null));
            if (Fx.is(window, "stage.Stage")) {
                element.name = Element.firstOf(Dynamic.<String>call(window, "getTitle"));
                element.text(element.name).role = Fx.isModal(window) || owner != null ? "dialog" : "";
                element.traits = Fx.isModal(window) ? Element.MODAL : 0;
                top = top == null || Fx.isModal(window) || Dynamic.<Boolean>call(window, "isFocused") ? window : top;
            }
            add(root, element);
        }
        Object focus = top == null ? null : Dynamic.call(Dynamic.<Object>call(top, "getScene"), "getFocusOwner");
        for (; focus != null && tree.focus == null; focus = Dynamic.call(focus, "getParent")) {
            tree.focus = tree.of(focus);
        }
        tree.focus = tree.focus == null ? tree.of(top) : tree.focus;
    }

    void add(Object node, Element parent) {
        if (node == null || !isShown(node) || Fx.is(node, "scene.control.ScrollBar")) {
            return;
        }
        boolean isDecoration = Fx.is(node, "scene.shape.Shape") && !Fx.is(node, "scene.text.Text")
                || Fx.is(node, "scene.image.ImageView")
                || Fx.is(node, "scene.layout.Region")
                        && !Fx.is(node, "scene.control.Control")
                        && childrenOf(node).isEmpty();
        if (isDecoration && !takesInput(node)) {
            return;
        }
        Element element = row == null ? tree.add(parent, node, new FxTarget(node, null)) : row.add(parent, node);
        try {
            describe(node, element);
        } catch (RuntimeException e) {
            // One of the app's cells or converters threw.
            tree.markCut();
        }
    }

    /** The text of a label or button, without the mark before its mnemonic. */
    static String textOf(Object labeled) {
        String text = Element.firstOf(Dynamic.<String>call(labeled, "getText"));
        if (Dynamic.call(labeled, "getContentDisplay").toString().equals("GRAPHIC_ONLY")) {
            return "";
        }
        return Dynamic.<Boolean>call(labeled, "isMnemonicParsing") ? text.replaceFirst("_(?=[^_\\s])", "") : text;
    }

    static boolean isEnabled(Object node) {
        return !Dynamic.<Boolean>call(node, "isDisabled");
    }

    private void describe(Object node, Element element) {
        String role = String.valueOf(Dynamic.<Object>call(node, "getAccessibleRole"));
        if (Fx.is(node, "scene.control.TextInputControl")) {
            field(node, element, "textbox", Dynamic.call(node, "getPromptText"));
            element.with("value", Objects.toString(Dynamic.call(node, "getText"), ""));
            element.traits |= Fx.is(node, "scene.control.PasswordField") ? Element.SECRET : 0;
        } else if (Fx.is(node, "scene.control.ComboBox") || Fx.is(node, "scene.control.ChoiceBox")) {
            FxRows.comboBox(node, field(node, element, "combobox", null));
        } else if (Fx.is(node, "scene.control.DatePicker")) {
            field(node, element, "textbox", null).with("value", Objects.toString(Dynamic.call(node, "getValue"), ""));
        } else if (Fx.is(node, "scene.control.Spinner")) {
            Object editor = Dynamic.call(node, "getEditor");
            field(node, element, "spinbutton", null)
                    .with("value", Objects.toString(Dynamic.call(editor, "getText"), ""));
        } else if (Fx.is(node, "scene.control.Slider")) {
            field(node, element, "slider", null).with("value", Dynamic.call(node, "getValue"));
        } else if (FxRows.roleOf(node) != null && row == null) {
            new FxRows(this, node).describe(field(node, element, FxRows.roleOf(node), null));
        } else if (BUTTONS.containsKey(role) || Fx.is(node, "scene.control.ButtonBase")) {
            button(node, element, role);
        } else if (Fx.is(node, "scene.control.TitledPane")) {
            titledPane(node, element);
        } else {
            addContent(node, element);
            if (takesInput(node) && !element.hasControls(null)) {
                String kind = Fx.is(node, "scene.canvas.Canvas") ? "application" : "button";
                element.control(
                        kind, isEnabled(node), element.allText(" "), declaredName(node), Dynamic.call(node, "getId"));
            }
        }
    }

    private void addContent(Object node, Element element) {
        if (Fx.is(node, "scene.text.Text")) {
            element.text(Dynamic.call(node, "getText"));
        } else if (Fx.is(node, "scene.control.Labeled")) {
            add(Dynamic.call(node, "getGraphic"), element);
            element.text(textOf(node));
        } else {
            Placed.inReadingOrder(childrenOf(node)).forEach(child -> add(child, element));
            nameOverlays(node, element);
        }
    }

    /** A bare button that is laid over a tile is known by the tile's first line. */
    private void nameOverlays(Object pane, Element element) {
        for (Object child :
                Fx.is(pane, "scene.layout.StackPane") ? Placed.inReadingOrder(childrenOf(pane)) : List.of()) {
            Element button = tree.of(child);
            if (button != null && button.role.equals("button") && button.name.isEmpty()) {
                button.name = element.allText("\n").lines().findFirst().orElse("");
            }
        }
    }

    private void button(Object node, Element element, String role) {
        addContent(node, element);
        String shown = element.allText(" ");
        boolean isItem = role.endsWith("MENU_ITEM") || role.equals("MENU") && !Fx.is(node, "scene.control.Labeled");
        element.control(
                BUTTONS.getOrDefault(role, "button"),
                isEnabled(node) && !(isItem && Boolean.TRUE.equals(attribute(node, "DISABLED"))),
                isItem ? (String) attribute(node, "TEXT") : null,
                Fx.is(node, "scene.control.Labeled") ? textOf(node) : null,
                shown,
                declaredName(node),
                role.equals("CHECK_BOX") ? labelBeside(node) : null,
                Dynamic.call(node, "getId"));
        if (Fx.is(node, "scene.control.CheckBox") && Dynamic.<Boolean>call(node, "isIndeterminate")) {
            element.with("checked", "mixed");
        } else if (Fx.is(node, "scene.control.CheckBox") || Fx.is(node, "scene.control.ToggleButton")) {
            element.with("checked", Dynamic.call(node, "isSelected"));
        } else if (role.matches("(CHECK|RADIO)_MENU_ITEM|TAB_ITEM")) {
            element.with(isItem ? "checked" : "selected", Boolean.TRUE.equals(attribute(node, "SELECTED")));
        }
    }

    private void titledPane(Object pane, Element element) {
        boolean isExpanded = Dynamic.call(pane, "isExpanded");
        Object title = Dynamic.call(pane, "lookup", ".title");
        if (title != null && Dynamic.<Boolean>call(pane, "isCollapsible")) {
            tree.add(element, title, new FxTarget(title, null))
                    .control("button", isEnabled(pane), textOf(pane))
                    .text(textOf(pane))
                    .with("expanded", isExpanded);
        } else {
            element.text(textOf(pane));
        }
        add(isExpanded ? Dynamic.call(pane, "getContent") : null, element);
    }

    private static Element field(Object node, Element element, String role, String prompt) {
        Object label = attribute(node, "LABELED_BY");
        String name = Element.firstOf(
                Dynamic.call(node, "getAccessibleText"),
                Fx.is(label, "scene.control.Labeled") ? textOf(label) : labelBeside(node),
                prompt,
                declaredName(node),
                Dynamic.call(node, "getId"));
        return element.control(role, isEnabled(node), Placed.withoutColon(name));
    }

    private static String declaredName(Object node) {
        Object tip = Fx.is(node, "scene.control.Control") ? Dynamic.call(node, "getTooltip") : null;
        return Element.firstOf(
                Dynamic.call(node, "getAccessibleText"), tip == null ? null : Dynamic.call(tip, "getText"));
    }

    /** A label to its left or above it that is for nothing else. */
    private static String labelBeside(Object field) {
        Object node = field;
        for (int i = 0; i < LABEL_REACH && Dynamic.call(node, "getParent") != null; i++) {
            Object parent = Dynamic.call(node, "getParent");
            List<Object> neighbours = Placed.neighbours(node, childrenOf(parent));
            for (Object neighbour : neighbours) {
                if (Fx.is(neighbour, "scene.control.Label") && Dynamic.call(neighbour, "getLabelFor") == null) {
                    return textOf(neighbour);
                }
            }
            if (!neighbours.isEmpty()) {
                return null;
            }
            node = parent;
        }
        return null;
    }

    private static Object attribute(Object node, String name) {
        Object attribute = Dynamic.constant(Fx.type(node, "javafx.scene.AccessibleAttribute"), name);
        return Dynamic.call(node, "queryAccessibleAttribute", attribute, new Object[0]);
    }

    private static List<Placed> childrenOf(Object node) {
        List<Placed> children = new ArrayList<>();
        for (Object child :
                Fx.is(node, "scene.Parent") ? Dynamic.<List<?>>call(node, "getChildrenUnmodifiable") : List.of()) {
            if (isShown(child)) {
                double[] box = FxTarget.box(
                        Dynamic.call(child, "localToParent", Dynamic.<Object>call(child, "getLayoutBounds")));
                children.add(new Placed(child, box[0], box[1], box[2], box[3]));
            }
        }
        return children;
    }

    private static boolean isShown(Object node) {
        return Dynamic.<Boolean>call(node, "isVisible") && Dynamic.<Double>call(node, "getOpacity") > 0;
    }

    /** Whether the app has given it a handler. JavaFX's own skins use these properties too. */
    private static boolean takesInput(Object node) {
        for (String getter : List.of("getOnMouseClicked", "getOnMousePressed")) {
            Object handler = Dynamic.call(node, getter);
            if (handler != null && !handler.getClass().getName().matches("(com\\.sun\\.)?javafx\\.(?!fxml).*")) {
                return true;
            }
        }
        return false;
    }
}
