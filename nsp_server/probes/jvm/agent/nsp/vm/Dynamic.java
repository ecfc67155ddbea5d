package nsp.vm;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import nsp.act.Types;
import nsp.find.Origins;

/** Calls by name, for JavaFX, which the agent is not compiled against, and for methods that a toolkit keeps private. */
public final class Dynamic {
    private static final ClassValue<Map<String, List<Method>>> METHODS = new ClassValue<>() {
        @Override
        protected Map<String, List<Method>> computeValue(Class<?> type) {
            Set<Class<?>> owners = new LinkedHashSet<>();
            for (Class<?> base = type; base != null; base = base.getSuperclass()) {
                owners.add(base);
            }
            Heap.addInterfaces(type, owners);
            Map<String, List<Method>> byName = new HashMap<>();
            for (Class<?> owner : owners) {
                // The app's overrides are reached through the toolkit's own declarations.
                boolean isToolkit = Origins.isJdk(owner) || owner.getName().contains("javafx.");
                for (Method method : isToolkit ? owner.getDeclaredMethods() : new Method[0]) {
                    byName.computeIfAbsent(method.getName(), name -> new ArrayList<>())
                            .add(Slot.unlocked(method));
                }
            }
            // Given an Integer, `select(int)` comes before `select(Object)`.
            byName.values()
                    .forEach(overloads -> overloads.sort(Comparator.comparing(
                            method -> List.of(method.getParameterTypes()).contains(Object.class))));
            return byName;
        }
    };

    private static final ClassValue<Set<String>> LINEAGES = new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
            Set<String> names = new HashSet<>();
            for (Class<?> base = type; base != null; base = base.getSuperclass()) {
                names.add(base.getName());
            }
            return names;
        }
    };

    private Dynamic() {}

    public static boolean extendsNamed(Class<?> type, String base) {
        return LINEAGES.get(type).contains(base);
    }

    /** A class as the receiver calls a static method. What the method throws is passed on. */
    @SuppressWarnings("unchecked")
    public static <T> T call(Object receiver, String name, Object... arguments) {
        Class<?> type = receiver instanceof Class ? (Class<?>) receiver : receiver.getClass();
        for (Method method : METHODS.get(type).getOrDefault(name, List.of())) {
            if (accepts(method, arguments)) {
                return (T) passingOn(() -> method.invoke(receiver, arguments));
            }
        }
        throw new NoSuchMethodError(type.getName() + "." + name);
    }

    public static Object create(Class<?> type, Object... arguments) {
        for (Constructor<?> constructor : type.getConstructors()) {
            if (accepts(constructor, arguments)) {
                return passingOn(() -> Slot.unlocked(constructor).newInstance(arguments));
            }
        }
        throw new NoSuchMethodError(type.getName());
    }

    public static Object constant(Class<?> type, String name) {
        return passingOn(() -> Slot.unlocked(type.getField(name)).get(null));
    }

    private static boolean accepts(Executable method, Object[] arguments) {
        if (method.getParameterCount() != arguments.length) {
            return false;
        }
        Class<?>[] types = arguments.length == 0 ? null : method.getParameterTypes();
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] == null
                    ? types[i].isPrimitive()
                    : !Types.boxed(types[i]).isInstance(arguments[i])) {
                return false;
            }
        }
        return true;
    }

    private static Object passingOn(Callable<Object> reflection) {
        try {
            return reflection.call();
        } catch (Exception e) {
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            if (cause instanceof Error) {
                throw (Error) cause;
            }
            throw cause instanceof RuntimeException ? (RuntimeException) cause : new IllegalStateException(cause);
        }
    }
}
