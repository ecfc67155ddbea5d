package nsp;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * Arrays, collections and maps. Only the JDK's own iterators run, and never under a monitor that the app may hold.
 * A collection that the app or a library implements is read by its fields, since its methods could do anything.
 */
final class Containers {
    private static final int ATTEMPTS = 8;
    private static final int LONGEST_NAME = 1024;
    private static final String[] ENTRY = {"key", "value"};

    private Containers() {}

    /** Null for a class that is not read as a container. */
    static Shape shapeOf(Class<?> type, Shapes shapes) {
        if (type.isArray()) {
            return Shape.container((array, most) -> ofArray(array, Array.getLength(array), most));
        }
        boolean isMap = Map.class.isAssignableFrom(type);
        if (!isMap && !Collection.class.isAssignableFrom(type)) {
            return null;
        }
        Class<?> base = type;
        while (!Origins.isJdk(base) && !isTrusted(base.getName())) {
            base = base.getSuperclass();
        }
        if (base == Object.class || Modifier.isAbstract(base.getModifiers()) || base.getName().contains(".Abstract")) {
            return null;
        }
        Shape direct = direct(base, shapes);
        return direct != null ? direct : iterated(base, isMap, shapes);
    }

    /** Classes of well-known libraries that hold the app's data. */
    static boolean isLibraryData(Class<?> type) {
        String name = type.getName();
        return name.equals("kotlin.Pair") || name.equals("kotlin.Triple") || name.startsWith("java.util.AbstractMap$Simple")
                || name.equals("java.util.KeyValueHolder") || name.equals("java.lang.management.MemoryUsage")
                || name.equals("java.awt.Point") || name.equals("java.awt.Dimension") || name.equals("java.awt.Rectangle")
                || !Origins.isJdk(type) && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
    }

    /** Collections of libraries whose iterators are known to do nothing else. */
    private static boolean isTrusted(String name) {
        return name.startsWith("kotlin.collections.") && !name.contains("Kt$") && !name.contains("Reversed")
                || name.startsWith("com.google.common.collect.") && name.contains("Immutable")
                || name.startsWith("it.unimi.dsi.fastutil.") && !name.contains("$");
    }

    private static Shape direct(Class<?> base, Shapes shapes) {
        for (Class<?> type = base; type != null; type = type.getSuperclass()) {
            Layout layout = Layout.of(type);
            switch (type.getName()) {
                case "java.util.Collections$UnmodifiableCollection": case "java.util.Collections$SynchronizedCollection":
                case "java.util.Collections$CheckedCollection":
                    return Values.field(type, "c");
                case "java.util.Collections$UnmodifiableMap": case "java.util.Collections$SynchronizedMap":
                case "java.util.Collections$CheckedMap":
                    return Values.field(type, "m");
                case "java.util.Properties":
                    return Values.field(type, "map");
                case "java.util.Vector":
                    return Shape.container((list, most) ->
                            ofArray(layout.find("elementData").read(list), (int) layout.find("elementCount").read(list), most));
                case "java.util.Hashtable":
                    return Shape.container((table, most) -> ofMap(
                            items(() -> Vm.entriesAs(table, base).iterator(), () -> (int) layout.find("count").read(table), most),
                            shapes));
                default:
            }
        }
        return null;
    }

    private static Shape iterated(Class<?> base, boolean isMap, Shapes shapes) {
        return Shape.container((object, most) -> {
            boolean isExact = object.getClass() == base;
            if (isMap) {
                Map<?, ?> map = (Map<?, ?>) object;
                Supplier<Iterator<?>> entries = () -> (isExact ? map.entrySet() : Vm.entriesAs(map, base)).iterator();
                return ofMap(items(entries, () -> Vm.sizeAs(map, base), most), shapes);
            }
            Collection<?> items = (Collection<?>) object;
            return items(() -> isExact ? items.iterator() : Vm.iteratorAs(items, base), () -> Vm.sizeAs(items, base), most);
        });
    }

    private static Contents ofArray(Object array, int size, int most) {
        int count = Math.min(Math.min(size, Array.getLength(array)), most);
        if (array instanceof Object[]) {
            return Contents.list(Arrays.copyOf((Object[]) array, count, Object[].class), count, size);
        }
        Object[] values = new Object[count];
        for (int i = 0; i < count; i++) {
            values[i] = element(array, i);
        }
        return Contents.list(values, count, size);
    }

    /** Array.get is a native call, so the common types go round it. */
    private static Object element(Object array, int i) {
        if (array instanceof int[]) {
            return ((int[]) array)[i];
        }
        if (array instanceof long[]) {
            return ((long[]) array)[i];
        }
        if (array instanceof double[]) {
            return ((double[]) array)[i];
        }
        return array instanceof byte[] ? (Object) ((byte[]) array)[i] : Array.get(array, i);
    }

    /** Starts again when the app changes the collection meanwhile. If that never ends, the longest start is kept. */
    private static Contents items(Supplier<Iterator<?>> source, IntSupplier size, int most) {
        List<Object> longest = List.of();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            List<Object> read = new ArrayList<>();
            try {
                Iterator<?> iterator = source.get();
                while (read.size() < most && iterator.hasNext()) {
                    read.add(iterator.next());
                }
                return iterator.hasNext() ? partial(read, size) : Contents.list(read);
            } catch (RuntimeException e) {
                longest = read.size() > longest.size() ? read : longest;
                Thread.yield();
            }
        }
        return partial(longest, size);
    }

    private static Contents partial(List<Object> read, IntSupplier size) {
        return Contents.list(read.toArray(), read.size(), Math.max(size.getAsInt(), read.size() + 1));
    }

    private static Contents ofMap(Contents entries, Shapes shapes) {
        int count = entries.count;
        Object[] keys = new Object[count];
        Object[] values = new Object[count];
        String[] names = new String[count];
        boolean isNamed = true;
        boolean mayClash = false;
        for (int i = 0; i < count; i++) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) entries.values[i];
            keys[i] = entry.getKey();
            values[i] = entry.getValue();
            names[i] = isNamed ? nameOf(keys[i], shapes) : null;
            isNamed = names[i] != null;
            mayClash |= !(keys[i] instanceof String);
        }
        if (isNamed && (!mayClash || new HashSet<>(Arrays.asList(names)).size() == count)) {
            return new Contents(Contents.Kind.MAP, names, values, count, entries.size);
        }
        for (int i = 0; i < count; i++) {
            values[i] = Contents.fields(ENTRY, keys[i], values[i]);
        }
        return Contents.list(values, count, entries.size);
    }

    /** Null for a key that is neither text nor a number. */
    private static String nameOf(Object key, Shapes shapes) {
        Object inner = shapes.unwrapped(key);
        Shape shape = shapes.of(inner);
        if (shape.kind != Shape.Kind.PLAIN && shape.kind != Shape.Kind.VALUE) {
            return null;
        }
        String name = String.valueOf(shape.kind == Shape.Kind.VALUE ? shape.converter.apply(inner) : inner);
        return name.length() <= LONGEST_NAME ? name : null;
    }
}
