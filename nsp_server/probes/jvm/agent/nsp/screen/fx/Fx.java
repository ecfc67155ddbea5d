package nsp.screen.fx;

import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import nsp.act.Types;
import nsp.screen.Chord;
import nsp.screen.Element;
import nsp.screen.Recorder;
import nsp.screen.Toolkit;
import nsp.screen.Tree;
import nsp.vm.Dynamic;
import nsp.vm.Layout;
import nsp.vm.Vm;

/** JavaFX's windows and its application thread. It is the app's own copy of JavaFX, so all calls go by name. */
public final class Fx implements Toolkit {
    private final Class<?> windowClass;

    private Fx(Class<?> windowClass) {
        this.windowClass = windowClass;
    }

    public static Toolkit start(Class<?> windowClass) {
        return new Fx(windowClass);
    }

    /** `name` is without `javafx.`. */
    static boolean is(Object object, String name) {
        return object != null && Dynamic.extendsNamed(object.getClass(), "javafx." + name);
    }

    /** One of JavaFX's classes, by way of any of its objects. */
    static Class<?> type(Object any, String name) {
        return Types.named(name, any.getClass().getClassLoader());
    }

    static boolean isModal(Object window) {
        return is(window, "stage.Stage")
                && !Dynamic.call(window, "getModality").toString().equals("NONE");
    }

    static Object ownerOf(Object window) {
        return is(window, "stage.Stage")
                ? Dynamic.call(window, "getOwner")
                : is(window, "stage.PopupWindow") ? Dynamic.call(window, "getOwnerWindow") : null;
    }

    /** The dialog that keeps input from a window, or null. */
    static Object blockerOf(Object window) {
        List<Object> windows = Dynamic.call(type(window, "javafx.stage.Window"), "getWindows");
        for (Object dialog : windows.subList(windows.indexOf(window) + 1, windows.size())) {
            boolean blocks = isModal(dialog)
                    && Dynamic.call(dialog, "getModality").toString().startsWith("APPLICATION");
            for (Object owner = ownerOf(dialog); isModal(dialog) && owner != null; owner = ownerOf(owner)) {
                blocks |= owner == window;
            }
            if (blocks) {
                return dialog;
            }
        }
        return null;
    }

    /** Those that are showing, in the order in which they were shown. */
    @Override
    public List<Object> windows() {
        List<Object> windows = itemsOf(Layout.of(windowClass).find("windows").read(null));
        windows.removeIf(Objects::isNull);
        return windows;
    }

    @Override
    public List<Object> dialogs() {
        List<Object> dialogs = windows();
        dialogs.removeIf(window -> !isModal(window));
        return dialogs;
    }

    @Override
    public String title() {
        String title = "";
        for (Object window : windows()) {
            if (is(window, "stage.Stage") && (title.isEmpty() || isModal(window))) {
                title = Element.firstOf(Dynamic.<String>call(window, "getTitle"), title);
            }
        }
        return title;
    }

    @Override
    public void addPasswords(List<String> passwords) {
        Class<?> field = Types.named("javafx.scene.control.PasswordField", windowClass.getClassLoader());
        Deque<Object> rest = new ArrayDeque<>();
        for (Object window : field != null && Vm.isInitialised(field) ? windows() : List.of()) {
            Object scene = Dynamic.call(window, "getScene");
            rest.addAll(scene == null ? List.of() : List.of(Dynamic.<Object>call(scene, "getRoot")));
        }
        while (!rest.isEmpty()) {
            Object node = rest.poll();
            if (field.isInstance(node)) {
                passwords.add(Layout.follow(node, "content", "characters").toString());
            } else if (is(node, "scene.Parent")) {
                Object children =
                        Layout.of(named("javafx.scene.Parent")).find("children").read(node);
                itemsOf(children).stream().filter(Objects::nonNull).forEach(rest::add);
            }
        }
    }

    @Override
    public boolean isOwnThread() {
        return Dynamic.call(named("javafx.application.Platform"), "isFxApplicationThread");
    }

