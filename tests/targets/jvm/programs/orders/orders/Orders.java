package orders;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;

/** A Spring Boot app with JPA. Its HTTP side says what the database and the cache hold. */
@SpringBootApplication
@EnableCaching
public class Orders {
    public static void main(String[] arguments) {
        OrderRepository orders = SpringApplication.run(Orders.class, arguments).getBean(OrderRepository.class);
        if (orders.count() == 0) {
            for (String customer : new String[] {"Ada", "Grace", "Alan", "Edsger"}) {
                orders.save(new Purchase(customer));
            }
        }
        System.out.println("ready");
    }
}
