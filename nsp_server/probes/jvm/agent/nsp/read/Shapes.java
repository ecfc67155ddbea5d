package nsp.read;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import nsp.find.Origins;
import nsp.find.Origins.Origin;
import nsp.find.Statics;
import nsp.vm.Layout;
import nsp.vm.Slot;

/** Chooses the shape of each class. */
public final class Shapes extends ClassValue<Shape> {
    /** Wrappers can hold each other in a ring. */
    static final int MOST_WRAPPERS = 16;

    private static final Map<List<Object>, Shapes> SHARED = new ConcurrentHashMap<>();
    private static final String KOTLIN_DELEGATE = "$delegate";

    public final Origins origins;

    private Shapes(Origins origins) {
        this.origins = origins;
    }

    /** Connections share what was worked out, so attaching again adds nothing to the heap. */
    public static Shapes of(List<String> own, List<String> libraries, String mainClass) {
        return SHARED.computeIfAbsent(
                List.of(own, libraries, mainClass), key -> new Shapes(new Origins(own, libraries, mainClass)));
    }

    /** The name that the programmer gave a field, or null if the compiler or a tool made it. */
    public static String nameOf(Slot slot) {
        String name = slot.name;
        if (name.endsWith(KOTLIN_DELEGATE)) {
            return name.substring(0, name.length() - KOTLIN_DELEGATE.length());
        }
        return slot.isSynthetic() || name.startsWith("$") || name.equals("serialVersionUID") ? null : name;
    }

    public Shape of(Object value) {
        return value == null || value instanceof String ? Shape.PLAIN : get(value.getClass());
    }

    /** Whether it reads as one value. A client may not pass one on or call it by its key, as it may be a secret. */
    public boolean isScalar(Object value) {
        Shape shape = of(unwrapped(value));
        return shape.kind == Shape.Kind.PLAIN || shape.kind == Shape.Kind.VALUE;
    }

    public Object unwrapped(Object value) {
        Object inner = value;
        for (int i = 0; i < MOST_WRAPPERS && of(inner).kind == Shape.Kind.WRAPPER; i++) {
            inner = of(inner).converter.apply(inner);
        }
        return inner;
    }

    /** The children of a value, or null if it is not the kind to have any. */
    public Contents contents(Object value, int most) {
        Object inner = unwrapped(value);
        Shape.Reader reader = of(inner).reader;
        return reader == null ? null : reader.read(inner, most);
    }

    public boolean isShown(Slot slot) {
        Origin origin = origins.get(slot.owner);
        return (origin == Origin.APP || origin == Origin.DATA) && nameOf(slot) != null;
    }

    /** The fields of any object, but for those that it inherits from the JDK or a library. */
    public Shape.Reader fieldsOf(Class<?> type) {
        Map<String, Slot> kept = new LinkedHashMap<>();
        for (Slot slot : Layout.of(type).fields) {
            if (isShown(slot) || slot.owner == type && nameOf(slot) != null) {
                kept.put(nameOf(slot), slot);
            }
        }
        String[] names = kept.keySet().toArray(new String[0]);
        Slot[] slots = kept.values().toArray(new Slot[0]);
        return (object, most) -> {
            Object[] values = new Object[slots.length];
            for (int i = 0; i < slots.length; i++) {
                values[i] = slots[i].read(object);
            }
            return Contents.fields(names, values);
        };
    }

    @Override
    protected Shape computeValue(Class<?> type) {
        try {
            return choose(type);
        } catch (RuntimeException | LinkageError | InternalError e) {
            // A version of the JDK or of a library that keeps its data in other fields.
            return Shape.OPAQUE;
        }
    }

    private Shape choose(Class<?> type) {
        if (type == Contents.class) {
            return Shape.container((contents, most) -> (Contents) contents);
        }
        if (type == Statics.class) {
            return Shape.object((statics, most) -> ((Statics) statics).read(this), true);
        }
        Shape known = Values.shapeOf(type);
        if (known != null) {
            return known;
        }
        Origin origin = origins.get(type);
        boolean isModel = origin == Origin.APP && !isAnonymous(type);
        Shape container = Containers.shapeOf(type, this);
        if (container != null) {
            return isModel ? container.asModel() : container;
        }
        List<Shape.Reader> parts = new ArrayList<>(Widgets.readersOf(type));
        boolean isData = origin == Origin.APP || origin == Origin.DATA || Containers.isLibraryData(type);
        if (isData && !ClassLoader.class.isAssignableFrom(type)) {
            parts.add(fieldsOf(type));
        }
        return parts.isEmpty() ? Shape.OPAQUE : Shape.object(parts.size() == 1 ? parts.get(0) : merged(parts), isModel);
    }

    /** By name, since asking the class would load the one around it. */
    public static boolean isAnonymous(Class<?> type) {
        String name = type.getName();
        int last = name.lastIndexOf('$');
        return last > 0
                && last + 1 < name.length()
                && name.substring(last + 1).chars().allMatch(Character::isDigit);
    }

    private static Shape.Reader merged(List<Shape.Reader> parts) {
        return (object, most) -> {
            Map<String, Object> members = new LinkedHashMap<>();
            for (Shape.Reader part : parts) {
                Contents contents = part.read(object, most);
                for (int i = 0; i < contents.count; i++) {
                    members.put(contents.names[i], contents.values[i]);
                }
            }
            return Contents.of(Contents.Kind.FIELDS, members);
        };
    }
}
