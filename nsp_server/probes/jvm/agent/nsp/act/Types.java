package nsp.act;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import nsp.find.Classes;
import nsp.find.Origins;

/** Java's types, as an action's schema has them. */
public final class Types {
    private Types() {}

    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType) {
            return (Class<?>) ((ParameterizedType) type).getRawType();
        }
        if (type instanceof GenericArrayType) {
            return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0)
                    .getClass();
        }
        if (type instanceof WildcardType) {
            return raw(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? raw(((TypeVariable<?>) type).getBounds()[0]) : (Class<?>) type;
    }

    public static Class<?> boxed(Type type) {
        Class<?> raw = raw(type);
        return raw.isPrimitive() ? MethodType.methodType(raw).wrap().returnType() : raw;
    }

    /** An array's element type, or a type argument. */
    static Type part(Type type, int index) {
        if (type instanceof GenericArrayType) {
            return ((GenericArrayType) type).getGenericComponentType();
        }
        if (type instanceof ParameterizedType) {
            return ((ParameterizedType) type).getActualTypeArguments()[index];
        }
        return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
    }

    static String nameOf(Type type) {
        Class<?> raw = raw(type);
        return raw.isArray() ? nameOf(raw.getComponentType()) + "[]" : Classes.simpleName(raw);
    }

    public static boolean isScalar(Type type) {
        return List.of("string", "number", "boolean").contains(jsonName(type));
    }

    static String jsonName(Type type) {
        Class<?> boxed = boxed(type);
        if (boxed == Boolean.class) {
            return "boolean";
        }
        if (Numbers.isNumber(boxed)) {
            return "number";
        }
        if (boxed.isEnum() || Texts.isText(boxed)) {
            return "string";
        }
        return boxed.isArray() || Iterable.class.isAssignableFrom(boxed) ? "array" : "object";
    }

    /** Whether a client could pass one. Listeners, graphics contexts and the like are not worth listing. */
    static boolean isPassable(Type type, Origins origins) {
        Class<?> raw = raw(type);
        if (raw.isArray() || Arguments.isContainer(raw)) {
            return isPassable(part(type, Map.class.isAssignableFrom(raw) ? 1 : 0), origins);
        }
        Origins.Origin origin = origins.get(raw);
        return raw == Object.class || isScalar(raw) || origin == Origins.Origin.APP || origin == Origins.Origin.DATA;
    }

    /** From the fields, since asking an enum for its constants would initialise it. */
    static List<String> constantsOf(Class<?> type) {
        List<String> names = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            if (field.isEnumConstant()) {
                names.add(field.getName());
            }
        }
        return names;
    }

    /** A class of a toolkit's, which is not initialised by this. Null if there is none. */
    public static Class<?> named(String name, ClassLoader loader) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }
}
