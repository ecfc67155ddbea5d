package nsp.vm;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import nsp.wire.Refusal;

/** Work for another thread. If that thread does not begin it in time, it never will. */
public final class Task<T> implements Runnable {
    public final CompletableFuture<T> result = new CompletableFuture<>();

    private final Callable<T> work;
    private final AtomicBoolean isTaken = new AtomicBoolean();
    private final CountDownLatch started = new CountDownLatch(1);

    public Task(Callable<T> work) {
        this.work = work;
    }

    @Override
    public void run() {
        if (!isTaken.getAndSet(true)) {
            started.countDown();
            try {
                result.complete(work.call());
            } catch (Exception | Error e) {
                result.completeExceptionally(e);
            }
        }
    }

    public void awaitStart(long startBy) throws InterruptedException {
        if (!started.await(startBy - System.nanoTime(), TimeUnit.NANOSECONDS) && !isTaken.getAndSet(true)) {
            throw Refusal.busy("Nothing was run, because the app's event thread is busy. Try again.");
        }
    }

    /** Throws what the work threw. */
    public T get() throws Exception {
        try {
            return result.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception ? (Exception) e.getCause() : e;
        }
    }
}
