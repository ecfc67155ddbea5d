package nsp.jmx;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import nsp.act.Overload;
import nsp.read.Contents;
import nsp.read.Cut;
import nsp.vm.Threads;
import nsp.wire.Keys;
import nsp.wire.Limits;

/** The MBeans, under the root `mbeans`. The app's getters run on another thread, so none can hang a capture. */
public final class MBeans {
    public static final String ROOT = "mbeans";

    public static final boolean HAS_JMX =
            ModuleLayer.boot().findModule("java.management").isPresent();
    private static final long MILLISECOND = 1_000_000;
    private static final long LONGEST_COUNTED = 5000 * MILLISECOND;
    /** An MBean that takes this long is left alone for twenty times as long. */
    private static final long SLOW = 400 * MILLISECOND;

    private final Threads threads;
    private final Limits limits;
    private final Map<String, Map<String, List<Overload>>> operations = new ConcurrentSkipListMap<>();
    /** Until when an MBean is left alone. One that is being read has the largest value. */
    private final Map<String, Long> resting = new ConcurrentHashMap<>();

    private final long origin = System.nanoTime();
    private volatile Map<String, MBean> registered = Map.of();

    public MBeans(Threads threads, Limits limits) {
        this.threads = threads;
        this.limits = limits;
    }

    /** The end of a path, with each MBean in it read. */
    public static Object read(Object value) throws Exception {
        if (value instanceof MBeans) {
            return read(Contents.of(Contents.Kind.MAP, ((MBeans) value).all()));
        }
        if (value instanceof Contents) {
            Contents contents = (Contents) value;
            for (int i = 0; i < contents.count; i++) {
                contents.values[i] = read(contents.values[i]);
            }
        }
        return value instanceof MBean ? ((MBean) value).attributes() : value;
    }

    public Object find(String name) throws Exception {
        return HAS_JMX
                ? ServerMBean.select(name, name.startsWith("java.lang:") ? PlatformMBean.ALL : refresh())
                : Contents.MISSING;
    }

    /** By the MBean's key, as of the last sweep. */
    public Map<String, Map<String, List<Overload>>> operations() {
        return operations;
    }

    public Object within(Limits wider, Callable<Object> reading) {
        try {
            return threads.start(reading).get(wider.timeNanos, TimeUnit.NANOSECONDS);
        } catch (TimeoutException | InterruptedException e) {
            return Cut.Gap.TIME;
        } catch (ExecutionException e) {
            return Cut.Gap.UNREADABLE;
        }
    }

    public Sweep sweep() {
        return new Sweep();
    }

    private Map<String, MBean> all() {
        Map<String, MBean> all = new TreeMap<>();
        if (HAS_JMX) {
            all.putAll(refresh());
            all.putAll(PlatformMBean.ALL);
        }
        return all;
    }

    private Map<String, MBean> refresh() {
        Map<String, MBean> before = registered;
        Map<String, MBean> now = ServerMBean.all(before);
        for (String name : before.keySet()) {
            if (!now.containsKey(name)) {
                operations.remove(Keys.child(ROOT, name));
                resting.remove(name);
            }
        }
        registered = now;
        return now;
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    /** One reading of every MBean, which goes on beside the rest of a capture. */
    public final class Sweep {
        private final Map<String, Object> read = new ConcurrentSkipListMap<>();
        private final Map<String, MBean> beans = HAS_JMX ? refresh() : Map.of();
        private final Future<Object> reading;
        private volatile boolean isOver;

        private Sweep() {
            if (HAS_JMX && operations.isEmpty()) {
                PlatformMBean.ALL.forEach(
                        (name, bean) -> operations.put(Keys.child(ROOT, name), ((PlatformMBean) bean).operations()));
            }
            reading = beans.isEmpty() ? null : threads.start(this::readAll);
        }

        /** Null if the runtime has no MBeans at all. */
        public Object await() {
            try {
                if (reading != null) {
                    reading.get(limits.timeNanos / 2, TimeUnit.NANOSECONDS);
                }
            } catch (TimeoutException | InterruptedException | ExecutionException e) {
                // What was not read is reported as cut.
            }
            isOver = true;
            Map<String, Object> all = new TreeMap<>();
            beans.keySet().forEach(name -> all.put(name, read.getOrDefault(name, Cut.Gap.TIME)));
            if (HAS_JMX) {
                // The JVM's gauges never hold still, so in the state they would pass for the effect of any action.
                PlatformMBean.ALL.keySet().forEach(name -> all.put(name, Cut.Gap.MACHINERY));
            }
            return beans.isEmpty() && HAS_JMX
                    ? Cut.Gap.MACHINERY
                    : all.isEmpty() ? null : Contents.of(Contents.Kind.MAP, all);
        }

        private Object readAll() {
            beans.forEach((name, bean) -> {
                long began = now();
                if (!isOver && resting.getOrDefault(name, 0L) <= began) {
                    resting.put(name, Long.MAX_VALUE);
                    read.put(name, readOne(name, bean));
                    long took = now() - began;
                    resting.put(name, took < SLOW ? 0 : now() + 20 * Math.min(took, LONGEST_COUNTED));
                }
            });
            return null;
        }

        private Object readOne(String name, MBean bean) {
            try {
                operations.put(Keys.child(ROOT, name), bean.operations());
                return bean.attributes();
            } catch (Exception | LinkageError e) {
                return Cut.Gap.UNREADABLE;
            }
        }
    }
}
