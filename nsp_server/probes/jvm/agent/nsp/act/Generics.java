package nsp.act;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** What an inherited method's type variables stand for in a subclass: `findById(ID)` takes a `Long`. */
final class Generics {
    private final Map<Type, Type> bindings = new HashMap<>();

    Generics(Class<?> subclass) {
        try {
            bind(subclass);
        } catch (RuntimeException | LinkageError e) {
            // A type argument names a class that is not there, so its variable stays open.
        }
    }

    Type resolve(Type type) {
        if (type instanceof TypeVariable) {
            // One of the method's own, such as `S extends T`, goes by its bound, which may mention it again.
            Type bound = ((TypeVariable<?>) type).getBounds()[0];
            return bindings.getOrDefault(type, bound instanceof TypeVariable ? resolve(bound) : type);
        }
        if (type instanceof WildcardType) {
            return resolve(((WildcardType) type).getUpperBounds()[0]);
        }
        if (!(type instanceof ParameterizedType)) {
            return type;
        }
        ParameterizedType generic = (ParameterizedType) type;
        Type[] arguments = Arrays.stream(generic.getActualTypeArguments())
                .map(this::resolve)
                .toArray(Type[]::new);
        return Arrays.equals(arguments, generic.getActualTypeArguments()) ? type : new Resolved(generic, arguments);
    }

    private void bind(Type type) {
        Class<?> raw = Types.raw(type);
        for (int i = 0; type instanceof ParameterizedType && i < raw.getTypeParameters().length; i++) {
            Type argument = resolve(((ParameterizedType) type).getActualTypeArguments()[i]);
            bindings.putIfAbsent(raw.getTypeParameters()[i], argument);
        }
        if (raw.getSuperclass() != null) {
            bind(raw.getGenericSuperclass());
        }
        Arrays.stream(raw.getGenericInterfaces()).forEach(this::bind);
    }

    private static final class Resolved implements ParameterizedType {
        private final ParameterizedType generic;
        private final Type[] arguments;

        Resolved(ParameterizedType generic, Type[] arguments) {
            this.generic = generic;
            this.arguments = arguments;
        }

        @Override
        public Type[] getActualTypeArguments() {
            return arguments;
        }

        @Override
        public Type getRawType() {
            return generic.getRawType();
        }

        @Override
        public Type getOwnerType() {
            return generic.getOwnerType();
        }
    }
}
