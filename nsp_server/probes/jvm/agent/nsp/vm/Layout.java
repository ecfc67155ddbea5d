package nsp.vm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The fields of a linked class. It is kept on the class itself, so it never stops one from being unloaded. */
public final class Layout {
    private static final ClassValue<Layout> ALL = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return new Layout(type);
        }
    };

    /** Inherited ones first. */
    public final List<Slot> fields = new ArrayList<>();

    public final List<Slot> statics = new ArrayList<>();
    private final Map<String, Slot> byName = new HashMap<>();

    private Layout(Class<?> type) {
        if (type.getSuperclass() != null) {
            Layout inherited = of(type.getSuperclass());
            fields.addAll(inherited.fields);
            byName.putAll(inherited.byName);
        }
        for (Slot slot : Vm.fields(type)) {
            Slot namesake = byName.put(slot.name, slot);
            // An obfuscator may give fields one name. Offsets are found by name, so only the first is safe to read.
            if (namesake != null && namesake.owner == type) {
                byName.put(slot.name, namesake);
            } else {
                (slot.isStatic() ? statics : fields).add(slot);
            }
        }
    }

    public static Layout of(Class<?> type) {
        return ALL.get(type);
    }

    /** The nearest field of that name, static or not, or null. */
    public Slot find(String name) {
        return byName.get(name);
    }

    /** Follows fields by name, and stops at null. Throws if one does not exist. */
    public static Object follow(Object holder, String... names) {
        Object value = holder;
        for (int i = 0; i < names.length && value != null; i++) {
            value = of(value.getClass()).find(names[i]).read(value);
        }
        return value;
    }
}
