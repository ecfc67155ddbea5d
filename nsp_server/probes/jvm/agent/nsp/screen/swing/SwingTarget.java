package nsp.screen.swing;

import java.awt.AWTEvent;
import java.awt.Component;
import java.awt.KeyboardFocusManager;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Window;
import java.awt.dnd.DragGestureRecognizer;
import java.awt.event.FocusEvent;
import java.awt.event.InputEvent;
import java.awt.event.KeyEvent;
import java.awt.event.MouseEvent;
import java.awt.event.MouseWheelEvent;
import java.awt.event.WindowEvent;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Supplier;
import javax.swing.AbstractButton;
import javax.swing.InputVerifier;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JList;
import javax.swing.JMenu;
import javax.swing.JMenuItem;
import javax.swing.JPopupMenu;
import javax.swing.JSlider;
import javax.swing.JSpinner;
import javax.swing.JTabbedPane;
import javax.swing.JTable;
import javax.swing.JTextField;
import javax.swing.JTree;
import javax.swing.JViewport;
import javax.swing.MenuSelectionManager;
import javax.swing.RootPaneContainer;
import javax.swing.SwingUtilities;
import javax.swing.text.JTextComponent;
import nsp.screen.Blocked;
import nsp.screen.Chord;
import nsp.screen.Target;
import nsp.vm.Dynamic;

/** Input for a Swing component. The events go through the app's event queue, and the desktop's pointer stays put. */
final class SwingTarget implements Target {
    private static final int PIXELS_PER_NOTCH = 48;
    private static final int LINES_PER_NOTCH = 3;

    private final Component widget;
    /** Where a part lies within the widget. Null for the whole. */
    private final Supplier<Rectangle> part;
    /** A table's row and column, or null. */
    private final int[] cell;
    /** The native window that gets the mouse events. */
    private Component source;

    SwingTarget(Component widget, Supplier<Rectangle> part) {
        this.widget = widget;
        this.part = part;
        cell = null;
    }

    SwingTarget(JTable table, int row, int column) {
        widget = table;
        part = () -> table.getCellRect(row, column, false);
        cell = new int[] {row, column};
    }

    static Window windowOf(Component widget) {
        return widget instanceof Window ? (Window) widget : SwingUtilities.getWindowAncestor(widget);
    }

    /** Null for a tab that has scrolled out of its strip. */
    static Rectangle tabBounds(JTabbedPane tabs, int index) {
        Rectangle bounds = tabs.getBoundsAt(index);
        if (bounds == null || tabs.indexAtLocation((int) bounds.getCenterX(), (int) bounds.getCenterY()) != index) {
            return null;
        }
        return bounds;
    }

    @Override
    public double[] aim(double[] at) throws Blocked {
        Window window = unblockedWindow();
        window.validate();
        Rectangle bounds = bounds();
        if (bounds == null) {
            throw new Blocked("hidden", null);
        }
        Rectangle wanted = at == null ? bounds : new Rectangle(bounds.x + (int) at[0], bounds.y + (int) at[1], 1, 1);
        if (!visible().contains(wanted)
                && !(visible().intersects(wanted) && part == null)
                && widget.getParent() instanceof JComponent) {
            // Through the parent, since a text field would scroll its own text.
            Rectangle inParent = SwingUtilities.convertRectangle(widget, wanted, widget.getParent());
            if (widget.getParent() instanceof JViewport
                    && widget instanceof JComponent
                    && !(widget instanceof JTextField)) {
                ((JComponent) widget).scrollRectToVisible(wanted);
            } else {
                ((JComponent) widget.getParent()).scrollRectToVisible(inParent);
            }
            window.validate();
        }
        Rectangle shown = wanted.intersection(visible());
        if (shown.isEmpty()) {
            throw new Blocked("hidden", null);
        }
        Point point = new Point(shown.x + shown.width / 2, shown.y + shown.height / 2);
        Point inWindow = SwingUtilities.convertPoint(widget, point, window);
        Component hit = Dynamic.call(window, "getMouseEventTarget", inWindow.x, inWindow.y, true);
        if (hit != null && !isRelated(hit)) {
            throw new Blocked("covered", hit);
        }
        SwingUtilities.convertPointToScreen(point, widget);
        return new double[] {point.x, point.y};
    }

    @Override
    public boolean isAt(Object source, double x, double y) {
        Point point = new Point((int) x, (int) y);
        if (!(source instanceof Component) || !isRelated((Component) source) || bounds() == null) {
            return false;
        }
        SwingUtilities.convertPointFromScreen(point, widget);
        Rectangle bounds = bounds();
        boolean isRow = widget instanceof JTable && part != null && cell == null;
        return bounds.contains(isRow ? bounds.x : point.x, point.y) && visible().contains(point);
    }

