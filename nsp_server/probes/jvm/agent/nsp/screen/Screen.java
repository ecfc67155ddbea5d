package nsp.screen;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import nsp.vm.Task;
import nsp.wire.JsonReader;
import nsp.wire.Refusal;

/** One connection's view of the app's windows. It answers `screen` and `deliver`. */
public final class Screen {
    /** How long the toolkit's thread may be busy before a request is refused. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(3);

    private static final int DIALOG_CHECK_MS = 100;

    private final Ids ids = new Ids();
    private final Map<Integer, List<Object>> sent = new ConcurrentHashMap<>();
    /** The toolkit that described each node of the last capture. */
    private final Map<Integer, Toolkit> owners = new ConcurrentHashMap<>();

    public synchronized Map<String, Object> capture(boolean isFull) throws Exception {
        ids.dropDead();
        Tree tree = new Tree(ids);
        Map<Integer, Toolkit> described = new HashMap<>();
        long spent = 0;
        for (Toolkit toolkit : Desktop.toolkits()) {
            if (toolkit.isInNativeDialog()) {
                throw Refusal.busy(Activity.NATIVE_DIALOG);
            }
            spent += toolkit.run(
                    () -> {
                        long began = System.nanoTime();
                        toolkit.describe(tree);
                        return System.nanoTime() - began;
                    },
                    System.nanoTime() + PATIENCE);
            tree.byId.keySet().forEach(id -> described.putIfAbsent(id, toolkit));
        }
        owners.clear();
        owners.putAll(described);
        if (isFull) {
            sent.clear();
        }
        Map<String, Object> capture = tree.since(sent);
        capture.put("walk_ms", isFull ? 0 : spent / 1e6);
        return capture;
    }

    /** Returns when the input's handlers have ended, or one of them has begun to wait for a dialog. */
    public Map<String, Object> deliver(Object input) throws Exception {
        Object aim = JsonReader.get(input, "aim");
        List<Toolkit> toolkits = Desktop.toolkits();
        Toolkit toolkit = owners.get(
                aim == null ? Ids.ROOT : JsonReader.<Long>get(aim, "node").intValue());
        if (toolkit == null || !toolkits.contains(toolkit)) {
            return Map.of("blocked", "changed");
        }
        Delivery delivery = new Delivery(input, () -> describe(toolkit), Map.copyOf(sent));
        Task<Map<String, Object>> task = new Task<>(delivery::run);
        CountDownLatch isFree = new CountDownLatch(1);
        toolkit.post(task);
        // The toolkit gets to this before the task has ended only if a handler runs an event loop of its own.
        toolkit.post(() -> {
            delivery.isInterrupted = true;
            isFree.countDown();
        });
        task.awaitStart(System.nanoTime() + PATIENCE);
        while (!isFree.await(DIALOG_CHECK_MS, TimeUnit.MILLISECONDS) && !delivery.isInterrupted) {
            delivery.isInterrupted |= toolkit.isInNativeDialog();
        }
        return task.result.isDone() ? task.get() : Map.of();
    }

    /** On the toolkit's thread. */
    Tree describe(Toolkit toolkit) {
        Tree tree = new Tree(ids);
        toolkit.describe(tree);
        return tree;
    }
}
