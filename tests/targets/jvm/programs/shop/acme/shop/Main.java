package acme.shop;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.management.ObjectName;
import org.apache.fake.Container;

/** An app with one of everything. It prints `ready`, then answers each line of input with one line. */
public class Main {
    static final Specimens specimens = new Specimens();
    static final Till till = new Till();
    static final Graph graph = new Graph();
    static final List<Integer> busyList = new ArrayList<>();
    static final Map<Integer, String> busyMap = new HashMap<>();
    static final Map<Integer, String> busyTree = new TreeMap<>();
    static final List<Integer> busyLinks = new LinkedList<>();
    static WeakReference<Ghost> haunting;
    static volatile boolean isChurning;
    /** What the app's own code was made to do. Reading must leave it empty. */
    static final List<String> disturbances = new ArrayList<>();

    static class Dormant {
        static int value = 7;

        static {
            disturbances.add("initialiser");
        }

        public static int wake() {
            return value;
        }
    }

    static class Ghost {
        int boo = 1;
    }

    static class Visitor {
        String name;

        Visitor(String name) {
            this.name = name;
        }
    }

    static class Coupon {
        int percent = 10;
    }

    static class Job implements Runnable {
        int runs;

        @Override
        public void run() {
            runs++;
        }
    }

    static class Billing {
        int invoices = 4;

        public int bill() {
            return ++invoices;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Class.forName("acme.shop.Main$Dormant", false, Main.class.getClassLoader()).getDeclaredMethods();
        Container.BEANS.put("billing", new Billing());
        Executors.newSingleThreadScheduledExecutor(Main::daemon).scheduleAtFixedRate(new Job(), 1, 1, TimeUnit.HOURS);
        ManagementFactory.getPlatformMBeanServer().registerMBean(new Cache(), new ObjectName("acme:type=Cache"));
        haunt();
        Visitor visitor = new Visitor("Ada");
        Map<String, Coupon> coupons = new TreeMap<>(Map.of("spring", new Coupon()));
        List<ClassLoader> loaders = new ArrayList<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            if (words[0].equals("visitor")) {
                visitor = words.length > 1 ? new Visitor(words[1]) : visitor;
                System.out.println(visitor.name);
            } else if (words[0].equals("coupon")) {
                System.out.println(coupons.put(words[1], new Coupon()));
            } else {
                System.out.println(obey(words, loaders));
            }
        }
    }

    private static void haunt() {
        new Ghost();
        haunting = new WeakReference<>(new Ghost());
    }

    private static Object obey(String[] words, List<ClassLoader> loaders) throws Exception {
        switch (words[0]) {
            case "disturbances" -> {
                return disturbances;
            }
            case "haunt" -> haunt();
            case "wake" -> Dormant.wake();
            case "graph" -> graph.change(words[1]);
            case "churn" -> {
                isChurning = words[1].equals("on");
                daemon(Main::churn).start();
            }
            case "lock" -> daemon(specimens::holdLocks).start();
            case "jam" -> Cache.isJammed = words[1].equals("on");
            case "load" -> {
                loaders.add(new URLClassLoader(new URL[] {Path.of(words[1]).toUri().toURL()}, null));
                loaders.get(loaders.size() - 1).loadClass("plugin.Counter").getField("hits").set(null, Integer.valueOf(words[2]));
            }
            case "unload" -> loaders.clear();
            case "collect" -> System.gc();
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "ok";
    }

    private static void churn() {
        for (int i = 0; isChurning; i++) {
            busyList.add(i);
            busyLinks.add(i);
            busyMap.put(i, "v");
            busyTree.put(i, "v");
            if (busyList.size() > 200) {
                busyMap.remove(busyLinks.remove(0));
                busyTree.remove(busyList.remove(0));
            }
        }
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        return thread;
    }
}
