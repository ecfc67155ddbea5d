package plugin;

public class Counter {
    public static int hits;

    public static int hit() {
        return ++hits;
    }
}
