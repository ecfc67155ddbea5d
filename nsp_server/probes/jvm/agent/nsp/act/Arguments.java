package nsp.act;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import nsp.Model;
import nsp.find.Origins;
import nsp.read.Contents;
import nsp.vm.ParameterNames;
import nsp.vm.Slot;
import nsp.wire.JsonReader;
import nsp.wire.Keys;
import nsp.wire.Refusal;

/**
 * Converts a client's values to a method's types, or refuses. Checking runs none of the app's code: constructors
 * and initialisers wait until the call is made.
 */
public final class Arguments {
    /** An object of the app's, to be passed as it is. */
    public static final class Live {
        final Object object;

        public Live(Object object) {
            this.object = object;
        }
    }

    private static final String REFERENCE = "$key";
    private static final int PARSED = 10;
    private static final int UNTYPED = 20;

    /** The overload whose arguments cost least is the best fit. */
    int cost;

    private final Model model;
    private final Map<String, Object> referenced;

    Arguments(Model model, Map<String, Object> referenced) {
        this.referenced = referenced;
        this.model = model;
    }

    static boolean isContainer(Class<?> type) {
        return (Iterable.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) && emptyOf(type) != null;
    }

    static Object[] make(List<Callable<Object>> parts) throws Exception {
        Object[] made = new Object[parts.size()];
        for (int i = 0; i < made.length; i++) {
            made[i] = parts.get(i).call();
        }
        return made;
    }

    /** `place` names the value in a refusal. */
    Callable<Object> convert(Object value, Type type, String place) throws Exception {
        Class<?> boxed = Types.boxed(type);
        if (value instanceof Map
                && ((Map<?, ?>) value).size() == 1
                && JsonReader.get(value, REFERENCE) instanceof String) {
            String key = JsonReader.get(value, REFERENCE);
            if (!referenced.containsKey(key)) {
                referenced.put(key, model.at(key));
            }
            Object object = referenced.get(key);
            // A holder such as `Optional` is passed as it is only to a parameter of its own type.
            Object inner = boxed != Object.class && boxed.isInstance(object) ? object : Methods.receiver(model, object);
            boolean isObject = inner != null && !model.shapes.isScalar(object);
            return convert(new Live(isObject ? inner : Contents.MISSING), type, place);
        }
        if (value instanceof Live) {
            Object object = ((Live) value).object;
            if (object == Contents.MISSING || object != null && Origins.isAgent(object.getClass())) {
                throw Refusal.invalid(
                        "`" + place + "` refers to no object of the app. Give the key of one in the state.");
            }
            return ready(
                    object, object == null ? !Types.raw(type).isPrimitive() : boxed.isInstance(object), type, place);
        }
        if (value == null) {
            return ready(null, !Types.raw(type).isPrimitive(), type, place);
        }
        if (boxed == Object.class) {
            cost += UNTYPED;
            Class<?> natural = value instanceof Number
                    ? Number.class
                    : value instanceof List ? List.class : value instanceof Map ? Map.class : value.getClass();
            return convert(value, natural, place);
        }
        if (value instanceof Number && Numbers.isNumber(boxed)) {
            Number converted = Numbers.convert((Number) value, boxed);
            if (converted == null) {
                throw Refusal.invalid(
                        "`" + place + "` does not fit " + Types.nameOf(type) + " without losing precision.");
            }
            cost += Numbers.cost((Number) value, boxed);
            return () -> converted;
        }
        if (value instanceof String && (boxed.isEnum() || Texts.isText(boxed))) {
            cost += boxed == String.class ? 0 : boxed == CharSequence.class ? 1 : PARSED;
            return boxed.isEnum() ? constant((String) value, boxed, place) : parsed((String) value, boxed, place);
        }
        if (value instanceof List && (boxed.isArray() || isContainer(boxed) && !Map.class.isAssignableFrom(boxed))) {
            return items((List<?>) value, type, place);
        }
        if (value instanceof Map && Map.class.isAssignableFrom(boxed) && isContainer(boxed)) {
            return entries((Map<?, ?>) value, type, place);
        }
        if (value instanceof Map
                && Types.isPassable(boxed, model.shapes.origins)
                && !Origins.isJdk(boxed)
                && !boxed.isEnum()) {
            cost += PARSED;
            return object((Map<?, ?>) value, boxed, place);
        }
        return ready(value, value instanceof Boolean && boxed == Boolean.class, type, place);
    }

    private static Callable<Object> ready(Object value, boolean fits, Type type, String place) {
        if (!fits) {
            throw Refusal.invalid(
                    "`" + place + "` must be " + Types.nameOf(type) + ", given as " + Types.jsonName(type) + ".");
        }
        return () -> value;
    }

