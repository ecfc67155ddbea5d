package acme.shop;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import org.apache.fake.Container;

/** One field of each kind. */
class Specimens {
    enum Colour {
        RED { },
        GREEN
    }

    record Point(int x, int y) {}

    static class Lazy extends AbstractList<String> {
        int loads;

        @Override
        public String get(int index) {
            return "row";
        }

        @Override
        public int size() {
            Main.disturbances.add("size");
            return 1;
        }
    }

    static class Counting extends HashMap<String, Integer> {
        @Override
        public Set<Entry<String, Integer>> entrySet() {
            Main.disturbances.add("entrySet");
            return super.entrySet();
        }
    }

    static class Nosy {
        int id = 1;

        public int getId() {
            Main.disturbances.add("getter");
            return id;
        }

        @Override
        public String toString() {
            Main.disturbances.add("toString");
            return "";
        }

        @Override
        public int hashCode() {
            Main.disturbances.add("hashCode");
            return 0;
        }
    }

    byte tiny = -1;
    char letter = 'é';
    float tenth = 0.1f;
    double nan = Double.NaN;
    double whole = 3;
    long least = Long.MIN_VALUE;
    String awkward = "a\"\\\n\0😀\ud800";
    char[] chars = {'h', 'i'};
    int[][] grid = {{1, 2}, {}};
    byte[] blob = new byte[1000];
    Colour colour = Colour.RED;
    Point point = new Point(1, 2);
    BigDecimal price = new BigDecimal("19.99");
    BigDecimal exact = new BigDecimal("0.12345678901234567890123");
    BigInteger huge = BigInteger.TWO.pow(70);
    Instant instant = Instant.parse("2024-05-06T07:08:09Z");
    Object zoned = instant.atZone(ZoneId.of("Europe/Paris"));
    LocalDate day = LocalDate.of(2024, 5, 6);
    Duration duration = Duration.ofSeconds(90);
    Date date = Date.from(instant);
    UUID uuid = new UUID(1, 2);
    Path path = Path.of("/var/shop");
    StringBuilder builder = new StringBuilder("sn☃w");
    StringBuffer buffer = new StringBuffer("buffered");
    Optional<String> present = Optional.of("here");
    OptionalInt absent = OptionalInt.empty();
    AtomicInteger counter = new AtomicInteger(5);
    AtomicBoolean flag = new AtomicBoolean(true);
    AtomicReference<Point> reference = new AtomicReference<>(new Point(3, 4));
    AtomicLongArray longs = new AtomicLongArray(new long[] {8});
    LongAdder adder = new LongAdder();
    List<String> fixed = List.of("a");
    List<String> guarded = Collections.synchronizedList(new ArrayList<>(List.of("g")));
    Vector<String> vector = new Vector<>(List.of("v"));
    Hashtable<String, Integer> table = new Hashtable<>(Map.of("t", 1));
    Properties properties = new Properties();
    Set<Colour> colours = EnumSet.of(Colour.GREEN);
    Deque<Integer> queue = new ArrayDeque<>(List.of(1, 2));
    Set<String> keys = ConcurrentHashMap.newKeySet();
    Map<String, Integer> named = new TreeMap<>(Map.of("font.size", 12, "a\"b", 1, "plain", 2));
    Map<Integer, String> numbered = new ConcurrentHashMap<>(Map.of(7, "seven"));
    Map<Colour, Integer> byColour = new EnumMap<>(Map.of(Colour.RED, 1));
    Map<Point, String> byPoint = new HashMap<>(Map.of(new Point(5, 6), "there"));
    Map<Object, String> clashing = new LinkedHashMap<>();
    Map<String, Integer> empty = new HashMap<>();
    List<String> lazy = Collections.unmodifiableList(new Lazy());
    Map<String, Integer> counting = new Counting();
    Nosy nosy = new Nosy();
    Thread thread = Thread.currentThread();
    Container container = new Container();
    List<Object> mixed = List.of(Thread.currentThread(), (Runnable) () -> { }, 1);

    Specimens() {
        adder.add(3);
        properties.setProperty("mode", "fast");
        keys.add("k");
        clashing.put(1, "number");
        clashing.put("1", "text");
        counting.put("c", 1);
    }

    void holdLocks() {
        synchronized (guarded) {
            synchronized (vector) {
                synchronized (table) {
                    synchronized (buffer) {
                        counter.incrementAndGet();
                        new Semaphore(0).acquireUninterruptibly();
                    }
                }
            }
        }
    }
}
