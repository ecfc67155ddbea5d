package nsp.vm;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;
import nsp.find.Origins;
import nsp.wire.Keys;

/** The names of a method's parameters: from `-parameters`, else from the debug tables of `-g`, else `arg0`, `arg1`. */
public final class ParameterNames {
    /** A row of a method's table of variables (JVMS 4.7.13). */
    private static final class Local {
        final int start;
        final int end;
        final int slot;
        final String name;

        Local(byte[] row, ConstantPool pool) {
            start = ConstantPool.index(row, 0);
            end = start + ConstantPool.index(row, 2);
            slot = ConstantPool.index(row, 8);
            name = pool.text(ConstantPool.index(row, 4));
        }
    }

    /** By a method's name and descriptor. */
    private static final ClassValue<NavigableMap<String, List<Local>>> LOCALS = new ClassValue<>() {
        @Override
        protected NavigableMap<String, List<Local>> computeValue(Class<?> type) {
            NavigableMap<String, List<Local>> locals = new TreeMap<>();
            try {
                read(new DataInputStream(new ByteArrayInputStream(classFile(type))), locals);
            } catch (IOException | RuntimeException e) {
                // A class need not come from a file.
            }
            return locals;
        }
    };

    private ParameterNames() {}

    public static List<String> of(Executable method, String signature) {
        List<String> names = new ArrayList<>();
        int slot = Modifier.isStatic(method.getModifiers()) ? 0 : 1;
        for (Parameter parameter : method.getParameters()) {
            String name = parameter.isNamePresent() ? null : variable(method.getDeclaringClass(), signature, slot, 0);
            names.add(Keys.firstFree(name == null ? parameter.getName() : name, names::contains));
            slot += parameter.getType() == long.class || parameter.getType() == double.class ? 2 : 1;
        }
        return names;
    }

    /** The variable in a slot at a place in the bytecode, or null. `method` is a name and a descriptor's start. */
    public static String variable(Class<?> type, String method, int slot, int position) {
        for (List<Local> locals :
                LOCALS.get(type).subMap(method, method + Character.MAX_VALUE).values()) {
            for (Local local : locals) {
                if (local.slot == slot && local.start <= position && position < local.end) {
                    return local.name;
                }
            }
        }
        return null;
    }

    /** The constructor that takes these fields in this order, or null. Where types repeat, names must agree too. */
    public static Constructor<?> constructorFor(Class<?> type, List<Field> fields) {
        Class<?>[] types = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(types);
            List<String> names = of(
                    constructor,
                    "<init>" + MethodType.methodType(void.class, types).toMethodDescriptorString());
            boolean isUnambiguous = new HashSet<>(List.of(types)).size() == types.length;
            return isUnambiguous
                            || names.equals(fields.stream().map(Field::getName).collect(Collectors.toList()))
                    ? constructor
                    : null;
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    /** From disk where that can be done, because a class loader is the app's code, and a closed one may complain. */
    private static byte[] classFile(Class<?> type) throws IOException {
        String name = type.getName().replace('.', '/') + ".class";
        String source = Origins.sourceOf(type);
        File origin =
                new File(source == null ? "" : URLDecoder.decode(source.replace("+", "%2B"), StandardCharsets.UTF_8));
        if (origin.isDirectory()) {
            return Files.readAllBytes(new File(origin, name).toPath());
        }
        try (ZipFile jar = origin.isFile() ? new ZipFile(origin) : null;
                InputStream file =
                        jar == null ? type.getResourceAsStream("/" + name) : jar.getInputStream(jar.getEntry(name))) {
            return file.readAllBytes();
        }
    }

    /** JVMS 4.1: the version, the pool, the flags and supertypes, then the fields and the methods. */
    private static void read(DataInputStream in, Map<String, List<Local>> locals) throws IOException {
        in.skipBytes(8);
        ConstantPool pool = new ConstantPool(in, in.readUnsignedShort());
        in.skipBytes(6);
        in.skipBytes(2 * in.readUnsignedShort());
        for (int table = 0; table < 2; table++) {
            for (int members = in.readUnsignedShort(); members > 0; members--) {
                in.skipBytes(2);
                readAttributes(in, pool, pool.text(in.readUnsignedShort()) + pool.text(in.readUnsignedShort()), locals);
            }
        }
    }

    private static void readAttributes(
            DataInputStream in, ConstantPool pool, String member, Map<String, List<Local>> locals) throws IOException {
        for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
            String kind = pool.text(in.readUnsignedShort());
            int size = in.readInt();
            if (kind.equals("Code")) {
                in.skipBytes(4);
                in.skipBytes(in.readInt());
                in.skipBytes(8 * in.readUnsignedShort());
                readAttributes(in, pool, member, locals);
            } else if (kind.equals("LocalVariableTable")) {
                for (int variables = in.readUnsignedShort(); variables > 0; variables--) {
                    locals.computeIfAbsent(member, same -> new ArrayList<>()).add(new Local(in.readNBytes(10), pool));
                }
            } else {
                in.skipBytes(size);
            }
        }
    }
}
