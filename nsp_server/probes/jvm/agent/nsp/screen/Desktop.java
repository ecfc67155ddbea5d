package nsp.screen;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import nsp.screen.fx.Fx;
import nsp.screen.swing.Swing;
import nsp.vm.Dynamic;
import nsp.vm.Vm;

/** The toolkits that the app has started. None is touched before that. */
public final class Desktop {
    private static final String AWT_WINDOW = "java.awt.Window";
    private static final String FX_WINDOW = "javafx.stage.Window";
    private static final Map<String, Class<?>> WINDOW_CLASSES = new ConcurrentHashMap<>();
    /** JavaFX sorts last, and comes first: an app that has both most often shows JavaFX. */
    private static final Map<String, Toolkit> STARTED = new ConcurrentSkipListMap<>(Comparator.reverseOrder());

    private Desktop() {}

    public static void notice(Class<?> loaded) {
        if (loaded.getName().equals(AWT_WINDOW) || loaded.getName().equals(FX_WINDOW)) {
            WINDOW_CLASSES.put(loaded.getName(), loaded);
        }
    }

    /** Those that have a window. */
    public static List<Toolkit> toolkits() {
        WINDOW_CLASSES.forEach((name, type) -> {
            if (!STARTED.containsKey(name) && Vm.isInitialised(type)) {
                STARTED.put(name, name.equals(FX_WINDOW) ? Fx.start(type) : Swing.start());
            }
        });
        List<Toolkit> toolkits = new ArrayList<>(STARTED.values());
        toolkits.removeIf(toolkit -> toolkit.windows().isEmpty());
        return toolkits;
    }

    public static List<Object> windows() {
        List<Object> windows = new ArrayList<>();
        toolkits().forEach(toolkit -> windows.addAll(toolkit.windows()));
        return windows;
    }

    /** Null if the app has no window, and empty if none has a title. */
    public static String title() {
        List<Toolkit> toolkits = toolkits();
        return toolkits.isEmpty() ? null : toolkits.get(0).title();
    }

    public static List<String> passwords() {
        List<String> passwords = new ArrayList<>();
        toolkits().forEach(toolkit -> toolkit.addPasswords(passwords));
        passwords.removeIf(text -> text == null || text.isEmpty());
        return passwords;
    }

    public static boolean isOnToolkitThread() {
        return toolkits().stream().anyMatch(Toolkit::isOwnThread);
    }

    public static boolean isWidget(Class<?> type) {
        return Dynamic.extendsNamed(type, "java.awt.Component") || Dynamic.extendsNamed(type, "javafx.scene.Node");
    }

    /** The toolkit on whose thread an object must be called, or null. */
    public static Toolkit toolkitOf(Object object) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            String name = type.getName();
            if (name.startsWith("javax.swing.") || name.equals("java.awt.Component")) {
                return STARTED.get(AWT_WINDOW);
            }
            if (name.startsWith("javafx.scene.") || name.equals(FX_WINDOW)) {
                return STARTED.get(FX_WINDOW);
            }
        }
        return null;
    }
}
