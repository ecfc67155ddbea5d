package nsp.screen;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import nsp.act.Errors;
import nsp.vm.Task;
import nsp.vm.Threads;
import nsp.wire.Refusal;

/** What one action sets off in the app's windows: uncaught exceptions, a modal dialog, and work that goes on. */
public final class Activity {
    static final String NATIVE_DIALOG =
            "The desktop's own file dialog is open. NSP cannot operate it; close it by hand.";

    private static final long BUSY_AFTER = TimeUnit.MILLISECONDS.toNanos(200);
    /** Threads, timers and events that still go on by then are taken to be for something else. */
    private static final long BACKGROUND_WAIT = TimeUnit.SECONDS.toNanos(2);

    private static final int ROUNDS = 4;
    private static final int MOST_ERRORS = 20;

    private final Screen screen;
    private final List<Toolkit> toolkits = Desktop.toolkits();
    private final List<Object> errors = new CopyOnWriteArrayList<>();
    private final List<Object> dialogsBefore = new ArrayList<>();
    private final Set<Thread> workingBefore = working();
    private final List<Runnable> undo = new CopyOnWriteArrayList<>();
    /** A timer that was running anyway may be one that always starts again. */
    private final Set<Object> timersBefore = ConcurrentHashMap.newKeySet();

    private long firstLookAt;

    public Activity(Screen screen) {
        this.screen = screen;
        for (Toolkit toolkit : toolkits) {
            dialogsBefore.addAll(toolkit.dialogs());
            toolkit.post(() -> {
                timersBefore.addAll(toolkit.shortTimers());
                overhearErrors();
            });
        }
    }

    public Map<String, Object> look() throws Exception {
        firstLookAt = firstLookAt == 0 ? System.nanoTime() : firstLookAt;
        Map<String, Object> report = new HashMap<>();
        // Threads first: one that ends after this has queued its last update before the queues are looked at.
        boolean hasWaited = System.nanoTime() - firstLookAt > BACKGROUND_WAIT;
        boolean isSettled = hasWaited || !hasBackgroundWork();
        try {
            for (Toolkit toolkit : toolkits) {
                boolean isBusy = !toolkit.windows().isEmpty();
                for (int round = 0; isBusy && round < ROUNDS; round++) {
                    isBusy = toolkit.run(() -> !hasWaited && isBusy(toolkit), System.nanoTime() + BUSY_AFTER);
                }
                isSettled &= !isBusy;
                for (Object dialog : toolkit.dialogs()) {
                    if (dialogsBefore.stream().noneMatch(earlier -> earlier == dialog)) {
                        report.put(
                                "dialog", toolkit.run(() -> textOf(toolkit, dialog), System.nanoTime() + BUSY_AFTER));
                    }
                }
            }
        } catch (Refusal e) {
            isSettled = false;
            if (toolkits.stream().anyMatch(Toolkit::isInNativeDialog)) {
                report.put("dialog", NATIVE_DIALOG);
            }
        }
        report.put("errors", errors);
        // And again, as an event that was handled meanwhile may have started one.
        report.put("is_settled", isSettled && (hasWaited || !hasBackgroundWork()));
        return report;
    }

    public void close() {
        toolkits.forEach(toolkit -> toolkit.post(() -> undo.removeIf(step -> {
            step.run();
            return true;
        })));
    }

    private boolean isBusy(Toolkit toolkit) {
        return !timersBefore.containsAll(toolkit.shortTimers()) || toolkit.hasQueuedEvents();
    }

    private String textOf(Toolkit toolkit, Object dialog) {
        Element element = screen.describe(toolkit).of(dialog);
        return element == null ? null : element.allText("\n");
    }

    /** The app's own handler still gets each exception. */
    private void overhearErrors() {
        Thread thread = Thread.currentThread();
        Thread.UncaughtExceptionHandler own = thread.getUncaughtExceptionHandler();
        Thread.UncaughtExceptionHandler ours = (failed, error) -> {
            if (errors.size() < MOST_ERRORS) {
                errors.add(Map.of("message", Errors.describe(error), "is_from_handler", isInOurTask()));
            }
            own.uncaughtException(failed, error);
        };
        thread.setUncaughtExceptionHandler(ours);
        undo.add(() -> {
            if (thread.getUncaughtExceptionHandler() == ours) {
                thread.setUncaughtExceptionHandler(own instanceof ThreadGroup ? null : own);
            }
        });
    }

    /** Whether the event being handled is one of ours, and not one of a dialog's loop that runs inside it. */
    private static boolean isInOurTask() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().equals(Task.class.getName())) {
                return true;
            }
            if (frame.getMethodName().matches("pumpEvents.*|enterNestedEventLoop")) {
                return false;
            }
        }
        return false;
    }

    private boolean hasBackgroundWork() {
        Set<Thread> woken = working();
        woken.removeAll(workingBefore);
        return woken.stream().anyMatch(Activity::hasWork);
    }

    private static boolean hasWork(Thread thread) {
        // The state first, or a thread that reaches the app's code and sleeps between the two looks would seem idle.
        Thread.State state = thread.getState();
        StackTraceElement[] frames = thread.getStackTrace();
        // On a busy machine, one that has been started may not have reached the app's code yet.
        boolean isOnItsWay = state == Thread.State.RUNNABLE && (frames.length == 0 || !frames[0].isNativeMethod());
        return isOnItsWay || Arrays.stream(frames).anyMatch(Activity::isOutsideJdk);
    }

    private static boolean isOutsideJdk(StackTraceElement frame) {
        return frame.getModuleName() == null || !frame.getModuleName().matches("(java|jdk).*");
    }

    /** The app's threads that are not waiting to be given work. A toolkit's own are judged by its queue. */
    private static Set<Thread> working() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        Thread[] threads = new Thread[group.activeCount() + 16];
        Set<Thread> working = new HashSet<>(Arrays.asList(threads).subList(0, group.enumerate(threads)));
        working.removeAll(Arrays.asList(Threads.ours()));
        working.removeIf(thread -> thread.getState() == Thread.State.WAITING
                || java.util.concurrent.locks.LockSupport.getBlocker(thread) != null
                || thread.getName().startsWith("AWT-")
                || thread.getName().startsWith("JavaFX Application"));
        return working;
    }
}
