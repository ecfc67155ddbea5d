package orders;

import java.util.HashMap;
import java.util.Map;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class OrderService {
    private final OrderRepository repository;
    private final Map<String, Integer> prices = new HashMap<>(Map.of("tea", 3));
    private int cancelled;

    OrderService(OrderRepository repository) {
        this.repository = repository;
    }

    /** The change is saved only by the transaction's commit. */
    @Transactional
    public void cancel(long id) {
        repository.findById(id).orElseThrow().state = "CANCELLED";
        cancelled++;
    }

    @Cacheable("prices")
    public Integer price(String item) {
        return prices.get(item);
    }

    @CacheEvict(value = "prices", key = "#item")
    public void setPrice(String item, int price) {
        prices.put(item, price);
    }
}
