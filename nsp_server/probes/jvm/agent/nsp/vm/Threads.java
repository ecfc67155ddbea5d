package nsp.vm;

import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import nsp.wire.Refusal;

/** One connection's threads. They never keep the JVM running, and are never interrupted inside the app's code. */
public final class Threads {
    private static final int MOST = 64;
    private static final int IDLE_SECONDS = 10;
    private static final Set<Thread> RUNNING = ConcurrentHashMap.newKeySet();

    private final ExecutorService pool = new ThreadPoolExecutor(
            0, MOST, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), work -> create("nsp-call", work));

    public static Thread create(String name, Runnable work) {
        Thread thread = new Thread(
                null,
                () -> {
                    RUNNING.add(Thread.currentThread());
                    try {
                        work.run();
                    } finally {
                        RUNNING.remove(Thread.currentThread());
                    }
                },
                name,
                0,
                false);
        thread.setDaemon(true);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        // An app's own handler may well exit.
        thread.setUncaughtExceptionHandler((failed, error) -> {});
        return thread;
    }

    /** What these hold does not count as alive. */
    public static Thread[] ours() {
        return RUNNING.toArray(new Thread[0]);
    }

    public <T> Future<T> start(Callable<T> work) {
        try {
            return pool.submit(work);
        } catch (RejectedExecutionException e) {
            throw Refusal.busy(MOST + " earlier calls have not returned. Try again once the app has finished some.");
        }
    }

    public void close() {
        pool.shutdown();
    }
}
