package nsp.screen;

import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import nsp.vm.Task;

/** What the screen needs of Swing or JavaFX. */
public interface Toolkit {
    // These run on any thread, and take no lock that the app may hold.

    List<Object> windows();

    /** The modal dialogs that are showing. */
    List<Object> dialogs();

    String title();

    void addPasswords(List<String> passwords);

    boolean isOwnThread();

    /** Whether its thread is inside one of the desktop's own dialogs, where it takes up no work. */
    default boolean isInNativeDialog() {
        return false;
    }

    void post(Runnable work);

    /** Refuses if the toolkit's thread has not taken the work up by `startBy`. */
    default <T> T run(Callable<T> work, long startBy) throws Exception {
        if (isOwnThread()) {
            return work.call();
        }
        Task<T> task = new Task<>(work);
        post(task);
        task.awaitStart(startBy);
        return task.get();
    }

    // The rest run on the toolkit's thread.

    /** Adds the windows that are showing to the tree's root, a modal dialog after those that it blocks. */
    void describe(Tree tree);

    boolean hasQueuedEvents();

    /** What the one-shot timers that are about to fire will run. */
    Set<Object> shortTimers();

    /** Tells the recorder what a person does, until the result is run. */
    Runnable listen(Recorder recorder);
}
