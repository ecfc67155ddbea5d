package orders;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class OrderController {
    private final OrderRepository repository;
    private final OrderService service;

    OrderController(OrderRepository repository, OrderService service) {
        this.repository = repository;
        this.service = service;
    }

    @GetMapping("/orders")
    public List<Purchase> orders() {
        return repository.findAll();
    }

    @GetMapping("/price/{item}")
    public Integer price(@PathVariable String item) {
        return service.price(item);
    }
}
