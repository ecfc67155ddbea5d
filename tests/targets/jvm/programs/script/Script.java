import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import script.shaded.org.eclipse.jetty.Tables;

/** A first program: no package, no `public`, and its model in variables. */
public class Script {
    static String[] slots = new String[60_000];

    static class Codes {
        static final int A = 1, B = 2, C = 3, D = 4, E = 5, F = 6, G = 7, H = 8, I = 9, J = 10, K = 11, L = 12, M = 13;
        static int last;
    }

    static class Counter {
        int total;

        void add(int amount) {
            total += amount;
        }

        private void wipe() {
            total = 0;
        }

        static class Holder {
            static final Counter INSTANCE = new Counter();
        }
    }

    static void startWorker(long pause) {
        AtomicInteger rounds = new AtomicInteger(7);
        Thread worker = new Thread(() -> {
            while (pause > 0 && rounds.get() > 0) {
                LockSupport.parkNanos(pause);
            }
        });
        worker.setDaemon(true);
        worker.start();
    }

    public static void main(String[] arguments) {
        List<String> lines = new ArrayList<>();
        Map<String, Integer> stock = new HashMap<>(Map.of("nails", 3));
        Map<String, String> passwords = new HashMap<>(Map.of("ann", "planted"));
        List<Counter> spares = new ArrayList<>(List.of(new Counter(), new Counter()));
        startWorker(Long.MAX_VALUE);
        slots[1] = "taken";
        Counter.Holder.INSTANCE.add(++Codes.last + Tables.size);
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
            lines.add(input.nextLine());
            System.out.println(stock.size() + passwords.size() + spares.size());
        }
        System.out.println(arguments.length);
    }
}
