package nsp.read;

import static nsp.read.Contents.MISSING;

import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import nsp.find.Origins;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Vm;

/**
 * Arrays, collections and maps. Only the JDK's own iterators run, and never under a monitor that the app may hold.
 * A collection that the app or a library implements is read by its fields, since its methods could do anything.
 */
public final class Containers {
    private static final int ATTEMPTS = 8;

    private static final Set<Class<?>> ITERATED_MAPS =
            Set.of(HashMap.class, LinkedHashMap.class, TreeMap.class, ConcurrentHashMap.class);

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
        if (base == Object.class
                || Modifier.isAbstract(base.getModifiers())
                || base.getName().contains(".Abstract")) {
            return null;
        }
        Shape direct = direct(base, shapes);
        Shape shape = direct != null ? direct : iterated(base, isMap, shapes);
        return shape.reader != null && (isMap || Set.class.isAssignableFrom(type)) ? keyed(shape, type, base) : shape;
    }

    /** Adds what a set or a map answers to beyond its entries. */
    private static Shape keyed(Shape entries, Class<?> type, Class<?> base) {
        boolean isOverridden = Lookups.areOverridden(type, base);
        return Shape.container((object, most) -> {
            Contents contents = entries.reader.read(object, most);
            contents.lookup = isOverridden || contents.lookup != null ? Lookups.OWN : Lookups.of(object);
            contents.hasHiddenFields = type != base;
            return contents;
        });
    }

    /** One child of a common container, without reading the others. MISSING if it cannot be had that way. */
    public static Object child(Object container, Object step, Shapes shapes) {
        if (container == null || shapes.of(container).kind != Shape.Kind.CONTAINER) {
            return MISSING;
        }
        if (step instanceof Integer
                && (container instanceof ArrayList || container.getClass().isArray())) {
            boolean isList = container instanceof ArrayList;
            Object array =
                    isList ? Layout.of(ArrayList.class).find("elementData").read(container) : container;
            int size = isList ? Vm.sizeAs(container, ArrayList.class) : Integer.MAX_VALUE;
            int index = (int) step;
            return index >= 0 && index < Math.min(size, Array.getLength(array)) ? Array.get(array, index) : MISSING;
        }
        if (!(step instanceof String) || !ITERATED_MAPS.contains(container.getClass())) {
            return MISSING;
        }
        // `get` could reorder the map, or run the app's `equals` or comparator.
        try {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) container).entrySet()) {
                if (step.equals(Maps.nameOf(entry.getKey(), shapes))) {
                    return entry.getValue();
                }
            }
        } catch (ConcurrentModificationException e) {
            // The slow way copes with it.
        }
        return MISSING;
    }

    /** Classes of well-known libraries that hold the app's data. */
    static boolean isLibraryData(Class<?> type) {
        String name = type.getName();
        return name.equals("kotlin.Pair")
                || name.equals("kotlin.Triple")
                || name.startsWith("java.util.AbstractMap$Simple")
                || name.equals("java.util.KeyValueHolder")
                || name.equals("java.lang.management.MemoryUsage")
                || name.equals("java.awt.Point")
                || name.equals("java.awt.Dimension")
                || name.equals("java.awt.Rectangle")
                || !Origins.isJdk(type)
                        && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
    }

    /** Collections of libraries whose iterators are known to do nothing else. */
    private static boolean isTrusted(String name) {
        return name.startsWith("kotlin.collections.") && !name.contains("Kt$") && !name.contains("Reversed")
                || name.contains("com.google.common.collect.") && name.contains("Immutable")
                || name.startsWith("it.unimi.dsi.fastutil.") && !name.contains("$");
    }

    private static Shape direct(Class<?> base, Shapes shapes) {
        for (Class<?> type = base; type != null; type = type.getSuperclass()) {
            Layout layout = Layout.of(type);
            switch (type.getName()) {
                case "java.util.Collections$UnmodifiableCollection":
                case "java.util.Collections$SynchronizedCollection":
                case "java.util.Collections$CheckedCollection":
                    return Values.field(type, "c");
                case "java.util.Collections$UnmodifiableMap":
                case "java.util.Collections$SynchronizedMap":
                case "java.util.Collections$CheckedMap":
                    return Values.field(type, "m");
                case "java.util.Properties":
                    return Shape.container((properties, most) -> {
                        Contents own = shapes.contents(layout.find("map").read(properties), most);
                        own.lookup = layout.find("defaults").read(properties) == null ? null : Lookups.OWN;
                        return own;
                    });
                case "java.util.ArrayList":
                    return arrayBacked(layout.find("elementData"), layout.find("size"), layout.find("modCount"));
                case "java.util.Vector":
                    return arrayBacked(
                            layout.find("elementData"), layout.find("elementCount"), layout.find("modCount"));
                case "java.util.Hashtable":
                    return Shape.container((table, most) -> Maps.of(
                            items(
                                    () -> Vm.entriesAs(table, base).iterator(),
                                    () -> (int) layout.find("count").read(table),
                                    most),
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
                Contents read = items(entries, () -> Vm.sizeAs(map, base), most);
                return Maps.of(
                        isInterrupted(read, most) && map instanceof HashMap ? Maps.inBuckets(map, most) : read, shapes);
            }
            Collection<?> items = (Collection<?>) object;
            Contents read = items(
                    () -> isExact ? items.iterator() : Vm.iteratorAs(items, base), () -> Vm.sizeAs(items, base), most);
            if (isInterrupted(read, most) && items instanceof HashSet) {
                read = Maps.inBuckets(Layout.of(HashSet.class).find("map").read(items), most);
                Object[] entries = read.values;
                Arrays.setAll(entries, i -> ((Map.Entry<?, ?>) entries[i]).getKey());
            }
            return read;
        });
    }

    private static boolean isInterrupted(Contents read, int most) {
        return read.count < Math.min(read.size, most);
    }

    /** A copy is quick, so one that no change overlaps is soon had. Failing that, the last one serves. */
    private static Shape arrayBacked(Slot array, Slot size, Slot changes) {
        return Shape.container((list, most) -> {
            for (int attempt = 1; ; attempt++) {
                Object before = changes.read(list);
                int count = (int) size.read(list);
                VarHandle.acquireFence();
                Contents copy = ofArray(array.read(list), count, most);
                VarHandle.acquireFence();
                if (attempt == ATTEMPTS || before.equals(changes.read(list)) && count == (int) size.read(list)) {
                    return copy;
                }
            }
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
}
