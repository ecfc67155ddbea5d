package nsp.jmx;

import java.lang.management.ClassLoadingMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.OperatingSystemMXBean;
import java.lang.management.PlatformManagedObject;
import java.lang.management.RuntimeMXBean;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import nsp.act.Overload;
import nsp.read.Contents;

/**
 * One of the JVM's own MBeans. They are read directly: making the platform's MBean server would also start
 * java.util.logging, which an app may mean to set up its own way.
 */
final class PlatformMBean implements MBean {
    static final Map<String, MBean> ALL = new TreeMap<>();

    static {
        add(MemoryMXBean.class, "HeapMemoryUsage NonHeapMemoryUsage", "gc");
        add(
                ThreadMXBean.class,
                "ThreadCount DaemonThreadCount PeakThreadCount TotalStartedThreadCount",
                "findDeadlockedThreads",
                "resetPeakThreadCount");
        add(RuntimeMXBean.class, "Uptime StartTime VmName VmVendor VmVersion SpecVersion");
        add(ClassLoadingMXBean.class, "LoadedClassCount TotalLoadedClassCount UnloadedClassCount");
        add(OperatingSystemMXBean.class, "Name Version Arch AvailableProcessors SystemLoadAverage");
        add(GarbageCollectorMXBean.class, "CollectionCount CollectionTime");
        add(MemoryPoolMXBean.class, "Usage");
    }

    private final Object bean;
    private final Map<String, Method> getters = new LinkedHashMap<>();
    private final Map<String, List<Overload>> operations = new TreeMap<>();

    private PlatformMBean(Object bean) {
        this.bean = bean;
    }

    private static void add(Class<? extends PlatformManagedObject> type, String attributes, String... operations) {
        for (PlatformManagedObject managed : ManagementFactory.getPlatformMXBeans(type)) {
            if (managed instanceof MemoryPoolMXBean && ((MemoryPoolMXBean) managed).getType() != MemoryType.HEAP) {
                continue;
            }
            PlatformMBean bean = new PlatformMBean(managed);
            for (String name : attributes.split(" ")) {
                bean.getters.put(name, method(type, "get" + name));
            }
            for (String name : operations) {
                Method method = method(type, name);
                Overload.Reversibility risk = method.getReturnType() == void.class
                        ? Overload.Reversibility.IRREVERSIBLE_WRITE
                        : Overload.Reversibility.READ;
                bean.operations.put(
                        name,
                        List.of(new Operation(
                                name,
                                new Class<?>[0],
                                List.of(),
                                method.getReturnType(),
                                risk,
                                arguments -> method.invoke(managed))));
            }
            ALL.put(managed.getObjectName().getCanonicalName(), bean);
        }
    }

    private static Method method(Class<?> type, String name) {
        try {
            return type.getMethod(name);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public Contents attributes() throws ReflectiveOperationException {
        Map<String, Object> values = new LinkedHashMap<>();
        for (String name : getters.keySet()) {
            values.put(name, attribute(name));
        }
        return Contents.of(Contents.Kind.FIELDS, values);
    }

    @Override
    public Object attribute(String name) throws ReflectiveOperationException {
        return getters.containsKey(name) ? getters.get(name).invoke(bean) : Contents.MISSING;
    }

    @Override
    public Map<String, List<Overload>> operations() {
        return operations;
    }
}
