package nsp.screen.swing;

import java.awt.Component;
import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import javax.swing.JCheckBox;
import javax.swing.JComboBox;
import javax.swing.JLabel;
import javax.swing.JList;
import javax.swing.JTable;
import javax.swing.JTree;
import javax.swing.plaf.basic.ComboPopup;
import javax.swing.table.JTableHeader;
import javax.swing.table.TableCellRenderer;
import javax.swing.tree.TreePath;
import nsp.screen.Element;
import nsp.screen.Tree;

/** The rows of Swing's lists, trees and tables. They are no components, so each is a part of its widget. */
final class SwingRows {
    private static final int COLUMN_BITS = 20;

    private SwingRows() {}

    static <T> void list(Tree tree, JList<T> list, Element element) {
        List<String> selected = new ArrayList<>();
        for (int row : tree.rows(list.getModel().getSize(), list.getFirstVisibleIndex(), 1)) {
            T item = list.getModel().getElementAt(row);
            Component renderer = list.getCellRenderer().getListCellRendererComponent(list, item, row, false, false);
            Element option = tree.add(element, list, row, new SwingTarget(list, () -> list.getCellBounds(row, row)));
            String text = textOf(renderer, item);
            option.control("option", list.isEnabled(), text).text(text).with("selected", list.isSelectedIndex(row));
            if (renderer instanceof JCheckBox) {
                option.with("checked", ((JCheckBox) renderer).isSelected());
            }
            if (list.isSelectedIndex(row)) {
                selected.add(option.name);
            }
        }
        element.with("value", selected);
    }

    @SuppressWarnings("unchecked")
    static <T> String option(JComboBox<T> box, int index) {
        Object popup = box.getUI().getAccessibleChild(box, 0);
        JList<T> list = popup instanceof ComboPopup ? (JList<T>) ((ComboPopup) popup).getList() : new JList<>();
        T item = box.getItemAt(index);
        return textOf(box.getRenderer().getListCellRendererComponent(list, item, index, false, false), item)
                .strip();
    }

    static void tree(Tree tree, JTree widget, Element element) {
        Rectangle view = widget.getVisibleRect();
        // An item lies inside its parent, so that `within` can name a branch.
        Map<TreePath, Element> byPath = new HashMap<>();
        for (int row : tree.rows(widget.getRowCount(), widget.getClosestRowForLocation(0, view.y), 1)) {
            TreePath path = widget.getPathForRow(row);
            Object node = path.getLastPathComponent();
            boolean isLeaf = widget.getModel().isLeaf(node);
            boolean isExpanded = widget.isExpanded(row);
            String text = textOf(
                    widget.getCellRenderer()
                            .getTreeCellRendererComponent(widget, node, false, isExpanded, isLeaf, row, false),
                    node);
            Element parent = byPath.getOrDefault(path.getParentPath(), element);
            Element item = tree.add(parent, widget, row, new SwingTarget(widget, () -> widget.getRowBounds(row)));
            item.control("treeitem", widget.isEnabled(), text).text(text).with("selected", widget.isRowSelected(row));
            byPath.put(path, isLeaf ? item : item.with("expanded", isExpanded));
        }
    }

    static void table(Tree tree, JTable table, Element element) {
        JTableHeader header = table.getTableHeader();
        int columns = table.getColumnCount();
        List<String> titles = new ArrayList<>();
        Element top =
                header != null && header.isShowing() ? tree.add(element, header, new SwingTarget(header, null)) : null;
        for (int i = 0; i < columns; i++) {
            int column = i;
            Object value = table.getColumnModel().getColumn(i).getHeaderValue();
            titles.add(SwingTexts.plain(Objects.toString(value, "")));
            if (top != null) {
                top.role = "row";
                TableCellRenderer own = table.getColumnModel().getColumn(i).getHeaderRenderer();
                TableCellRenderer renderer = own == null ? header.getDefaultRenderer() : own;
                titles.set(i, textOf(renderer.getTableCellRendererComponent(table, value, false, false, -1, i), value));
                tree.add(top, header, i, new SwingTarget(header, () -> header.getHeaderRect(column)))
                        .control("columnheader", table.isEnabled(), titles.get(i))
                        .text(titles.get(i));
            }
        }
        for (int row : tree.rows(
                table.getRowCount(), table.rowAtPoint(table.getVisibleRect().getLocation()), columns + 1)) {
            long part = (long) row << COLUMN_BITS;
            Element line = tree.add(element, table, part, new SwingTarget(table, () -> rowHandle(table, row)));
            for (int column = 0; column < columns; column++) {
                cell(
                        tree.add(line, table, part + column + 1, new SwingTarget(table, row, column)),
                        table,
                        row,
                        column,
                        titles.get(column));
            }
            line.control("row", table.isEnabled(), line.allText(" ")).with("selected", table.isRowSelected(row));
        }
    }

    private static void cell(Element cell, JTable table, int row, int column, String title) {
        Component renderer = table.prepareRenderer(table.getCellRenderer(row, column), row, column);
        boolean isCheckBox = renderer instanceof JCheckBox;
        String text = isCheckBox
                ? String.valueOf(((JCheckBox) renderer).isSelected())
                : textOf(renderer, table.getValueAt(row, column));
        cell.text(text).role = "gridcell";
        if (table.isCellEditable(row, column)) {
            cell.control("gridcell", table.isEnabled(), title, text);
            cell.with(
                    isCheckBox ? "checked" : "value", isCheckBox ? (Object) ((JCheckBox) renderer).isSelected() : text);
        }
    }

    /** A cell by which to select a row: the first in which a click edits nothing. */
    private static Rectangle rowHandle(JTable table, int row) {
        int column = IntStream.range(0, table.getColumnCount())
                .filter(i -> !table.isCellEditable(row, i) || table.getValueAt(row, i) instanceof String)
                .findFirst()
                .orElse(0);
        return table.getCellRect(row, column, false);
    }

    /** A renderer that paints by hand has no text to ask for, so a plain value stands in. */
    private static String textOf(Component renderer, Object value) {
        boolean isPlain = value instanceof String || value instanceof Number || value instanceof Enum;
        String text = SwingTexts.shownBy(renderer);
        return text.isEmpty() && isPlain && !(renderer instanceof JLabel) ? value.toString() : text;
    }
}
