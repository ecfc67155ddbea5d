package nsp.screen;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A widget's place among its siblings. Reading order and unattached labels both go by where things are. */
public final class Placed {
    public final Object widget;
    private final double left;
    private final double top;
    private final double right;
    private final double bottom;

    public Placed(Object widget, double x, double y, double width, double height) {
        this.widget = widget;
        left = x;
        top = y;
        right = x + width;
        bottom = y + height;
    }

    /** In lines from the top, and each line from the left. */
    public static List<Object> inReadingOrder(List<Placed> siblings) {
        List<Placed> rest = new ArrayList<>(siblings);
        rest.sort(Comparator.comparingDouble(placed -> placed.top));
        List<Object> ordered = new ArrayList<>();
        for (int start = 0, end; start < rest.size(); start = end) {
            double lineBottom = rest.get(start).bottom;
            for (end = start + 1; end < rest.size() && rest.get(end).top + 2 < lineBottom; end++) {
                lineBottom = Math.min(lineBottom, rest.get(end).bottom);
            }
            rest.subList(start, end).stream()
                    .sorted(Comparator.comparingDouble(placed -> placed.left))
                    .forEach(placed -> ordered.add(placed.widget));
        }
        return ordered;
    }

    /** The siblings right beside it on the left and right above it, as far as there are any. */
    public static List<Object> neighbours(Object widget, List<Placed> siblings) {
        Placed own = siblings.stream()
                .filter(placed -> placed.widget == widget)
                .findFirst()
                .orElse(null);
        List<Object> found = new ArrayList<>();
        if (own != null) {
            siblings.stream()
                    .filter(other -> other.right <= own.left + 2 && other.top < own.bottom && other.bottom > own.top)
                    .max(Comparator.comparingDouble(other -> other.right))
                    .ifPresent(other -> found.add(other.widget));
            siblings.stream()
                    .filter(other -> other.bottom <= own.top + 2 && other.left < own.right && other.right > own.left)
                    .max(Comparator.comparingDouble(other -> other.bottom))
                    .ifPresent(other -> found.add(other.widget));
        }
        return found;
    }

    public static String withoutColon(String label) {
        return label == null ? null : label.replaceFirst("\\s*:\\s*$", "");
    }
}
