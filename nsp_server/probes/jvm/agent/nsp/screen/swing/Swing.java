package nsp.screen.swing;

import java.awt.AWTEvent;
import java.awt.Component;
import java.awt.Container;
import java.awt.Dialog;
import java.awt.EventQueue;
import java.awt.Frame;
import java.awt.KeyEventDispatcher;
import java.awt.KeyboardFocusManager;
import java.awt.Window;
import java.awt.event.AWTEventListener;
import java.awt.event.InputEvent;
import java.awt.event.KeyEvent;
import java.awt.event.MouseEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import javax.swing.JPasswordField;
import javax.swing.KeyStroke;
import javax.swing.SwingUtilities;
import javax.swing.text.JTextComponent;
import nsp.act.Types;
import nsp.read.Widgets;
import nsp.screen.Chord;
import nsp.screen.Recorder;
import nsp.screen.Toolkit;
import nsp.screen.Tree;
import nsp.vm.Dynamic;
import nsp.vm.Layout;
import nsp.vm.Vm;

/** Swing's windows and its event thread. */
public final class Swing implements Toolkit {
    /** A one-shot timer that is due this soon is part of what an action does, as the delay before a submenu is. */
    private static final long SHORT_TIMER_MS = 500;

    private Swing() {}

    /** The type is the interface, so that a runtime without java.desktop never has to link this class. */
    public static Toolkit start() {
        return new Swing();
    }

    static EventQueue queue() {
        return java.awt.Toolkit.getDefaultToolkit().getSystemEventQueue();
    }

    /** The dialog that keeps input from a window, or null. */
    static Window blockerOf(Window window) {
        return (Window) field(Window.class, "modalBlocker", window);
    }

    /** Those that have not been disposed of. */
    @Override
    public List<Object> windows() {
        List<Object> open = new ArrayList<>(Arrays.asList(Window.getWindows()));
        open.removeIf(window -> field(Component.class, "peer", window) == null);
        return open;
    }

    @Override
    public List<Object> dialogs() {
        List<Object> dialogs = windows();
        dialogs.removeIf(window -> !isModal(window) || !(boolean) field(Component.class, "visible", window));
        return dialogs;
    }

    /** The active window's, else a modal dialog's, else that of the first frame. */
    @Override
    public String title() {
        Object active = field(KeyboardFocusManager.class, "activeWindow", null);
        String best = "";
        int bestRank = 0;
        for (Object window : windows()) {
            String title = titleOf(window);
            if (title != null && !title.isEmpty() && (boolean) field(Component.class, "visible", window)) {
                int rank = window == active ? 4 : window instanceof Frame ? 2 : isModal(window) ? 3 : 1;
                best = rank > bestRank ? title : best;
                bestRank = Math.max(rank, bestRank);
            }
        }
        return best;
    }

    @Override
    public void addPasswords(List<String> passwords) {
        Deque<Object> rest = new ArrayDeque<>(Vm.isInitialised(JPasswordField.class) ? windows() : List.of());
        while (!rest.isEmpty()) {
            Object widget = rest.poll();
            try {
                if (widget instanceof JPasswordField) {
                    passwords.add(Widgets.textOf(Layout.follow(field(JTextComponent.class, "model", widget), "data")));
                } else if (widget instanceof Container) {
                    rest.addAll(new ArrayList<>((List<?>) field(Container.class, "component", widget)));
                }
            } catch (RuntimeException e) {
                // The app is changing it, and the next capture looks again.
            }
        }
    }

    @Override
    public boolean isOwnThread() {
        return EventQueue.isDispatchThread();
    }

    @Override
    public void post(Runnable work) {
        EventQueue.invokeLater(work);
    }

    @Override
    public void describe(Tree tree) {
        new SwingTree(tree).addWindows();
    }

    @Override
    public boolean hasQueuedEvents() {
        return queue().peekEvent() != null;
    }

    @Override
    public Set<Object> shortTimers() {
        Set<Object> listeners = new HashSet<>();
        Object timers = Dynamic.call(Types.named("javax.swing.TimerQueue", null), "sharedInstance");
        for (Object waiting : (Collection<?>) Layout.follow(timers, "queue")) {
            javax.swing.Timer timer = (javax.swing.Timer) Layout.follow(waiting, "timer");
            if (!timer.isRepeats() && ((Delayed) waiting).getDelay(TimeUnit.MILLISECONDS) < SHORT_TIMER_MS) {
                Arrays.stream(timer.getActionListeners()).forEach(listener -> listeners.add(listener.getClass()));
            }
        }
        // A progress bar starts its timer again for each frame.
        listeners.removeIf(type -> type.toString().endsWith("$Animator"));
        return listeners;
    }

    @Override
    public Runnable listen(Recorder recorder) {
        AWTEventListener listener = event -> {
            InputEvent input = (InputEvent) event;
            Set<String> held =
                    Chord.held(input.isAltDown(), input.isControlDown(), input.isMetaDown(), input.isShiftDown());
            if (event.getID() == MouseEvent.MOUSE_PRESSED) {
                MouseEvent press = (MouseEvent) event;
                String button = SwingUtilities.isRightMouseButton(press)
                        ? "right"
                        : SwingUtilities.isMiddleMouseButton(press) ? "middle" : "left";
                double[] point = {press.getXOnScreen(), press.getYOnScreen()};
                recorder.pressed(this, press.getSource(), point, button, press.getClickCount(), held);
            } else if (event.getID() == KeyEvent.KEY_TYPED) {
                recorder.keyPressed(this, null);
            }
        };
        // The focus manager takes Tab and shortcuts before listeners hear of them.
        KeyEventDispatcher keys = key -> {
            if (key.getID() == KeyEvent.KEY_PRESSED) {
                Set<String> held =
                        Chord.held(key.isAltDown(), key.isControlDown(), key.isMetaDown(), key.isShiftDown());
                String stroke = KeyStroke.getKeyStroke(key.getKeyCode(), 0).toString();
                String name = Chord.spell(stroke.substring(stroke.lastIndexOf(' ') + 1), held);
                if (name != null) {
                    recorder.keyPressed(this, name);
                }
            }
            return false;
        };
        java.awt.Toolkit awt = java.awt.Toolkit.getDefaultToolkit();
        KeyboardFocusManager focus = KeyboardFocusManager.getCurrentKeyboardFocusManager();
        awt.addAWTEventListener(listener, AWTEvent.MOUSE_EVENT_MASK | AWTEvent.KEY_EVENT_MASK);
        focus.addKeyEventDispatcher(keys);
        return () -> {
            awt.removeAWTEventListener(listener);
            focus.removeKeyEventDispatcher(keys);
        };
    }

    static String titleOf(Object window) {
        Class<?> titled = window instanceof Frame ? Frame.class : window instanceof Dialog ? Dialog.class : null;
        return titled == null ? null : (String) field(titled, "title", window);
    }

    static boolean isModal(Object window) {
        return window instanceof Dialog && (boolean) field(Dialog.class, "modal", window);
    }

    private static Object field(Class<?> owner, String name, Object holder) {
        return Vm.isInitialised(owner) ? Layout.of(owner).find(name).read(holder) : null;
    }
}
