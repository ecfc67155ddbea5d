package nsp.screen.swing;

import java.awt.Component;
import java.awt.Container;
import java.awt.Dialog;
import java.awt.KeyboardFocusManager;
import java.awt.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import javax.swing.AbstractButton;
import javax.swing.CellRendererPane;
import javax.swing.JCheckBox;
import javax.swing.JCheckBoxMenuItem;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JInternalFrame;
import javax.swing.JLabel;
import javax.swing.JLayeredPane;
import javax.swing.JList;
import javax.swing.JMenu;
import javax.swing.JMenuBar;
import javax.swing.JMenuItem;
import javax.swing.JPasswordField;
import javax.swing.JPopupMenu;
import javax.swing.JProgressBar;
import javax.swing.JRadioButton;
import javax.swing.JRadioButtonMenuItem;
import javax.swing.JScrollBar;
import javax.swing.JSeparator;
import javax.swing.JSlider;
import javax.swing.JSpinner;
import javax.swing.JTabbedPane;
import javax.swing.JTable;
import javax.swing.JTextField;
import javax.swing.JToggleButton;
import javax.swing.JToolBar;
import javax.swing.JToolTip;
import javax.swing.JTree;
import javax.swing.plaf.basic.BasicArrowButton;
import javax.swing.plaf.basic.BasicSplitPaneDivider;
import javax.swing.table.JTableHeader;
import javax.swing.text.JTextComponent;
import nsp.find.Classes;
import nsp.find.Origins;
import nsp.screen.Element;
import nsp.screen.Placed;
import nsp.screen.Tree;

/** Describes Swing's windows. Lists, tables and trees are read through their renderers, as they are painted. */
final class SwingTree {
    private static final int MOST_OPTIONS = 1000;

    private final Tree tree;

    SwingTree(Tree tree) {
        this.tree = tree;
    }

    void addWindows() {
        List<Window> showing = new ArrayList<>(Arrays.asList(Window.getWindows()));
        showing.removeIf(window -> !window.isShowing());
        showing.sort(Comparator.comparing((Window window) -> Swing.blockerOf(window) == null)
                .thenComparing(Swing::isModal));
        Window top = null;
        for (Window window : showing) {
            // What a dialog opens in a window of its own, such as a combo box's list, is not behind it.
            if (Swing.isModal(window) || !showing.contains(modalOwner(window))) {
                addWindow(window, tree.root, showing);
                top = window.isFocusableWindow() && (top == null || !top.isFocused() || Swing.isModal(window))
                        ? window
                        : top;
            }
        }
        Component focus = KeyboardFocusManager.getCurrentKeyboardFocusManager().getFocusOwner();
        Window focused = focus == null ? null : SwingTarget.windowOf(focus);
        if (focused == null || !focus.isShowing() || Swing.blockerOf(focused) != null) {
            focus = top == null || top.getMostRecentFocusOwner() == null ? top : top.getMostRecentFocusOwner();
        }
        for (; focus != null && tree.focus == null; focus = focus.getParent()) {
            tree.focus = tree.of(focus);
        }
    }

    private static Window modalOwner(Window window) {
        Window owner = window.getOwner();
        return owner == null || Swing.isModal(owner) ? owner : modalOwner(owner);
    }

    private void addWindow(Window window, Element parent, List<Window> showing) {
        Element element =
                tree.add(parent, window, new SwingTarget(window, null)).text(Swing.titleOf(window));
        element.role = window instanceof Dialog ? "dialog" : "";
        element.name = Element.firstOf(Swing.titleOf(window));
        element.traits = Swing.isModal(window) ? Element.MODAL : 0;
        addChildren(window, element);
        for (Window owned : Swing.isModal(window) ? showing : List.<Window>of()) {
            if (!Swing.isModal(owned) && modalOwner(owned) == window) {
                addWindow(owned, element, showing);
            }
        }
    }

    private void addChildren(Container container, Element parent) {
        List<Placed> placed = SwingTexts.childrenOf(container);
        List<Object> children = Placed.inReadingOrder(placed);
        if (container instanceof JLayeredPane) {
            children.sort(
                    Comparator.comparing(child -> Math.max(((JLayeredPane) container).getLayer((Component) child), 0)));
        }
        for (Object child : children) {
            add((Component) child, parent);
        }
    }

    private void add(Component widget, Element parent) {
        if (widget instanceof JScrollBar
                || widget instanceof JTableHeader
                || widget instanceof CellRendererPane
                || widget instanceof JSeparator
                || widget instanceof BasicArrowButton
                || widget.getParent() instanceof BasicSplitPaneDivider) {
            return;
        }
        Element element = tree.add(parent, widget, new SwingTarget(widget, null));
        try {
            describe(widget, element);
        } catch (RuntimeException e) {
            // One of the app's models or renderers threw.
            tree.markCut();
        }
    }

