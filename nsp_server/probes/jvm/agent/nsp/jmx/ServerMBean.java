package nsp.jmx;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import javax.management.Attribute;
import javax.management.AttributeNotFoundException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import nsp.act.Overload;
import nsp.act.Overload.Reversibility;
import nsp.act.Types;
import nsp.find.Origins;
import nsp.read.Contents;
import nsp.wire.Keys;

/** An MBean that the app has registered. */
final class ServerMBean implements MBean {
    /** The JVM's own, some of which load code or write files. */
    private static final Pattern PLATFORM =
            Pattern.compile("java\\..*|jdk\\..*|com\\.sun\\.management|JMImplementation");
    /** Getters of other types hand out the app's machinery, and may make it first. */
    private static final Pattern DATA = Pattern.compile("[a-z]+|\\[+[A-Z]|(\\[+L)?("
            + "java\\.lang\\.(String|Boolean|Byte|Character|Short|Integer|Long|Float|Double|Number|Object)"
            + "|java\\.(math|time)\\.\\w+|java\\.util\\.(Date|List|Set|Map|Collection|UUID)"
            + "|javax\\.management\\.(ObjectName|openmbean\\.\\w+));?");

    private static final List<Class<?>> PRIMITIVES = List.of(
            void.class,
            boolean.class,
            byte.class,
            char.class,
            short.class,
            int.class,
            long.class,
            float.class,
            double.class);

    private final MBeanServer server;
    private final ObjectName name;
    private String[] readable;
    private Map<String, List<Overload>> operations;

    private ServerMBean(MBeanServer server, ObjectName name) {
        this.server = server;
        this.name = name;
    }

