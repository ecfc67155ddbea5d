package acme.shop;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

public class Cache implements CacheMXBean {
    static volatile boolean isJammed;

    private int capacity = 10;
    private final Map<String, Integer> hits = new TreeMap<>(Map.of("home", 3, "cart", 1));

    @Override
    public int getCapacity() {
        while (isJammed) {
            LockSupport.parkNanos(10_000_000);
        }
        return capacity;
    }

    @Override
    public void setCapacity(int capacity) {
        this.capacity = capacity;
    }

    @Override
    public Map<String, Integer> getHits() {
        return hits;
    }

    @Override
    public int getBroken() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int evict(String region) {
        if (!hits.containsKey(region)) {
            throw new IllegalArgumentException("no region " + region);
        }
        return hits.remove(region);
    }
}