    @Override
    public boolean isInNativeDialog() {
        Thread thread = (Thread) Layout.of(named("com.sun.javafx.tk.Toolkit"))
                .find("fxUserThread")
                .read(null);
        return thread != null
                && Arrays.stream(thread.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().endsWith("CommonDialogs"));
    }

    @Override
    public void post(Runnable work) {
        Dynamic.call(named("javafx.application.Platform"), "runLater", work);
    }

    @Override
    public void describe(Tree tree) {
        new FxTree(tree).addWindows(windows());
    }

    /** The count includes the runnable that asks, and those inside which a dialog is waiting. */
    @Override
    public boolean hasQueuedEvents() {
        Class<?> platform = named("com.sun.javafx.application.PlatformImpl");
        long running = Arrays.stream(new Throwable().getStackTrace())
                .filter(frame -> frame.getClassName().endsWith("InvokeLaterDispatcher$Future"))
                .count();
        return ((AtomicInteger) Layout.of(platform).find("pendingRunnables").read(null)).get() > Math.max(running, 1);
    }

    @Override
    public Set<Object> shortTimers() {
        return Set.of();
    }

    @Override
    public Runnable listen(Recorder recorder) {
        Object any = Dynamic.constant(named("javafx.scene.input.InputEvent"), "ANY");
        Object filter = handler("javafx.event.EventHandler", event -> overhear(event, recorder));
        List<Object> filtered = new ArrayList<>();
        Consumer<Object> follow = change -> windows().stream()
                .filter(window -> !filtered.contains(window) && filtered.add(window))
                .forEach(window -> Dynamic.call(window, "addEventFilter", any, filter));
        Object listener = handler("javafx.collections.ListChangeListener", follow);
        Object windows = Dynamic.call(windowClass, "getWindows");
        follow.accept(null);
        Dynamic.call(windows, "addListener", listener);
        return () -> {
            Dynamic.call(windows, "removeListener", listener);
            filtered.forEach(window -> Dynamic.call(window, "removeEventFilter", any, filter));
        };
    }

    private void overhear(Object event, Recorder recorder) {
        String kind = Dynamic.call(event, "getEventType").toString();
        if (!kind.matches("MOUSE_PRESSED|KEY_PRESSED|KEY_TYPED")) {
            return;
        }
        Set<String> held = Chord.held(
                Dynamic.<Boolean>call(event, "isAltDown"),
                Dynamic.<Boolean>call(event, "isControlDown"),
                Dynamic.<Boolean>call(event, "isMetaDown"),
                Dynamic.<Boolean>call(event, "isShiftDown"));
        if (kind.equals("MOUSE_PRESSED")) {
            String button = Dynamic.call(event, "getButton").toString();
            double[] point = {Dynamic.<Double>call(event, "getScreenX"), Dynamic.<Double>call(event, "getScreenY")};
            String name = button.equals("SECONDARY") ? "right" : button.equals("MIDDLE") ? "middle" : "left";
            recorder.pressed(
                    this, Dynamic.call(event, "getTarget"), point, name, Dynamic.call(event, "getClickCount"), held);
            return;
        }
        String keys = Chord.spell(Dynamic.call(event, "getCode").toString().replace("DIGIT", ""), held);
        if (keys != null || kind.equals("KEY_TYPED")) {
            recorder.keyPressed(this, keys);
        }
    }

    private Object handler(String type, Consumer<Object> body) {
        return Proxy.newProxyInstance(
                windowClass.getClassLoader(), new Class<?>[] {named(type)}, (proxy, method, given) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.getName().equals("equals") ? proxy == given[0] : method.invoke(body, given);
                    }
                    body.accept(given[0]);
                    return null;
                });
    }

    private Class<?> named(String name) {
        return Types.named(name, windowClass.getClassLoader());
    }

    /** A copy of an observable list, which is safe on any thread. */
    private static List<Object> itemsOf(Object list) {
        Object inner = list;
        while (!(inner instanceof ArrayList)) {
            Layout layout = Layout.of(inner.getClass());
            inner = (layout.find("backingList") != null ? layout.find("backingList") : layout.find("list")).read(inner);
        }
        return new ArrayList<>((List<?>) inner);
    }
}
