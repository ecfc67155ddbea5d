package nsp.screen.fx;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import nsp.screen.Element;
import nsp.vm.Dynamic;

/**
 * The rows of a JavaFX list, tree or table. Only those in view have cells, so each of the others is read from a spare
 * cell of the app's own factory, as JavaFX does to size a column.
 */
final class FxRows {
    private static final int PLACE_BITS = 20;
    /** The places in a row that each of its columns may use. */
    private static final int PLACES_PER_COLUMN = 1024;

    private static final int MOST_OPTIONS = 1000;

    /** One row, while its nodes are described. */
    final class Row {
        private final int index;
        private final boolean isInView;
        private int place;

        Row(int index, boolean isInView) {
            this.index = index;
            this.isInView = isInView;
        }

        Element add(Element parent, Object node) {
            FxTarget target = new FxTarget(isInView ? node : null, () -> Dynamic.call(view, "scrollTo", index));
            return fx.tree.add(parent, view, ((long) index << PLACE_BITS) + place++, target);
        }
    }

    private final FxTree fx;
    private final Object view;
    /** `ListView`, `TreeView`, `TableView` or `TreeTableView`. */
    private final String kind;

    private final Map<Object, Object> spares = new IdentityHashMap<>();

    FxRows(FxTree fx, Object view) {
        this.fx = fx;
        this.view = view;
        kind = kindOf(view);
    }

    /** Null for any other node. */
    static String roleOf(Object node) {
        String kind = kindOf(node);
        return kind == null ? null : kind.equals("ListView") ? "listbox" : kind.equals("TreeView") ? "tree" : "grid";
    }

    static void comboBox(Object box, Element element) {
        List<Object> items = Objects.requireNonNullElse(Dynamic.call(box, "getItems"), List.of());
        boolean isCombo = Fx.is(box, "scene.control.ComboBox");
        Object factory = isCombo ? Dynamic.call(box, "getCellFactory") : null;
        Object skin = Dynamic.call(box, "getSkin");
        Object list = factory == null || skin == null ? null : Dynamic.call(skin, "getPopupContent");
        Object cell = list == null ? null : Dynamic.call(factory, "call", list);
        Object converter = Dynamic.call(box, "getConverter");
        Function<Object, String> label = item -> {
            if (cell != null && item != null) {
                Dynamic.call(cell, "updateItem", item, false);
            }
            String converted =
                    converter == null ? Objects.toString(item, "") : Dynamic.call(converter, "toString", item);
            return item == null ? "" : Element.firstOf(cell == null ? null : FxTree.textOf(cell), converted);
        };
        boolean isEditable = isCombo && Dynamic.<Boolean>call(box, "isEditable");
        Object value = isEditable ? Dynamic.call(Dynamic.<Object>call(box, "getEditor"), "getText") : null;
        element.with("value", isEditable ? Objects.toString(value, "") : label.apply(Dynamic.call(box, "getValue")));
        element.with("options", items.stream().limit(MOST_OPTIONS).map(label).collect(Collectors.toList()));
        element.with("expanded", Dynamic.call(box, "isShowing"));
    }

    void describe(Element element) {
        Object skin = Dynamic.call(view, "getSkin");
        if (skin == null) {
            return;
        }
        Object flow = Dynamic.call(skin, "getVirtualFlow");
        Object first = Dynamic.call(flow, "getFirstVisibleCell");
        int count = Dynamic.call(skin, "getItemCount");
        List<Object> columns = kind.contains("Table") ? Dynamic.call(view, "getVisibleLeafColumns") : List.of();
        addHeaders(skin, columns, element);
        if (count == 0 && !kind.equals("TreeView")) {
            fx.add(Dynamic.call(view, "getPlaceholder"), element);
        }
        Object selection = Dynamic.call(view, "getSelectionModel");
        List<String> selected = new ArrayList<>();
        try {
            for (int index :
                    fx.tree.rows(count, first == null ? 0 : Dynamic.call(first, "getIndex"), 4 * columns.size() + 4)) {
                Element row = addRow(index, Dynamic.call(flow, "getVisibleCell", index), columns, element);
                boolean isSelected = selection != null && Dynamic.<Boolean>call(selection, "isSelected", index);
                selected.addAll(isSelected ? List.of(row.name) : List.of());
                row.with("selected", isSelected);
            }
        } finally {
            fx.row = null;
            spares.values().forEach(cell -> Dynamic.call(cell, "updateIndex", -1));
        }
        if (kind.equals("ListView")) {
            element.with("value", selected);
        }
    }

