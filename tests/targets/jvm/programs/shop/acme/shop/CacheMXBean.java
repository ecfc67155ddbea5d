package acme.shop;

import java.util.Map;

public interface CacheMXBean {
    int getCapacity();

    void setCapacity(int capacity);

    Map<String, Integer> getHits();

    int getBroken();

    int evict(String region);
}
