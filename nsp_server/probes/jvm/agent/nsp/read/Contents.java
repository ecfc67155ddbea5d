package nsp.read;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What an object, list or map held when it was looked at, or the start of that. */
public final class Contents {
    public enum Kind {
        LIST,
        MAP,
        FIELDS
    }

    /** The role of a field that can be reassigned, and so more likely points at an object than owns it. */
    public static final int POINTER = 1;
    /** The role of a field that holds machinery. */
    public static final int MACHINERY = 2;

    /** Stands for a value that a path does not lead to. */
    public static final Object MISSING = new Object();

    public final Kind kind;
    /** Null in a list. */
    public final String[] names;

    public final Object[] values;
    public final int count;
    /** The true number of children, of which `count` are here. */
    public final int size;
    /** The kind of map that it is, for conditions, or null. */
    String mark;
    /** As `Lookups` has it. */
    String lookup;
    /** Whether it has state in fields that are left out: a collection's own, or those of the JDK or a library. */
    boolean hasHiddenFields;

    private byte[] roles;

    public Contents(Kind kind, String[] names, Object[] values, int count, int size) {
        this.kind = kind;
        this.names = names;
        this.values = values;
        this.count = count;
        this.size = size;
        mark = kind == Kind.MAP ? "map" : null;
    }

    public static Contents list(Object[] values, int count, int size) {
        return new Contents(Kind.LIST, null, values, count, size);
    }

    public static Contents list(Collection<?> values) {
        return list(values.toArray(), values.size(), values.size());
    }

    public static Contents fields(String[] names, Object... values) {
        return new Contents(Kind.FIELDS, names, values, values.length, values.length);
    }

    public static Contents of(Kind kind, Map<String, ?> members) {
        String[] names = members.keySet().toArray(new String[0]);
        return new Contents(kind, names, members.values().toArray(), names.length, names.length);
    }

    /** Without the nulls at its end, if there are more than `most`. They are a table's spare room. */
    Contents withoutSpare(int most) {
        int used = count;
        while (used > 0 && values[used - 1] == null) {
            used--;
        }
        return count - used > most ? new Contents(kind, names, values, used, size) : this;
    }

    /** The child with this name or index, or MISSING. */
    public Object get(Object step) {
        int index = names != null ? Arrays.asList(names).indexOf(step) : step instanceof Integer ? (int) step : -1;
        return index >= 0 && index < count ? values[index] : MISSING;
    }

    public Contents withRoles(byte[] given) {
        roles = given;
        return this;
    }

    Contents marked(String given) {
        mark = given;
        return this;
    }

    /** The names of a whole map, if it has enough to have an order. Else null. */
    List<String> order() {
        return kind == Kind.MAP && count > 1 && count == size ? Arrays.asList(Arrays.copyOf(names, count)) : null;
    }

    int roleOf(int index) {
        return roles == null ? 0 : roles[index];
    }
}
