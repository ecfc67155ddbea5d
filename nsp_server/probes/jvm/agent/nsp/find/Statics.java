package nsp.find;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import nsp.read.Contents;
import nsp.read.Shape;
import nsp.read.Shapes;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Vm;

/** The static side of an initialised class, as an object. */
public final class Statics {
    /** More than this are a table of codes, and not state. */
    private static final int MOST_CONSTANTS = 12;

    private static final ClassValue<Statics> ALL = new ClassValue<>() {
        @Override
        protected Statics computeValue(Class<?> type) {
            return new Statics(type);
        }
    };

    public final Class<?> type;
    /** Objects whose methods count as the class's: Kotlin's `object` and `companion object`, an enum singleton. */
    public final List<Object> companions = new ArrayList<>();

    private final String[] names;
    private final Slot[] slots;
    private byte[] roles;

    private Statics(Class<?> type) {
        this.type = type;
        Map<String, Slot> kept = new LinkedHashMap<>();
        for (Slot slot : Layout.of(type).statics) {
            if (isCompanion(slot)) {
                companions.add(slot.read(null));
            } else if (Shapes.nameOf(slot) != null && (!slot.isEnumConstant() || isSingleton(type))) {
                kept.put(Shapes.nameOf(slot), slot);
                if (slot.isEnumConstant()) {
                    companions.add(slot.read(null));
                }
            }
        }
        if (kept.values().stream().filter(Statics::isConstant).count() > MOST_CONSTANTS) {
            kept.values().removeIf(Statics::isConstant);
        }
        names = kept.keySet().toArray(new String[0]);
        slots = kept.values().toArray(new Slot[0]);
    }

    /** Null until the app itself has initialised the class. */
    public static Statics of(Class<?> type) {
        return Vm.isInitialised(type) ? ALL.get(type) : null;
    }

    public boolean isEmpty() {
        return slots.length == 0;
    }

    public Contents read(Shapes shapes) {
        Object[] values = new Object[slots.length];
        for (int i = 0; i < slots.length; i++) {
            values[i] = slots[i].read(null);
            if (slots[i].isEnumConstant()) {
                values[i] = shapes.fieldsOf(type).read(values[i], 0);
            }
        }
        return Contents.fields(names, values).withRoles(roles());
    }

    /** Whether a field holds an object or a collection that is neither a constant nor machinery. */
    boolean holdsData(Shapes shapes) {
        for (int i = 0; i < slots.length; i++) {
            if (slots[i].isReference() && (roles()[i] & Contents.MACHINERY) == 0) {
                Shape shape = shapes.of(shapes.unwrapped(slots[i].read(null)));
                if (shape.reader != null && !shape.isMachinery || slots[i].isEnumConstant()) {
                    return !Machinery.isClass(type);
                }
            }
        }
        return false;
    }

    private byte[] roles() {
        if (roles == null) {
            byte[] judged = new byte[slots.length];
            for (int i = 0; i < slots.length; i++) {
                judged[i] = Machinery.roleOf(slots[i]);
            }
            roles = judged;
        }
        return roles;
    }

    /** An enum with one constant and fields of its own is an object, not a value. */
    private static boolean isSingleton(Class<?> type) {
        return Layout.of(type).statics.stream().filter(Slot::isEnumConstant).count() == 1
                && Layout.of(type).fields.stream().anyMatch(slot -> slot.owner == type);
    }

    private static boolean isConstant(Slot slot) {
        return slot.isFinal() && (!slot.isReference() || slot.read(null) instanceof String);
    }

    private static boolean isCompanion(Slot slot) {
        Object value = slot.name.equals("INSTANCE") || slot.name.equals("Companion") ? slot.read(null) : null;
        return value != null
                && slot.isFinal()
                && !Origins.isJdk(value.getClass())
                && Layout.of(value.getClass()).fields.isEmpty();
    }
}
