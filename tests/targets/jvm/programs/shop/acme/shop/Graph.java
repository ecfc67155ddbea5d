package acme.shop;

import java.util.ArrayList;
import java.util.List;

/** Objects that point at each other. */
class Graph {
    static class Part {
        Graph owner;
        Part next;
        List<Integer> numbers = new ArrayList<>();

        Part(Graph owner, int size) {
            this.owner = owner;
            for (int i = 0; i < size; i++) {
                numbers.add(i);
            }
        }
    }

    Object first;
    List<Part> parts = new ArrayList<>(List.of(new Part(this, 1), new Part(this, 300)));
    Part chain;

    void change(String how) {
        switch (how) {
            case "small" -> first = parts.get(0);
            case "large" -> first = parts.get(1);
            case "text" -> first = "text";
            case "shift" -> parts.remove(0);
            case "orphan" -> parts.clear();
            default -> {
                for (int i = 0; i < 100_000; i++) {
                    Part head = new Part(null, 0);
                    head.next = chain;
                    chain = head;
                }
            }
        }
    }
}