    /** By canonical name. `known` are used again where they still stand for the same name. */
    static Map<String, MBean> all(Map<String, MBean> known) {
        Map<String, MBean> found = new TreeMap<>();
        for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
            for (ObjectName name : server.queryNames(null, null)) {
                MBean bean = known.get(name.getCanonicalName());
                if (bean instanceof ServerMBean && ((ServerMBean) bean).name == name) {
                    found.putIfAbsent(name.getCanonicalName(), bean);
                } else if (!PLATFORM.matcher(name.getDomain()).matches()) {
                    found.putIfAbsent(name.getCanonicalName(), new ServerMBean(server, name));
                }
            }
        }
        return found;
    }

    /** The one of that name, or for a pattern a map of them, by the values of the properties that have a wildcard. */
    static Object select(String text, Map<String, MBean> beans) throws MalformedObjectNameException {
        ObjectName pattern;
        try {
            pattern = new ObjectName(text);
        } catch (MalformedObjectNameException e) {
            return Contents.MISSING;
        }
        if (!pattern.isPattern()) {
            return beans.containsKey(pattern.getCanonicalName())
                    ? beans.get(pattern.getCanonicalName())
                    : Contents.MISSING;
        }
        Map<String, MBean> matching = new TreeMap<>();
        Map<String, MBean> labelled = new TreeMap<>();
        for (Map.Entry<String, MBean> bean : beans.entrySet()) {
            ObjectName name = bean.getValue() instanceof ServerMBean
                    ? ((ServerMBean) bean.getValue()).name
                    : new ObjectName(bean.getKey());
            if (pattern.apply(name)) {
                matching.put(bean.getKey(), bean.getValue());
                labelled.put(label(name, pattern), bean.getValue());
            }
        }
        return Contents.of(Contents.Kind.MAP, labelled.size() == matching.size() ? labelled : matching);
    }

    private static String label(ObjectName name, ObjectName pattern) {
        StringJoiner label = new StringJoiner(" ").setEmptyValue(name.getCanonicalName());
        for (String property : new TreeMap<>(pattern.getKeyPropertyList()).keySet()) {
            String value = name.getKeyProperty(property);
            if (pattern.isPropertyValuePattern(property)) {
                label.add(value.startsWith("\"") ? ObjectName.unquote(value) : value);
            }
        }
        return label.toString();
    }

    @Override
    public Contents attributes() throws JMException {
        describe();
        Map<String, Object> values = new TreeMap<>();
        for (Attribute attribute : server.getAttributes(name, readable).asList()) {
            Object value = attribute.getValue();
            // An attribute of type Object is often the managed object itself.
            if (value == null || value instanceof Enum || Origins.isJdk(value.getClass())) {
                values.put(attribute.getName(), plain(value));
            }
        }
        return Contents.of(Contents.Kind.FIELDS, values);
    }

    @Override
    public Object attribute(String attribute) throws JMException {
        try {
            return plain(server.getAttribute(name, attribute));
        } catch (AttributeNotFoundException | InstanceNotFoundException e) {
            return Contents.MISSING;
        }
    }

    @Override
    public Map<String, List<Overload>> operations() throws JMException {
        describe();
        return operations;
    }

    private synchronized void describe() throws JMException {
        if (operations != null) {
            return;
        }
        MBeanInfo info = server.getMBeanInfo(name);
        Map<String, List<Overload>> offered = new TreeMap<>();
        for (MBeanOperationInfo operation : info.getOperations()) {
            offer(operation, offered);
        }
        List<String> names = new ArrayList<>();
        for (MBeanAttributeInfo attribute : info.getAttributes()) {
            String type = String.valueOf(attribute.getType());
            if (attribute.isReadable() && DATA.matcher(type).matches()) {
                names.add(attribute.getName());
            }
            if (attribute.isWritable() && typeOf(type) != null && Types.isScalar(typeOf(type))) {
                Overload setter = setter(attribute);
                offered.putIfAbsent(setter.name, List.of(setter));
            }
        }
        readable = names.toArray(new String[0]);
        operations = offered;
    }

    private void offer(MBeanOperationInfo info, Map<String, List<Overload>> offered) {
        String[] signature = Arrays.stream(info.getSignature())
                .map(MBeanParameterInfo::getType)
                .toArray(String[]::new);
        Class<?>[] types = Arrays.stream(signature).map(ServerMBean::typeOf).toArray(Class<?>[]::new);
        if (Arrays.asList(types).contains(null)) {
            return;
        }
        List<String> names = new ArrayList<>();
        for (MBeanParameterInfo parameter : info.getSignature()) {
            boolean isNamed =
                    parameter.getName() != null && !parameter.getName().isEmpty();
            names.add(Keys.firstFree(isNamed ? parameter.getName() : "p" + names.size(), names::contains));
        }
        Class<?> returns = typeOf(info.getReturnType()) == null ? Object.class : typeOf(info.getReturnType());
        Reversibility risk =
                info.getImpact() == MBeanOperationInfo.INFO ? Reversibility.READ : Reversibility.IRREVERSIBLE_WRITE;
        List<Overload> overloads = offered.computeIfAbsent(info.getName(), same -> new ArrayList<>());
        if (overloads.stream().noneMatch(other -> Arrays.equals(other.types, types))) {
            overloads.add(new Operation(
                    info.getName(),
                    types,
                    names,
                    returns,
                    risk,
                    arguments -> asApp(() -> plain(server.invoke(name, info.getName(), arguments, signature)))));
        }
    }

    /** The state holds the old value of an attribute that can also be read. */
    private Overload setter(MBeanAttributeInfo info) {
        String attribute = info.getName();
        return new Operation(
                "set" + Character.toUpperCase(attribute.charAt(0)) + attribute.substring(1),
                new Class<?>[] {typeOf(info.getType())},
                List.of("value"),
                void.class,
                info.isReadable() ? Reversibility.REVERSIBLE_WRITE : Reversibility.IRREVERSIBLE_WRITE,
                arguments -> asApp(() -> {
                    server.setAttribute(name, new Attribute(attribute, arguments[0]));
                    return null;
                }));
    }

    private static Object asApp(Callable<Object> call) throws Exception {
        try {
            return call.call();
        } catch (JMException | JMRuntimeException e) {
            throw new InvocationTargetException(e.getCause() == null ? e : e.getCause());
        }
    }

    /** Null for a type that a client has no way to give. */
    private static Class<?> typeOf(String name) {
        if (name == null || !DATA.matcher(name).matches() || name.contains("javax.")) {
            return null;
        }
        try {
            return Class.forName(name, false, null);
        } catch (ClassNotFoundException e) {
            return PRIMITIVES.stream()
                    .filter(type -> type.getName().equals(name))
                    .findFirst()
                    .orElse(null);
        }
    }

    /** Open types, as the maps and lists that they stand for. */
    private static Object plain(Object value) {
        Map<String, Object> members = new LinkedHashMap<>();
        if (value instanceof CompositeData) {
            CompositeData data = (CompositeData) value;
            data.getCompositeType().keySet().forEach(item -> members.put(item, plain(data.get(item))));
            return Contents.of(Contents.Kind.FIELDS, members);
        }
        if (value instanceof TabularData) {
            TabularData table = (TabularData) value;
            if (!table.getTabularType().getRowType().keySet().equals(Set.of("key", "value"))) {
                return plain(table.values().toArray(new CompositeData[0]));
            }
            Map<Object, Object> map = new LinkedHashMap<>();
            table.values()
                    .forEach(row ->
                            map.put(((CompositeData) row).get("key"), plain(((CompositeData) row).get("value"))));
            return map;
        }
        if (value instanceof CompositeData[] || value instanceof TabularData[]) {
            return Arrays.stream((Object[]) value).map(ServerMBean::plain).toArray();
        }
        return value;
    }
}
