package nsp.screen.swing;

import java.awt.Component;
import java.awt.event.ActionEvent;
import java.lang.reflect.InvocationTargetException;
import java.text.ParseException;
import javax.swing.JComboBox;
import javax.swing.JFormattedTextField;
import javax.swing.JSlider;
import javax.swing.JTable;
import javax.swing.text.JTextComponent;
import nsp.screen.Blocked;
import nsp.screen.Chord;
import nsp.screen.Target;
import nsp.vm.Slot;
import nsp.wire.Refusal;

/** Gives Swing's fields a value, through the filters, editors and listeners that a person's input would meet. */
final class SwingFields {
    private SwingFields() {}

    /** `cell` is a table's row and column, or null. */
    static void fill(SwingTarget target, Component widget, int[] cell, Object value) throws Blocked {
        Component field = target.keyboardPart();
        if (field instanceof JTextComponent && !((JTextComponent) field).isEditable()) {
            throw new Blocked("read_only", null);
        }
        if (widget instanceof JComboBox && !(value instanceof Integer) && field == widget) {
            throw Refusal.invalid("The list has no such option. Its `options` on the screen are the choices.");
        }
        if (widget instanceof JSlider && !value.toString().matches("-?\\d{1,9}(\\.0)?")) {
            throw Refusal.invalid("A slider takes a whole number.");
        }
        target.focus(false);
        if (cell != null) {
            fillCell((JTable) widget, cell[0], cell[1], (String) value);
        } else if (value instanceof Integer) {
            ((JComboBox<?>) widget).setSelectedIndex((int) value);
        } else if (widget instanceof JSlider) {
            ((JSlider) widget).setValue((int) Double.parseDouble((String) value));
        } else if (field instanceof JTextComponent) {
            type(target, (JTextComponent) field, (String) value);
            if (widget instanceof JComboBox) {
                ((JComboBox<?>) widget).actionPerformed(new ActionEvent(field, ActionEvent.ACTION_PERFORMED, ""));
            }
        } else {
            try {
                Slot.unlocked(widget.getClass().getMethod("setText", String.class))
                        .invoke(widget, value);
            } catch (InvocationTargetException e) {
                throw new IllegalStateException(e.getCause());
            } catch (ReflectiveOperationException e) {
                throw Refusal.invalid("This control takes no value. Click it, or press keys in it.");
            }
        }
    }

    /** All but the last character go in at once, as if pasted. The last is typed, for what listens to keys. */
    private static void type(SwingTarget target, JTextComponent field, String text) {
        char last = text.isEmpty() ? '\n' : text.charAt(text.length() - 1);
        boolean isTyped = !Character.isISOControl(last) && !Character.isSurrogate(last);
        field.selectAll();
        if (text.length() > 1 || !isTyped) {
            field.replaceSelection(isTyped ? text.substring(0, text.length() - 1) : text);
        }
        for (Target.Key kind : Target.Key.values()) {
            if (isTyped || kind == Target.Key.UP) {
                target.key(kind, new Chord(isTyped ? String.valueOf(last) : "Delete"));
            }
        }
        if (field instanceof JFormattedTextField) {
            commit((JFormattedTextField) field, text);
        }
    }

    /** Where the field does not take all of the text, it shows its value, as it would on losing the focus. */
    private static void commit(JFormattedTextField field, String text) {
        try {
            field.commitEdit();
            if (!(field.getValue() instanceof Number) || field.getFormatter() == null
                    || digitsOf(field.getFormatter().valueToString(field.getValue())).startsWith(digitsOf(text))) {
                return;
            }
        } catch (ParseException e) {
            // It took none of it.
        }
        field.setValue(field.getValue());
    }

    private static String digitsOf(String number) {
        return number.replaceAll("\\D", "").replaceAll("^0+|0+$", "");
    }

    private static void fillCell(JTable table, int row, int column, String text) throws Blocked {
        table.changeSelection(row, column, false, false);
        if (!table.editCellAt(row, column)) {
            throw new Blocked("read_only", null);
        }
        Component editor = table.getEditorComponent();
        SwingTarget inner = new SwingTarget(editor, null);
        Object value = text;
        for (int i = 0; editor instanceof JComboBox && i < ((JComboBox<?>) editor).getItemCount(); i++) {
            value = value == text && SwingRows.option((JComboBox<?>) editor, i).equalsIgnoreCase(text)
                    ? (Object) i
                    : value;
        }
        try {
            table.validate();
            fill(inner, editor, null, value);
            if (table.isEditing()) {
                table.getCellEditor().stopCellEditing();
            }
        } finally {
            if (table.isEditing()) {
                table.getCellEditor().cancelCellEditing();
            }
        }
    }
}
