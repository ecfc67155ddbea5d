package nsp.wire;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import nsp.jmx.MBeans;

/** The bounds of a walk. A walk lives on the app's heap, so a small or full heap lowers them. */
public final class Limits {
    private static final long HEAP = Runtime.getRuntime().maxMemory();
    public static final int MOST_VALUES = (int) Math.min(HEAP / 2048, 10_000_000);
    private static final int MOST_TEXT = (int) Math.min(HEAP / 64, 40_000_000);
    private static final int MOST_DEPTH = 256;
    /** About three times what a value costs while it is walked and sent. */
    private static final int BYTES_PER_VALUE = 1024;

    private static final int FEWEST_VALUES = 1000;

    public final int values;
    public final int depth;
    public final int stringLength;
    public final int text;
    public final long timeNanos;
    /** Whether more values were asked for than the size of the heap allows. */
    public final boolean isSetByHeap;

    public Limits(Object given) {
        this(
                number(given, "values"),
                number(given, "depth"),
                number(given, "string_length"),
                number(given, "text"),
                number(given, "time_ms"));
    }

    private Limits(double values, double depth, double stringLength, double text, double timeMs) {
        this.values = (int) Math.min(values, MOST_VALUES);
        this.depth = (int) Math.min(depth, MOST_DEPTH);
        this.text = (int) Math.min(text, MOST_TEXT);
        this.stringLength = (int) Math.min(stringLength, this.text);
        timeNanos = (long) Math.min(timeMs, Integer.MAX_VALUE) * 1_000_000L;
        isSetByHeap = values > MOST_VALUES;
    }

    /** As `WalkLimits.widened` in nsp_server/model/capture.py. */
    public Limits widened() {
        return new Limits(values * 10.0, depth, text, text, timeNanos / 1e6 * 5);
    }

    /** The limit on values, given that the nodes for `held` of them are there already. */
    public int valuesThatFit(int held) {
        Runtime runtime = Runtime.getRuntime();
        long free = HEAP - runtime.totalMemory() + runtime.freeMemory();
        if (held + free / BYTES_PER_VALUE < values && MBeans.HAS_JMX) {
            free = Math.max(free, OldGeneration.free());
        }
        return (int) Math.min(values, Math.max(held, FEWEST_VALUES) + free / BYTES_PER_VALUE);
    }

    private static double number(Object given, String name) {
        return JsonReader.<Number>get(given, name).doubleValue();
    }

    /** The young generation is mostly garbage, so it does not count as taken. */
    private static final class OldGeneration {
        static long free() {
            long free = 0;
            for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
                if (pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()) {
                    free = Math.max(
                            free, pool.getUsage().getMax() - pool.getUsage().getUsed());
                }
            }
            return free;
        }
    }
}
