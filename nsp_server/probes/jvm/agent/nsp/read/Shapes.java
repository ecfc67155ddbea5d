package nsp.read;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import nsp.find.Machinery;
import nsp.find.Origins;
import nsp.find.Origins.Origin;
import nsp.find.Proxies;
import nsp.find.Statics;
import nsp.screen.Desktop;
import nsp.vm.Layout;
import nsp.vm.Slot;

/** Chooses the shape of each class. */
public final class Shapes extends ClassValue<Shape> {
    /** Wrappers can hold each other in a ring. */
    public static final int MOST_WRAPPERS = 16;

    private static final Map<List<Object>, Shapes> SHARED = new ConcurrentHashMap<>();
    private static final int MOST_RECORD_FIELDS = 12;
    private static final String KOTLIN_DELEGATE = "$delegate";

    private static final ClassValue<Shape> OPENED = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            boolean isClosed = Origins.isJdk(type)
                    || Origins.isAgent(type)
                    || ClassLoader.class.isAssignableFrom(type)
                    || Desktop.isWidget(type);
            return isClosed ? Shape.OPAQUE : Shape.object(fieldsOf(type, slot -> !Origins.isJdk(slot.owner)));
        }
    };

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
            try {
                inner = of(inner).converter.apply(inner);
            } catch (IllegalStateException tooLongToCopy) {
                return Cut.Gap.UNREADABLE;
            }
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

    /** How a library's object is read when it is asked for by its key. The JDK's and widgets stay closed. */
    public Shape opened(Object machinery) {
        return OPENED.get(machinery.getClass());
    }

    /** The fields of any object, but for those that it inherits from the JDK or a library. */
    public Shape.Reader fieldsOf(Class<?> type) {
        return fieldsOf(type, slot -> isShown(slot) || slot.owner == type);
    }

    private static Shape.Reader fieldsOf(Class<?> type, Predicate<Slot> isKept) {
        Map<String, Slot> kept = new LinkedHashMap<>();
        for (Slot slot : Layout.of(type).fields) {
            if (isKept.test(slot) && nameOf(slot) != null) {
                kept.put(nameOf(slot), slot);
            }
        }
        String[] names = kept.keySet().toArray(new String[0]);
        Slot[] slots = kept.values().toArray(new Slot[0]);
        byte[] roles = new byte[slots.length];
        for (int i = 0; i < slots.length; i++) {
            roles[i] = Machinery.roleOf(slots[i]);
        }
        boolean hasHiddenFields = Layout.of(type).fields.stream().anyMatch(isKept.negate());
        return (object, most) -> {
            Object[] values = new Object[slots.length];
            for (int i = 0; i < slots.length; i++) {
                values[i] = slots[i].read(object);
            }
            Contents contents = Contents.fields(names, values).withRoles(roles);
            contents.hasHiddenFields = hasHiddenFields;
            return contents;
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
        if (type == Cut.Gap.class) {
            return Shape.GAP;
        }
        if (type == Statics.class) {
            return Shape.object((statics, most) -> ((Statics) statics).read(this))
                    .judged(true, false);
        }
        if (Proxies.isProxy(type)) {
            return Shape.wrapper(Proxies::target);
        }
        if (Proxies.declaredClass(type) != type) {
            return get(Proxies.declaredClass(type));
        }
        Shape known = Values.shapeOf(type);
        if (known != null) {
            return known;
        }
        Origin origin = origins.get(type);
        boolean isModel = origin == Origin.APP && !isAnonymous(type);
        Shape container = Containers.shapeOf(type, this);
        if (container != null) {
            return container.judged(isModel, !Origins.isJdk(type) && Machinery.isClass(type));
        }
        List<Shape.Reader> parts = new ArrayList<>(Widgets.readersOf(type));
        boolean isData = origin == Origin.APP || origin == Origin.DATA || Containers.isLibraryData(type);
        if (isData && !ClassLoader.class.isAssignableFrom(type)) {
            parts.add(fieldsOf(type));
        }
        if (parts.isEmpty()) {
            return Shape.OPAQUE;
        }
        Shape shape = Shape.object(parts.size() == 1 ? parts.get(0) : merged(parts))
                .judged(
                        isModel,
                        Machinery.isClass(type) || Layout.of(type).fields.isEmpty());
        shape.weight = Layout.of(type).fields.size() > MOST_RECORD_FIELDS ? 2 : 1;
        return shape;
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
