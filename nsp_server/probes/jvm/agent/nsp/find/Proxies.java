package nsp.find;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import nsp.find.Origins.Origin;
import nsp.read.Cut;
import nsp.vm.Heap;
import nsp.vm.Layout;
import nsp.vm.Slot;

/** The objects that a container hands out in place of the app's own. They are read by their fields, like any other. */
public final class Proxies {
    private static final String SPRING_PROXY = "org.springframework.aop.SpringProxy";
    /** A subclass that is the object itself, and not a stand-in for another. */
    private static final Pattern ENHANCED = Pattern.compile(
            ".*\\$\\$(SpringCGLIB|EnhancerBySpringCGLIB|EnhancerByGuice)\\$\\$.*|.*\\$\\$_WeldSubclass");

    private static final ClassValue<Boolean> IS_PROXY = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return implementsNamed(type, SPRING_PROXY);
        }
    };

    private Proxies() {}

    static boolean implementsNamed(Class<?> type, String name) {
        Set<Class<?>> interfaces = new HashSet<>();
        Heap.addInterfaces(type, interfaces);
        return interfaces.stream().anyMatch(face -> face.getName().equals(name));
    }

    /** Whether calls pass through it to another object, with transactions, caching and the like on the way. */
    public static boolean isProxy(Class<?> type) {
        return IS_PROXY.get(type);
    }

    /** The class that the programmer wrote, for one that a container has derived from it. */
    public static Class<?> declaredClass(Class<?> type) {
        Class<?> declared = type;
        while (declared.getName().contains("$$")
                && ENHANCED.matcher(declared.getName()).matches()) {
            declared = declared.getSuperclass();
        }
        return declared;
    }

    /** The object behind a proxy. One that exists only within a request, or is made on demand, cannot be read. */
    public static Object target(Object proxy) {
        Object handler = Layout.follow(proxy, proxy instanceof Proxy ? "h" : "CGLIB$CALLBACK_0");
        Object source = Layout.follow(handler, "advised", "targetSource");
        Slot target = Layout.of(source.getClass()).find("target");
        return target == null ? Cut.Gap.UNREADABLE : target.read(source);
    }

    /** The interfaces of the app's own that a proxy made by the JDK implements. */
    public static List<Class<?>> appInterfaces(Class<?> type, Origins origins) {
        List<Class<?>> found = new ArrayList<>(Proxy.isProxyClass(type) ? List.of(type.getInterfaces()) : List.of());
        found.removeIf(face -> origins.get(face) != Origin.APP);
        return found;
    }
}
