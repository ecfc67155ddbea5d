package nsp.screen.swing;

import java.awt.Component;
import java.awt.Container;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import javax.accessibility.AccessibleContext;
import javax.swing.AbstractButton;
import javax.swing.Action;
import javax.swing.ImageIcon;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPasswordField;
import javax.swing.JScrollPane;
import javax.swing.JToggleButton;
import javax.swing.border.Border;
import javax.swing.border.CompoundBorder;
import javax.swing.border.TitledBorder;
import javax.swing.plaf.basic.BasicHTML;
import javax.swing.text.BadLocationException;
import javax.swing.text.Document;
import javax.swing.text.JTextComponent;
import javax.swing.text.View;
import nsp.screen.Element;
import nsp.screen.Placed;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.wire.Limits;

/** The text that a Swing component shows, and the name that a person would know it by. */
final class SwingTexts {
    private static final int LABEL_REACH = 4;

    private SwingTexts() {}

    /** Also for a renderer, which may be a panel of labels. */
    static String shownBy(Component widget) {
        if (widget instanceof JLabel || widget instanceof AbstractButton) {
            String text = widget instanceof JLabel ? ((JLabel) widget).getText() : ((AbstractButton) widget).getText();
            View html = (View) ((JComponent) widget).getClientProperty(BasicHTML.propertyKey);
            return html == null ? plain(text) : textOf(html.getDocument()).strip();
        }
        if (widget instanceof JTextComponent) {
            return widget instanceof JPasswordField ? "" : textOf(((JTextComponent) widget).getDocument());
        }
        if (widget instanceof JComboBox) {
            return Objects.toString(((JComboBox<?>) widget).getSelectedItem(), "");
        }
        StringJoiner parts = new StringJoiner(" ");
        for (Component child : widget instanceof Container ? ((Container) widget).getComponents() : new Component[0]) {
            String text = child.isVisible() ? shownBy(child) : "";
            if (!text.isBlank()) {
                parts.add(text);
            }
        }
        return parts.toString();
    }

    static String textOf(Document document) {
        try {
            return document.getText(0, Math.min(document.getLength(), Limits.MOST_VALUES * 16));
        } catch (BadLocationException e) {
            return "";
        }
    }

    /** The text of a component of the app's own making that has a `getText`, as editors do. Else null. */
    static String ofEditor(Component widget) {
        try {
            Method getter = widget.getClass().getMethod("getText");
            widget.getClass().getMethod("setText", String.class);
            return (String) Slot.unlocked(getter).invoke(widget);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            return null;
        }
    }

    static String nameOfButton(AbstractButton button) {
        Action action = button.getAction();
        Object actionName = action == null ? null : action.getValue(Action.NAME);
        String icon = button.getIcon() instanceof ImageIcon ? ((ImageIcon) button.getIcon()).getDescription() : null;
        return Element.firstOf(
                shownBy(button),
                declaredName(button),
                plain(button.getToolTipText()),
                actionName instanceof String ? (String) actionName : null,
                button instanceof JToggleButton ? labelBeside(button) : null,
                button.getName(),
                icon == null ? null : icon.replaceAll(".*/|\\.\\w+$", ""));
    }

    static String nameOfField(JComponent field) {
        Object label = field.getClientProperty("labeledBy");
        return Placed.withoutColon(Element.firstOf(
                declaredName(field),
                label instanceof Component ? shownBy((Component) label) : null,
                labelBeside(field),
                plain(field.getToolTipText()),
                field.getName()));
    }

    static String titleOf(Component widget) {
        Border border = widget instanceof JComponent ? ((JComponent) widget).getBorder() : null;
        while (border instanceof CompoundBorder) {
            Border outside = ((CompoundBorder) border).getOutsideBorder();
            border = outside instanceof TitledBorder ? outside : ((CompoundBorder) border).getInsideBorder();
        }
        return border instanceof TitledBorder ? plain(((TitledBorder) border).getTitle()) : "";
    }

    static List<Placed> childrenOf(Container parent) {
        List<Placed> children = new ArrayList<>();
        for (Component child : parent.getComponents()) {
            if (child.isVisible() && child.getWidth() > 0 && child.getHeight() > 0) {
                children.add(new Placed(child, child.getX(), child.getY(), child.getWidth(), child.getHeight()));
            }
        }
        return children;
    }

    static String plain(String text) {
        if (text == null || !BasicHTML.isHTMLString(text)) {
            return text == null ? "" : text;
        }
        return text.replaceAll("(?i)<(br|p|tr|li)\\b[^>]*>", " ")
                .replaceAll("<[^>]*>", "")
                .replace("&nbsp;", " ")
                .replace("&lt;", "<")
                .replace("&gt;", ">")
                .replace("&amp;", "&")
                .strip();
    }

    /** Read from its field, since asking would have Swing make an accessible context for every component. */
    private static String declaredName(Component widget) {
        Object context = Layout.of(Component.class).find("accessibleContext").read(widget);
        return context == null
                ? null
                : (String) Layout.of(AccessibleContext.class)
                        .find("accessibleName")
                        .read(context);
    }

    /** A label to its left or above it that is for nothing else, or the title of a box that holds only it. */
    private static String labelBeside(Component field) {
        Component widget = field;
        for (int i = 0; i < LABEL_REACH && widget.getParent() != null; i++, widget = widget.getParent()) {
            if (!titleOf(widget).isEmpty()) {
                return titleOf(widget);
            }
            boolean isScrolled = widget.getParent() instanceof JScrollPane;
            List<Object> neighbours =
                    isScrolled ? List.of() : Placed.neighbours(widget, childrenOf(widget.getParent()));
            for (Object neighbour : neighbours) {
                Component labelled = neighbour instanceof JLabel ? ((JLabel) neighbour).getLabelFor() : null;
                if (neighbour instanceof JLabel && (labelled == null || labelled == widget)) {
                    return shownBy((JLabel) neighbour);
                }
            }
            if (!neighbours.isEmpty()) {
                return null;
            }
        }
        return null;
    }
}
