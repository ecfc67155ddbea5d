package depot;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** The app that tests/targets/warehouse.py describes. Only stack frames hold its model. */
public class Warehouse {
    static class Item {
        final String sku;
        int quantity;

        Item(String sku, int quantity) {
            this.sku = sku;
            this.quantity = quantity;
        }
    }

    static class Row {
        int id;
        String sender;
        String subject;
        int size;
        boolean unread = true;

        Row(int number) {
            id = number;
            sender = "user" + number + "@example.com";
            subject = "Subject " + number;
            size = number;
        }

        public void resize(int size) {
            this.size = size;
        }
    }

    static class Door {
        Annex room;
    }

    enum Level {
        LOW,
        MIDDLE,
        HIGH
    }

    static class Queue extends HashMap<String, Integer> {
        boolean paused = true;
    }

    static class Kinds {
        BigInteger balance = new BigInteger("20000000000000000000");
        BigInteger price = new BigInteger("100000000000000000000");
        BigDecimal share = new BigDecimal(100).divide(new BigDecimal(3), MathContext.DECIMAL128);
        BigDecimal cap = new BigDecimal(20).divide(new BigDecimal(3), MathContext.DECIMAL128);
        BigDecimal tenth = new BigDecimal("0.1");
        BigDecimal fifth = new BigDecimal("0.2");
        Level level = Level.HIGH;
        Level floor = Level.LOW;
        Duration took = Duration.ofSeconds(100);
        Duration limit = Duration.ofSeconds(90);
        Instant sent = Instant.parse("2030-01-01T00:00:00Z");
        Instant seen = sent.plusMillis(500);
        final Set<String> banned = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        final Queue queue = new Queue();

        Kinds() {
            banned.add("Mallory");
            queue.put("a", 1);
        }
    }

    static class Annex {
        String name = "Annex";
        final Set<String> tags = new HashSet<>(Set.of("new"));
        final Set<String> seen = new HashSet<>();
        final Map<Integer, Double> prices = new HashMap<>(Map.of(7, 2.5));
        final Map<String, Integer> labels = new HashMap<>();
        final List<Row> shelf = new ArrayList<>(List.of(new Row(0), new Row(1)));
        Row picked = shelf.get(1);
        final Door door = new Door();
        final Kinds kinds = new Kinds();

        Annex() {
            door.room = this;
        }

        public boolean hasErrors() {
            return !tags.isEmpty();
        }

        public Row makeRow(int id) {
            return new Row(id);
        }

        public void shelve(Row row) {
            shelf.add(row);
        }

        public String dashes(int count) {
            return "-".repeat(count);
        }
    }

    String name = "Central";
    boolean open = true;
    double ratio = 0.5;
    long big = 9007199254740993L;
    volatile int revision;
    volatile int calls;
    int token_count = 12;
    String password = "hunter2-planted-secret";
    Item featured;
    final List<Item> items = new ArrayList<>(List.of(new Item("A-1", 3), new Item("B-2", 0)));
    final List<String> notes = new ArrayList<>();
    List<Row> rows = new ArrayList<>();
    Annex annex;
    private volatile Thread ticker;

    Warehouse() {
        ticker = new Thread();
    }

    public int restock(String sku, int amount) {
        Item item =
                items.stream().filter(each -> each.sku.equals(sku)).findFirst().orElseThrow();
        item.quantity += amount;
        calls++;
        return item.quantity;
    }

    public String echo(String text) {
        return text;
    }

    public void fail() {
        throw new IllegalStateException("the door is locked: " + password);
    }

    public void hang() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    String obey(String[] words) {
        switch (words[0]) {
            case "bump":
                revision++;
                break;
            case "annex":
                annex = new Annex();
                break;
            case "label":
                String escaped = words[1].substring(1).replaceAll("..", "%$0");
                annex.labels.put(URLDecoder.decode(escaped, StandardCharsets.UTF_8), 1);
                break;
            case "calls":
                return String.valueOf(calls);
            case "feature":
                featured = items.get(0);
                break;
            case "rows":
                List<Row> made = new ArrayList<>();
                for (int i = 0; i < Integer.parseInt(words[1]); i++) {
                    made.add(new Row(i));
                }
                rows = made;
                break;
            case "churn":
                for (int i = 0; i < rows.size(); i += 20) {
                    rows.get(i).size++;
                }
                break;
            case "tick":
                tick(Integer.parseInt(words[1]));
                break;
            default:
                return "unknown";
        }
        return "ok";
    }

    private void tick(int rate) {
        ticker = new Thread(() -> {
            for (long due = System.nanoTime();
                    rate > 0 && ticker == Thread.currentThread();
                    due += 1_000_000_000 / rate) {
                revision++;
                LockSupport.parkNanos(due - System.nanoTime());
            }
        });
        ticker.setDaemon(true);
        ticker.start();
    }

    void serve() throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.println(obey(line.split(" ")));
        }
    }

    public static void main(String[] arguments) throws Exception {
        new Warehouse().serve();
    }
}
