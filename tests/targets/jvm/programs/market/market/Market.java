package market;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.fake.Headers;

/** Drops and replaces its objects on request, and has methods that only look harmless. */
public class Market {
    static final Set<String> tags = new HashSet<>(Set.of("new"));
    static final Map<Integer, Cart> byNumber = new HashMap<>();
    static final List<Cart> rows = Collections.synchronizedList(new ArrayList<>(List.of(new Cart(1), new Cart(2))));
    static Cart selected = rows.get(1);
    static final Request request = new Request();
    static volatile List<Cart> queue = List.of(new Cart(1), new Cart(2));
    static volatile boolean isTurning;
    static String essay = "a".repeat(70_000);

    static class Request {
        final Headers headers = new Headers();
    }

    public static class Cart {
        final int id;
        int total;

        Cart(int id) {
            this.id = id;
        }

        public int add(int amount) {
            return total += amount;
        }

        public int spin(long turns) {
            int sum = 0;
            for (long i = 0; i < turns; i++) {
                sum += id;
            }
            return sum;
        }

        public synchronized int locked() {
            return total;
        }

        public int sign(int number) {
            return number < 0 ? -total : total;
        }
    }

    static class Session {
        int visits;
    }

    public static String send(String to, String cc, String bcc) {
        return to + "," + cc + "," + bcc;
    }

    public static Cart open(int id) {
        return new Cart(id);
    }

    public static int totalOf(Cart cart) {
        return cart.total;
    }

    public static int idOf(Cart cart) {
        return cart.id;
    }

    static void turn() {
        while (isTurning) {
            queue = List.of(queue.get(1), queue.get(0));
            LockSupport.parkNanos(100_000);
        }
    }

    public static StringBuilder tooLongToCopy() {
        StringBuilder text = new StringBuilder();
        text.setLength((int) (Runtime.getRuntime().maxMemory() / 32) + 1);
        return text;
    }

    public static Object large() {
        List<Integer> shared = new ArrayList<>(Collections.nCopies(300, 1));
        return List.of("x".repeat(100_000), Collections.nCopies(150_000, 0), shared, shared);
    }

    public static void main(String[] arguments) {
        Cart cart = new Cart(10);
        List<Object> dropped = new ArrayList<>(List.of(new Object()));
        Headers.CURRENT = new Session();
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
            switch (input.nextLine()) {
                case "replace" -> cart = new Cart(cart.id + 1);
                case "logout" -> Headers.CURRENT = null;
                case "login" -> Headers.CURRENT = new Session();
                case "swap" -> Collections.reverse(rows);
                case "turn" -> {
                    isTurning = true;
                    new Thread(Market::turn).start();
                }
                case "rest" -> isTurning = false;
                case "edit" -> essay = essay.substring(1) + "b";
                default -> dropped.size();
            }
            System.out.println(cart.id + " " + cart.total);
        }
    }
}