    private static Callable<Object> constant(String name, Class<?> type, String place) {
        if (!Types.constantsOf(type).contains(name)) {
            throw Refusal.invalid("`" + place + "` must be one of " + Types.constantsOf(type) + ".");
        }
        return () -> Slot.unlocked(type.getDeclaredField(name)).get(null);
    }

    private static Callable<Object> parsed(String text, Class<?> type, String place) {
        try {
            Object value = Texts.parse(text, type);
            return () -> value;
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw Refusal.invalid(
                    "`" + place + "` does not spell a " + Types.nameOf(type) + ". Write it as the state would.");
        }
    }

    @SuppressWarnings("unchecked")
    private Callable<Object> items(List<?> values, Type type, String place) throws Exception {
        List<Callable<Object>> parts = new ArrayList<>();
        for (Object value : values) {
            parts.add(convert(value, Types.part(type, 0), place + "[" + parts.size() + "]"));
        }
        Class<?> raw = Types.raw(type);
        cost += raw == List.class ? 0 : 1;
        return () -> {
            Object made = raw.isArray() ? Array.newInstance(raw.getComponentType(), parts.size()) : emptyOf(raw);
            for (int i = 0; i < parts.size(); i++) {
                if (raw.isArray()) {
                    Array.set(made, i, parts.get(i).call());
                } else {
                    ((Collection<Object>) made).add(parts.get(i).call());
                }
            }
            return made;
        };
    }

    @SuppressWarnings("unchecked")
    private Callable<Object> entries(Map<?, ?> members, Type type, String place) throws Exception {
        List<Callable<Object>> parts = new ArrayList<>();
        for (Map.Entry<?, ?> member : members.entrySet()) {
            String name = (String) member.getKey();
            boolean isNumeric = Numbers.isNumber(Types.boxed(Types.part(type, 0))) && name.matches("-?\\d+(\\.\\d+)?");
            parts.add(
                    convert(isNumeric ? new JsonReader(name).value() : name, Types.part(type, 0), "a key of " + place));
            parts.add(convert(member.getValue(), Types.part(type, 1), Keys.child(place, name)));
        }
        return () -> {
            Map<Object, Object> made = (Map<Object, Object>) emptyOf(Types.raw(type));
            for (int i = 0; i < parts.size(); i += 2) {
                made.put(parts.get(i).call(), parts.get(i + 1).call());
            }
            return made;
        };
    }

    /** By the constructor that takes every field, as a record's does, or by the one that takes nothing. */
    private Callable<Object> object(Map<?, ?> members, Class<?> type, String place) throws Exception {
        List<Field> fields = new ArrayList<>();
        for (Class<?> base = type; base != null && !Origins.isJdk(base); base = base.getSuperclass()) {
            fields.addAll(0, List.of(base.getDeclaredFields()));
        }
        fields.removeIf(field -> Modifier.isStatic(field.getModifiers()) || field.isSynthetic());
        List<String> names = fields.stream().map(Field::getName).collect(Collectors.toList());
        Constructor<?> full = members.size() == fields.size() ? ParameterNames.constructorFor(type, fields) : null;
        Constructor<?> maker = full != null ? full : ParameterNames.constructorFor(type, List.of());
        if (maker == null || !names.containsAll(members.keySet()) || Modifier.isAbstract(type.getModifiers())) {
            throw Refusal.invalid("`" + place + "` cannot be made into " + Types.nameOf(type) + ", whose fields are "
                    + names + ". Give them all, or name a live one as {\"$key\": \"its.key\"}.");
        }
        fields.removeIf(field -> !members.containsKey(field.getName()));
        List<Callable<Object>> parts = new ArrayList<>();
        for (Field field : fields) {
            parts.add(
                    convert(members.get(field.getName()), field.getGenericType(), Keys.child(place, field.getName())));
        }
        return () -> {
            Object made = Slot.unlocked(maker).newInstance(full == null ? new Object[0] : make(parts));
            for (int i = 0; full == null && i < parts.size(); i++) {
                Slot.unlocked(fields.get(i)).set(made, parts.get(i).call());
            }
            return made;
        };
    }

    private static Object emptyOf(Class<?> type) {
        List<Object> kinds = List.of(
                new ArrayList<>(),
                new LinkedHashSet<>(),
                new LinkedList<>(),
                new TreeSet<>(),
                new LinkedHashMap<>(),
                new TreeMap<>());
        return kinds.stream().filter(type::isInstance).findFirst().orElse(null);
    }
}
