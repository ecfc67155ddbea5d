package nsp.act;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import nsp.find.Origins;
import nsp.find.Proxies;
import nsp.vm.Heap;
import nsp.vm.ParameterNames;
import nsp.vm.Slot;
import nsp.vm.Vm;

/** A method of a class, and the look-up of those that an object has. */
final class JavaMethod extends Overload {
    /** No package can import the unnamed one, so its authors seldom write `public`. */
    private static final ClassValue<List<JavaMethod>> PUBLIC = new ClassValue<>() {
        @Override
        protected List<JavaMethod> computeValue(Class<?> type) {
            List<JavaMethod> methods = declared(type, type.getPackageName().isEmpty() ? 0 : Modifier.PUBLIC);
            methods.removeIf(each -> (each.method.getModifiers() & (Modifier.PRIVATE | Modifier.PROTECTED)) != 0);
            return methods;
        }
    };

    final Method method;
    /** Its name and descriptor. */
    final String signature;

    private List<String> names;
    private Reversibility reversibility;

    private JavaMethod(Method method, Type[] types) {
        super(method.getName(), types, method.getReturnType());
        this.method = Slot.unlocked(method);
        signature = name
                + MethodType.methodType(returns, method.getParameterTypes()).toMethodDescriptorString();
    }

    /** By name, each in its most derived form. */
    static Map<String, List<Overload>> of(
            Class<?> type, boolean onlyPublic, Predicate<Class<?>> isIncluded, Predicate<JavaMethod> isWanted) {
        Set<Class<?>> owners = new LinkedHashSet<>();
        for (Class<?> base = type; base != null; base = base.getSuperclass()) {
            owners.add(base);
        }
        Heap.addInterfaces(type, owners);
        Map<String, List<Overload>> byName = new TreeMap<>();
        Set<List<Object>> overridden = new HashSet<>();
        boolean isProxy = Proxies.isProxy(type);
        Generics generics = new Generics(type);
        for (Class<?> owner : owners) {
            boolean isSkipped = isProxy && owner == type || !isIncluded.test(owner);
            for (JavaMethod found :
                    isSkipped ? List.<JavaMethod>of() : onlyPublic ? PUBLIC.get(owner) : declared(owner, 0)) {
                JavaMethod each = found.inherited(generics, isProxy);
                List<Class<?>> raw = Arrays.stream(each.types).map(Types::raw).collect(Collectors.toList());
                boolean isNearest = overridden.add(List.of(each.name, raw));
                boolean isInherited = owner == type || !(owner.isInterface() && each.isStatic());
                boolean isReached = !isProxy || each.isStatic() || each.canBeOverridden();
                if (isNearest && isInherited && isReached && !each.isHidden() && isWanted.test(each)) {
                    byName.computeIfAbsent(each.name, name -> new ArrayList<>()).add(each);
                }
            }
        }
        return byName;
    }

    /** Whether calling it on this object, which may be a proxy, reaches the method's code. */
    boolean worksOn(Object receiver) {
        return canBeOverridden() && method.getDeclaringClass().isInstance(receiver);
    }

    private boolean canBeOverridden() {
        return (method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC)) == 0;
    }

    /** Through a proxy more runs than the method's own code, so its bytecode proves nothing. */
    private JavaMethod inherited(Generics generics, boolean isProxy) {
        Type[] resolved = Arrays.stream(types).map(generics::resolve).toArray(Type[]::new);
        if (!isProxy && Arrays.equals(resolved, types)) {
            return this;
        }
        JavaMethod copy = new JavaMethod(method, resolved);
        copy.reversibility = isProxy ? Reversibility.IRREVERSIBLE_WRITE : null;
        return copy;
    }

    boolean isStatic() {
        return Modifier.isStatic(method.getModifiers());
    }

    @Override
    public boolean isVariadic() {
        return method.isVarArgs();
    }

    @Override
    public List<String> parameterNames() {
        if (names == null) {
            names = ParameterNames.of(method, signature);
        }
        return names;
    }

    @Override
    public Reversibility reversibility() {
        if (reversibility == null) {
            reversibility = Bytecode.of(this);
        }
        return reversibility;
    }

    /** On a thread of ours, the app's code finds resources and services as it would on one of its own. */
    @Override
    public Object call(Object receiver, Object[] arguments) throws ReflectiveOperationException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        Class<?> type = isStatic() ? method.getDeclaringClass() : receiver.getClass();
        thread.setContextClassLoader(Origins.isJdk(type) ? before : type.getClassLoader());
        try {
            return method.invoke(receiver, arguments);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** Made by the compiler, unless it is the bridge that makes an inherited method public. */
    private boolean isHidden() {
        if (!method.isBridge()) {
            return method.isSynthetic();
        }
        return PUBLIC.get(method.getDeclaringClass()).stream()
                .anyMatch(other ->
                        !other.method.isBridge() && other.name.equals(name) && other.types.length == types.length);
    }

    static List<JavaMethod> declared(Class<?> type, int modifiers) {
        List<JavaMethod> methods = new ArrayList<>();
        for (Method method : Vm.methods(type, modifiers)) {
            if (method != null) {
                methods.add(new JavaMethod(method, typesOf(method)));
            }
        }
        methods.sort(Comparator.comparing((JavaMethod each) -> each.method.isBridge())
                .thenComparing(each -> each.types.length)
                .thenComparing(each -> each.signature));
        return methods;
    }

    private static Type[] typesOf(Method method) {
        try {
            return method.getGenericParameterTypes();
        } catch (RuntimeException | LinkageError e) {
            // A type argument names a class that is not there.
            return method.getParameterTypes();
        }
    }
}
