package orders;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Purchase {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    public Long id;

    public String customer;
    public String state = "OPEN";

    @ElementCollection
    List<String> lines = new ArrayList<>();

    Purchase() {}

    Purchase(String customer) {
        this.customer = customer;
    }

    public void rename(String name) {
        customer = name;
    }
}