    private void describe(Component widget, Element element) {
        if (widget instanceof AbstractButton) {
            button((AbstractButton) widget, element);
        } else if (widget instanceof JTextComponent) {
            text((JTextComponent) widget, element);
        } else if (widget instanceof JComboBox) {
            comboBox((JComboBox<?>) widget, element);
        } else if (widget instanceof JSpinner) {
            field(widget, element, "spinbutton").with("value", SwingTexts.shownBy(((JSpinner) widget).getEditor()));
        } else if (widget instanceof JSlider) {
            field(widget, element, "slider").with("value", ((JSlider) widget).getValue());
        } else if (widget instanceof JProgressBar) {
            element.role = "progressbar";
            element.text(((JProgressBar) widget).isStringPainted() ? ((JProgressBar) widget).getString() : null);
        } else if (widget instanceof JList) {
            SwingRows.list(tree, (JList<?>) widget, field(widget, element, "listbox"));
        } else if (widget instanceof JTree) {
            SwingRows.tree(tree, (JTree) widget, field(widget, element, "tree"));
        } else if (widget instanceof JTable) {
            SwingRows.table(tree, (JTable) widget, field(widget, element, "grid"));
        } else if (widget instanceof JLabel) {
            String text = SwingTexts.shownBy(widget);
            if (takesInput(widget)) {
                element.control("button", widget.isEnabled(), text, SwingTexts.nameOfField((JLabel) widget));
            }
            element.text(text);
        } else if (widget instanceof JToolTip) {
            element.text(SwingTexts.plain(((JToolTip) widget).getTipText())).role = "tooltip";
        } else {
            container(widget, element);
        }
    }

    private static Element field(Component widget, Element element, String role) {
        return element.control(role, widget.isEnabled(), SwingTexts.nameOfField((JComponent) widget));
    }

    private static void button(AbstractButton button, Element element) {
        boolean isInMenu = button instanceof JMenuItem;
        boolean isCheckBox = button instanceof JCheckBox || button instanceof JCheckBoxMenuItem;
        boolean isRadio = button instanceof JRadioButton || button instanceof JRadioButtonMenuItem;
        String kind = isCheckBox ? "checkbox" : isRadio ? "radio" : isInMenu ? "" : "button";
        element.control((isInMenu ? "menuitem" : "") + kind, button.isEnabled(), SwingTexts.nameOfButton(button));
        element.text(SwingTexts.shownBy(button));
        if (isCheckBox || isRadio || button instanceof JToggleButton) {
            element.with("checked", button.isSelected());
        } else if (button instanceof JMenu) {
            element.with("expanded", ((JMenu) button).isPopupMenuVisible());
        }
    }

    private static void text(JTextComponent field, Element element) {
        String text = SwingTexts.textOf(field.getDocument());
        if (field.isEditable() || field instanceof JTextField) {
            field(field, element, "textbox").with("value", text);
            element.traits |= field instanceof JPasswordField ? Element.SECRET : 0;
        } else {
            element.text(text);
        }
    }

    private void comboBox(JComboBox<?> box, Element element) {
        List<String> options = new ArrayList<>();
        for (int i = 0; i < Math.min(box.getItemCount(), MOST_OPTIONS); i++) {
            options.add(SwingRows.option(box, i));
        }
        if (box.getItemCount() > MOST_OPTIONS) {
            tree.markCut();
        }
        String value = box.isEditable()
                ? SwingTexts.shownBy(box.getEditor().getEditorComponent())
                : box.getSelectedIndex() < 0 ? "" : SwingRows.option(box, box.getSelectedIndex());
        field(box, element, "combobox").with("value", value).with("options", options);
        element.with("expanded", box.isPopupVisible());
    }

    private void container(Component widget, Element element) {
        element.text(
                widget instanceof JInternalFrame ? ((JInternalFrame) widget).getTitle() : SwingTexts.titleOf(widget));
        element.role = widget instanceof JMenuBar
                ? "menubar"
                : widget instanceof JPopupMenu ? "menu" : widget instanceof JToolBar ? "toolbar" : "";
        if (widget instanceof JTabbedPane) {
            JTabbedPane tabs = (JTabbedPane) widget;
            for (int i = 0; i < tabs.getTabCount(); i++) {
                int index = i;
                Component header = tabs.getTabComponentAt(i);
                String title = SwingTexts.plain(tabs.getTitleAt(i));
                tree.add(element, tabs, i, new SwingTarget(tabs, () -> SwingTarget.tabBounds(tabs, index)))
                        .control(
                                "tab", tabs.isEnabledAt(i), title, SwingTexts.shownBy(header), tabs.getToolTipTextAt(i))
                        .text(header == null ? title : null)
                        .with("selected", i == tabs.getSelectedIndex());
            }
        }
        // A component that the app paints itself: an editor, a plan, a chart.
        boolean isOwn = widget instanceof JComponent && !Origins.isJdk(widget.getClass());
        String text = isOwn && widget.isFocusable() ? SwingTexts.ofEditor(widget) : null;
        if (widget instanceof Container) {
            addChildren((Container) widget, element);
        }
        if (text != null && !element.hasControls("textbox")) {
            field(widget, element, "textbox").with("value", text);
        } else if (widget instanceof JComponent && takesInput(widget) && !element.hasControls(null)) {
            String name = SwingTexts.nameOfField((JComponent) widget);
            element.control(
                    "application",
                    widget.isEnabled(),
                    name,
                    element.allText(" "),
                    Classes.simpleName(widget.getClass()));
        }
    }

    /** Whether the app listens to the mouse on it. Swing itself does so for tool tips and scrolling. */
    private static boolean takesInput(Component widget) {
        return Arrays.stream(widget.getMouseListeners()).anyMatch(listener -> !Origins.isJdk(listener.getClass()));
    }
}