    @Override
    public boolean startsSystemDrag() {
        boolean isBuiltIn = widget instanceof JList
                || widget instanceof JTree
                || widget instanceof JTable
                || widget instanceof JTextComponent;
        return isBuiltIn && Dynamic.<Boolean>call(widget, "getDragEnabled")
                || widget instanceof JLabel && ((JLabel) widget).getTransferHandler() != null
                || Arrays.stream(widget.getMouseListeners()).anyMatch(DragGestureRecognizer.class::isInstance);
    }

    @Override
    public void mouse(Mouse kind, double[] point, String name, int count, Set<String> modifiers) {
        int button = name.equals("left")
                ? MouseEvent.BUTTON1
                : name.equals("middle") ? MouseEvent.BUTTON2 : MouseEvent.BUTTON3;
        int mask = maskOf(modifiers)
                | (kind == Mouse.PRESS || kind == Mouse.DRAG ? InputEvent.getMaskForButton(button) : 0);
        if (kind == Mouse.MOVE) {
            // Passing over a menu's title opens it while another is open, and the press would then close it.
            if (!(widget instanceof JMenu && ((JMenu) widget).isTopLevelMenu())
                    || MenuSelectionManager.defaultManager().getSelectedPath().length == 0) {
                mouse(MouseEvent.MOUSE_ENTERED, point, mask, 0, MouseEvent.NOBUTTON);
                mouse(MouseEvent.MOUSE_MOVED, point, mask, 0, MouseEvent.NOBUTTON);
            } else if (!((JMenu) widget).isSelected()) {
                MenuSelectionManager.defaultManager().clearSelectedPath();
            }
        } else if (kind == Mouse.DRAG) {
            mouse(MouseEvent.MOUSE_DRAGGED, point, mask, 0, MouseEvent.NOBUTTON);
        } else {
            int id = kind == Mouse.PRESS
                    ? MouseEvent.MOUSE_PRESSED
                    : kind == Mouse.RELEASE ? MouseEvent.MOUSE_RELEASED : MouseEvent.MOUSE_CLICKED;
            mouse(id, point, mask, count, button);
        }
    }

    @Override
    public void wheel(double[] point, double x, double y) {
        Component source = heavyweight();
        Point local = localPoint(point, source);
        for (int mask : new int[] {0, InputEvent.SHIFT_DOWN_MASK}) {
            double amount = mask == 0 ? y : x;
            int notches = (int) (Math.signum(amount) * Math.ceil(Math.abs(amount) / PIXELS_PER_NOTCH));
            if (notches != 0) {
                dispatch(new MouseWheelEvent(
                        source,
                        MouseEvent.MOUSE_WHEEL,
                        now(),
                        mask,
                        local.x,
                        local.y,
                        0,
                        false,
                        MouseWheelEvent.WHEEL_UNIT_SCROLL,
                        LINES_PER_NOTCH,
                        notches));
            }
        }
    }

    @Override
    public void focus(boolean isByClick) throws Blocked {
        unblockedWindow();
        Component next = keyboardPart();
        boolean takesClicks = next instanceof JTextComponent
                || next instanceof AbstractButton && !(next instanceof JMenuItem)
                || next instanceof JTable
                || next instanceof JTree
                || next instanceof JComboBox
                || next instanceof JSlider
                || next instanceof JList && SwingUtilities.getAncestorOfClass(JPopupMenu.class, next) == null
                || SwingTexts.ofEditor(next) != null && !(next instanceof AbstractButton || next instanceof JLabel);
        KeyboardFocusManager manager = KeyboardFocusManager.getCurrentKeyboardFocusManager();
        Component owner = manager.getFocusOwner();
        InputVerifier verifier = owner instanceof JComponent ? ((JComponent) owner).getInputVerifier() : null;
        if (next != owner
                && next.isFocusable()
                && windowOf(next).isFocusableWindow()
                && (!isByClick || takesClicks && ((JComponent) next).isRequestFocusEnabled())
                && (verifier == null || verifier.verify((JComponent) owner))) {
            // The focus manager tells the old owner, so that a field that commits on losing the focus does so.
            dispatch(new FocusEvent(next, FocusEvent.FOCUS_GAINED, false, owner));
        }
        // Keys are held back for a window that the desktop has yet to activate, which it may never do.
        Dynamic.call(manager, "clearMarkers");
    }

