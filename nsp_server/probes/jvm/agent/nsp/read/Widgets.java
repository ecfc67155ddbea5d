package nsp.read;

import java.util.ArrayList;
import java.util.List;
import nsp.vm.Layout;
import nsp.vm.Slot;

/** What widgets and their models show, read from their fields so that the toolkit's thread is not needed. */
public final class Widgets {
    private static final int SELECTED = 2;

    private Widgets() {}

    static List<Shape.Reader> readersOf(Class<?> type) {
        List<Shape.Reader> readers = new ArrayList<>();
        for (Class<?> base = type; base != null; base = base.getSuperclass()) {
            switch (base.getName()) {
                case "javax.swing.JPasswordField":
                case "javafx.scene.control.PasswordField":
                    return readers;
                case "java.awt.Frame":
                case "java.awt.Dialog":
                    readers.add(shown(base, "title", "title"));
                    break;
                case "javafx.scene.control.Labeled":

                case "javax.swing.JLabel":
                case "javax.swing.AbstractButton":
                    readers.add(shown(base, "text", "text"));
                    break;
                case "javax.swing.JToggleButton":
                    readers.add(shown(base, "selected", "model", "stateMask"));
                    break;
                case "javax.swing.text.JTextComponent":
                    readers.add(shown(base, "text", "model", "data"));
                    break;
                case "javafx.scene.control.TextField":
                    readers.add(shown(base, "text", "content", "characters"));
                    break;
                case "javax.swing.JSlider":
                    readers.add(shown(base, "value", "sliderModel", "value"));
                    break;
                case "javax.swing.JProgressBar":
                case "javax.swing.JSpinner":
                    readers.add(shown(base, "value", "model", "value"));
                    break;
                case "javax.swing.JList":
                case "javax.swing.JComboBox":
                case "javax.swing.JTable":
                    readers.add(shown(base, "model", "dataModel"));
                    break;
                case "javafx.scene.control.ListView":
                case "javafx.scene.control.TableView":
                    readers.add(shown(base, "items", "items"));
                    break;
                case "javax.swing.DefaultListModel":
                    readers.add(shown(base, "items", "delegate"));
                    break;
                case "javax.swing.DefaultComboBoxModel":
                    readers.add(shown(base, "items", "objects"));
                    readers.add(shown(base, "selected", "selectedObject"));
                    break;
                case "javax.swing.table.DefaultTableModel":
                    readers.add(shown(base, "columns", "columnIdentifiers"));
                    readers.add(shown(base, "rows", "dataVector"));
                    break;
                case "java.lang.Throwable":
                    readers.add(shown(base, "message", "detailMessage"));
                    break;
                default:
            }
        }
        return readers;
    }

    private static Shape.Reader shown(Class<?> owner, String name, String... path) {
        String[] names = {name};
        Slot first = Layout.of(owner).find(path[0]);
        return (widget, most) -> {
            try {
                Object value = first.read(widget);
                value = path.length == 1 || value == null ? value : decoded(path[1], Layout.follow(value, path[1]));
                return Contents.fields(names, value);
            } catch (RuntimeException e) {
                // A model of the app's own making has other fields.
                return Contents.fields(names, Cut.Gap.UNREADABLE);
            }
        };
    }

    private static Object decoded(String field, Object value) {
        if (field.equals("stateMask")) {
            return ((int) value & SELECTED) != 0;
        }
        if (!field.equals("data")) {
            return value;
        }
        return textOf(value);
    }

    /** A Swing document's content is a buffer with a gap in it, and ends in a newline of its own. */
    public static String textOf(Object content) {
        char[] buffer = (char[]) Layout.follow(content, "array");
        int gapEnd = (int) Layout.follow(content, "g1");
        StringBuilder text = new StringBuilder(Values.bounded(buffer.length));
        text.append(buffer, 0, (int) Layout.follow(content, "g0")).append(buffer, gapEnd, buffer.length - gapEnd);
        return text.substring(0, text.length() - 1);
    }
}
