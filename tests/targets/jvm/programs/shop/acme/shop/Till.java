package acme.shop;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Methods of each kind. */
public class Till {
    public enum Payment { CASH, CARD }

    public record Line(String sku, int quantity) {}

    public static class Customer {
        String name;
        int visits;
    }

    static String currency = "EUR";

    int total;
    String label = "front";
    String password = "correct-horse-9";
    int pin = 4711;
    String recipe = "eleven herbs";
    final Map<String, String> settings = Map.of("db.password", "tiger");
    final List<Customer> customers = new ArrayList<>(List.of(new Customer(), new Customer()));

    public static String currency() {
        return currency;
    }

    public int getTotal() {
        return total;
    }

    public int getAndClear() {
        int was = total;
        total = 0;
        return was;
    }

    public void setLabel(String label) {
        this.label = label;
    }

    public void setTotal(int total) {
        this.total = total;
        label = "changed";
    }

    public void setPassword(String password) {
        this.password = password;
    }

    public String setting(String name) {
        return settings.get(name);
    }

    public String pick(int value) {
        return "int";
    }

    public String pick(long value) {
        return "long";
    }

    public String pick(double value) {
        return "double";
    }

    public String pick(String value) {
        return "String";
    }

    public String pick(String value, boolean loud) {
        return "String, boolean";
    }

    public int asInt(int value) {
        return value;
    }

    public long asLong(long value) {
        return value;
    }

    public byte asByte(byte value) {
        return value;
    }

    public float asFloat(float value) {
        return value;
    }

    public double asDouble(double value) {
        return value;
    }

    public char asChar(char value) {
        return value;
    }

    public String asDecimal(BigDecimal value) {
        return value.toPlainString();
    }

    public LocalDate asDay(LocalDate value) {
        return value.plusDays(1);
    }

    public Payment asPayment(Payment value) {
        return value;
    }

    public Map<Integer, List<Long>> asMap(Map<Integer, List<Long>> value) {
        return value;
    }

    public Line asLine(Line value) {
        return value;
    }

    public int sum(int... value) {
        return java.util.Arrays.stream(value).sum();
    }

    public int greet(Customer value) {
        return ++value.visits;
    }

    public CompletableFuture<String> later() {
        return CompletableFuture.supplyAsync(() -> "done");
    }

    public void jam() {
        throw new IllegalStateException("jammed", new java.io.IOException("no paper"));
    }

    public void listen(Runnable listener) {
        listener.run();
    }

    private int audit() {
        return 99;
    }
}
