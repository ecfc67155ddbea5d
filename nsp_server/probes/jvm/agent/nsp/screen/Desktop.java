package nsp.screen;

import java.awt.Dialog;
import java.awt.EventQueue;
import java.awt.Frame;
import java.awt.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import nsp.vm.Layout;
import nsp.vm.Vm;
import nsp.wire.Refusal;

/** The app's windows and its event thread. AWT is touched only if the app has already started it. */
public final class Desktop {
    private static volatile Class<?> windowClass;

    private Desktop() {}

    public static void notice(Class<?> loaded) {
        if (loaded.getName().equals("java.awt.Window")) {
            windowClass = loaded;
        }
    }

    /** Those that have not been disposed of. */
    public static List<Object> windows() {
        return windowClass != null && Vm.isInitialised(windowClass) ? Awt.windows() : List.of();
    }

    public static String title(List<Object> windows) {
        return windows.isEmpty() ? null : Awt.title(windows);
    }

    public static boolean isSwing(Object object) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().startsWith("javax.swing.") || type.getName().equals("java.awt.Component")) {
                return true;
            }
        }
        return false;
    }

    /** Refuses if the event thread has not taken the work up by `startBy`, and then it never will. */
    public static <T> T onEventThread(Callable<T> work, long startBy) throws Exception {
        return Awt.run(work, startBy);
    }

    /** Apart, so that a runtime without java.desktop never has to link it. */
    private static final class Awt {
        static List<Object> windows() {
            List<Object> open = new ArrayList<>();
            for (Window window : Window.getWindows()) {
                if (field(java.awt.Component.class, "peer", window) != null) {
                    open.add(window);
                }
            }
            return open;
        }

        /** The active window's, else a modal dialog's, else that of the first frame. */
        static String title(List<Object> windows) {
            Object active = field(java.awt.KeyboardFocusManager.class, "activeWindow", null);
            String best = null;
            int bestRank = 0;
            for (Object window : windows) {
                Class<?> titled =
                        window instanceof Frame ? Frame.class : window instanceof Dialog ? Dialog.class : null;
                String title = titled == null ? null : (String) field(titled, "title", window);
                if (title != null && !title.isEmpty() && (boolean) field(java.awt.Component.class, "visible", window)) {
                    int rank = window == active
                            ? 4
                            : titled == Frame.class ? 2 : (boolean) field(titled, "modal", window) ? 3 : 1;
                    best = rank > bestRank ? title : best;
                    bestRank = Math.max(rank, bestRank);
                }
            }
            return best;
        }

        static <T> T run(Callable<T> work, long startBy) throws Exception {
            if (EventQueue.isDispatchThread()) {
                return work.call();
            }
            FutureTask<T> task = new FutureTask<>(work);
            AtomicBoolean isTaken = new AtomicBoolean();
            CountDownLatch started = new CountDownLatch(1);
            EventQueue.invokeLater(() -> {
                if (!isTaken.getAndSet(true)) {
                    started.countDown();
                    task.run();
                }
            });
            if (!started.await(startBy - System.nanoTime(), TimeUnit.NANOSECONDS) && !isTaken.getAndSet(true)) {
                throw Refusal.busy("Nothing was run, because the app's event thread is busy. Try again.");
            }
            try {
                return task.get();
            } catch (ExecutionException e) {
                throw e.getCause() instanceof Exception ? (Exception) e.getCause() : e;
            }
        }

        private static Object field(Class<?> owner, String name, Object holder) {
            return Vm.isInitialised(owner) ? Layout.of(owner).find(name).read(holder) : null;
        }
    }
}
