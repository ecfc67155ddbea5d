package crowd;

/** Holds as many small objects as its argument says. Each line of input gets the longest stall since the last, in ms. */
public class Crowd {
    static class Person {
        int id;
    }

    static class Census {
        Person[] people;
        volatile long longestStall;

        public int count() {
            return people.length;
        }

        void watchClock() {
            for (long last = System.nanoTime(); ; ) {
                java.util.concurrent.locks.LockSupport.parkNanos(500_000);
                long now = System.nanoTime();
                longestStall = Math.max(longestStall, now - last);
                last = now;
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Census census = new Census();
        census.people = new Person[Integer.parseInt(arguments[0])];
        java.util.Arrays.setAll(census.people, i -> new Person());
        System.gc();
        Thread clock = new Thread(census::watchClock);
        clock.setDaemon(true);
        clock.start();
        System.out.println("ready");
        while (System.in.read() >= 0) {
            System.out.println(census.longestStall / 1e6);
            census.longestStall = 0;
        }
    }
}