    @Override
    public void key(Key kind, Chord chord) {
        Component source = keyboardPart();
        int mask = maskOf(chord.modifiers);
        if (kind == Key.TYPE) {
            for (char typed : source.isShowing() ? chord.text.toCharArray() : new char[0]) {
                dispatch(new KeyEvent(source, KeyEvent.KEY_TYPED, now(), mask, KeyEvent.VK_UNDEFINED, typed));
            }
        } else if (source.isShowing()) {
            int code = chord.constant == null
                    ? KeyEvent.getExtendedKeyCodeForChar(chord.character)
                    : (int) Dynamic.constant(KeyEvent.class, "VK_" + chord.constant);
            char typed = chord.text.length() == 1 ? chord.text.charAt(0) : KeyEvent.CHAR_UNDEFINED;
            int id = kind == Key.DOWN ? KeyEvent.KEY_PRESSED : KeyEvent.KEY_RELEASED;
            dispatch(new KeyEvent(source, id, now(), mask, code, typed));
        }
    }

    @Override
    public void closeWindow() {
        dispatch(new WindowEvent(windowOf(widget), WindowEvent.WINDOW_CLOSING));
    }

    @Override
    public void fill(Object value) throws Blocked {
        SwingFields.fill(this, widget, cell, value);
    }

    /** The field inside a spinner or an editable combo box, or else the widget. */
    Component keyboardPart() {
        if (widget instanceof JSpinner && ((JSpinner) widget).getEditor() instanceof JSpinner.DefaultEditor) {
            return ((JSpinner.DefaultEditor) ((JSpinner) widget).getEditor()).getTextField();
        }
        if (widget instanceof JComboBox && ((JComboBox<?>) widget).isEditable()) {
            return ((JComboBox<?>) widget).getEditor().getEditorComponent();
        }
        return widget instanceof RootPaneContainer ? ((RootPaneContainer) widget).getRootPane() : widget;
    }

    private Window unblockedWindow() throws Blocked {
        Window window = windowOf(widget);
        if (window == null || !widget.isShowing()) {
            throw new Blocked("hidden", null);
        }
        if (Swing.blockerOf(window) != null || !window.isEnabled()) {
            throw new Blocked("covered", Swing.blockerOf(window));
        }
        return window;
    }

    private Rectangle bounds() {
        return part == null ? new Rectangle(widget.getSize()) : part.get();
    }

    private Rectangle visible() {
        return widget instanceof JComponent ? ((JComponent) widget).getVisibleRect() : new Rectangle(widget.getSize());
    }

    private boolean isRelated(Component other) {
        return windowOf(other) == windowOf(widget)
                && (SwingUtilities.isDescendingFrom(other, widget) || SwingUtilities.isDescendingFrom(widget, other));
    }

    private Component heavyweight() {
        Component source = widget;
        while (source.isLightweight() && source.getParent() != null) {
            source = source.getParent();
        }
        return source;
    }

    private void mouse(int id, double[] point, int mask, int count, int button) {
        // A press may take the widget out of its window, which still gets the release.
        source = source == null ? heavyweight() : source;
        if (source.isShowing()) {
            Point local = localPoint(point, source);
            boolean isPopupTrigger = id == MouseEvent.MOUSE_PRESSED && button == MouseEvent.BUTTON3;
            dispatch(new MouseEvent(
                    source,
                    id,
                    now(),
                    mask,
                    local.x,
                    local.y,
                    (int) point[0],
                    (int) point[1],
                    count,
                    isPopupTrigger,
                    button));
        }
    }

    private static Point localPoint(double[] point, Component source) {
        Point local = new Point((int) point[0], (int) point[1]);
        SwingUtilities.convertPointFromScreen(local, source);
        return local;
    }

    private static int maskOf(Set<String> modifiers) {
        return (modifiers.contains("Alt") ? InputEvent.ALT_DOWN_MASK : 0)
                | (modifiers.contains("Control") ? InputEvent.CTRL_DOWN_MASK : 0)
                | (modifiers.contains("Meta") ? InputEvent.META_DOWN_MASK : 0)
                | (modifiers.contains("Shift") ? InputEvent.SHIFT_DOWN_MASK : 0);
    }

    private static long now() {
        return System.currentTimeMillis();
    }

    /** The app may have put a queue of its own in place, which then sees the event too. */
    private static void dispatch(AWTEvent event) {
        Dynamic.call(Swing.queue(), "dispatchEvent", event);
    }
}