    private static String kindOf(Object node) {
        for (String kind : List.of("ListView", "TreeView", "TableView", "TreeTableView")) {
            if (Fx.is(node, "scene.control." + kind)) {
                return kind;
            }
        }
        return null;
    }

    private void addHeaders(Object skin, List<Object> columns, Element table) {
        Object headers = columns.isEmpty() ? null : Dynamic.call(skin, "getTableHeaderRow");
        Element top = headers == null ? null : fx.tree.add(table, headers, new FxTarget(headers, null));
        for (Object column : columns) {
            top.role = "row";
            String title = Dynamic.call(column, "getText");
            Runnable reveal = () -> Dynamic.call(view, "scrollToColumn", column);
            fx.tree
                    .add(top, column, new FxTarget(Dynamic.call(headers, "getColumnHeaderFor", column), reveal))
                    .control("columnheader", FxTree.isEnabled(view), title)
                    .text(title);
        }
    }

    /** `inView` is the row's cell, or null. */
    private Element addRow(int index, Object inView, List<Object> columns, Element parent) {
        Row row = fx.row = new Row(index, inView != null);
        Element element = row.add(parent, inView);
        if (!kind.contains("Table")) {
            addCell(inView != null ? inView : spare(view, index), element, () -> itemAt(index));
        }
        for (int i = 0; i < columns.size(); i++) {
            Object column = columns.get(i);
            Object cell = inView == null ? null : cellOf(inView, column);
            row.place = (i + 1) * PLACES_PER_COLUMN;
            Element each = row.add(element, cell == null ? inView : cell);
            each.role = "gridcell";
            addCell(cell == null ? spare(column, index) : cell, each, () -> Dynamic.call(column, "getCellData", index));
            if (isEditable(column) && !each.hasControls(null)) {
                each.control("gridcell", FxTree.isEnabled(view), Dynamic.<String>call(column, "getText"));
                each.with("value", each.allText(" "));
            }
        }
        Object item = kind.startsWith("Tree") ? Dynamic.call(view, "getTreeItem", index) : null;
        if (item != null && !Dynamic.<Boolean>call(item, "isLeaf")) {
            element.with("expanded", Dynamic.call(item, "isExpanded"));
        }
        String role = kind.equals("ListView") ? "option" : kind.equals("TreeView") ? "treeitem" : "row";
        return element.control(role, FxTree.isEnabled(view), element.allText(" "));
    }

    private boolean isEditable(Object column) {
        Object factory = Dynamic.call(column, "getCellFactory");
        return Dynamic.<Boolean>call(view, "isEditable")
                && Dynamic.<Boolean>call(column, "isEditable")
                && !factory.getClass().getName().matches("javafx\\.scene\\.control\\.\\w+Column\\$.*");
    }

    /** With no cell, the item's own text is what JavaFX would show. */
    private void addCell(Object cell, Element element, Supplier<Object> item) {
        Object shown = cell == null ? item.get() : Dynamic.call(cell, "getGraphic");
        fx.add(Fx.is(shown, "scene.Node") ? shown : null, element);
        element.text(
                cell != null ? FxTree.textOf(cell) : Fx.is(shown, "scene.Node") ? null : Objects.toString(shown, ""));
    }

    private Object itemAt(int index) {
        return kind.equals("ListView")
                ? Dynamic.<List<?>>call(view, "getItems").get(index)
                : Dynamic.call(Dynamic.<Object>call(view, "getTreeItem", index), "getValue");
    }

    private static Object cellOf(Object row, Object column) {
        for (Object child : Dynamic.<List<?>>call(row, "getChildrenUnmodifiable")) {
            if (Fx.is(child, "scene.control.IndexedCell") && Dynamic.call(child, "getTableColumn") == column) {
                return child;
            }
        }
        return null;
    }

    /** `owner` is the view, or a column. Null if it has no factory, or its cells cannot do without a row. */
    private Object spare(Object owner, int index) {
        Object factory = Dynamic.call(owner, "getCellFactory");
        try {
            Object cell = spares.get(owner);
            if (cell == null && factory != null) {
                cell = Dynamic.call(factory, "call", owner);
                Dynamic.call(cell, "update" + kind, view);
                if (owner != view) {
                    Dynamic.call(cell, kind.equals("TableView") ? "updateTableColumn" : "updateTreeTableColumn", owner);
                }
                spares.put(owner, cell);
            }
            if (cell != null) {
                Dynamic.call(cell, "updateIndex", index);
            }
            return cell;
        } catch (RuntimeException | NoSuchMethodError e) {
            return null;
        }
    }
}
