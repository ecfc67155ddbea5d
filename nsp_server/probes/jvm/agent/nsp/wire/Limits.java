package nsp.wire;

/** The bounds of a walk. A walk lives on the app's heap, so a small heap lowers them. */
public final class Limits {
    private static final long HEAP = Runtime.getRuntime().maxMemory();
    public static final int MOST_VALUES = (int) Math.min(HEAP / 2048, 10_000_000);
    private static final int MOST_TEXT = (int) Math.min(HEAP / 64, 40_000_000);
    private static final int MOST_DEPTH = 256;

    public final int values;
    public final int depth;
    public final int stringLength;
    public final int text;
    public final long timeNanos;

    public Limits(Object given) {
        values = bounded(given, "values", MOST_VALUES);
        depth = bounded(given, "depth", MOST_DEPTH);
        text = bounded(given, "text", MOST_TEXT);
        stringLength = bounded(given, "string_length", text);
        timeNanos = bounded(given, "time_ms", Integer.MAX_VALUE) * 1_000_000L;
    }

    private static int bounded(Object given, String name, int most) {
        return (int) Math.min(JsonReader.<Number>get(given, name).doubleValue(), most);
    }
}
