package nsp;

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
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;

/** The names of a method's parameters: from `-parameters`, else from the debug tables of `-g`, else `arg0`, `arg1`. */
final class ParameterNames {
    /** By a method's name and descriptor, a space, and the variable's slot. */
    private static final ClassValue<Map<String, String>> LOCALS = new ClassValue<>() {
        @Override
        protected Map<String, String> computeValue(Class<?> type) {
            Map<String, String> locals = new HashMap<>();
            try {
                read(new DataInputStream(new ByteArrayInputStream(classFile(type))), locals);
            } catch (IOException | RuntimeException e) {
                // A class need not come from a file.
            }
            return locals;
        }
    };

    private ParameterNames() {}

    static List<String> of(Executable method, String signature) {
        List<String> names = new ArrayList<>();
        int slot = Modifier.isStatic(method.getModifiers()) ? 0 : 1;
        for (Parameter parameter : method.getParameters()) {
            Map<String, String> locals = parameter.isNamePresent() ? Map.of() : LOCALS.get(method.getDeclaringClass());
            names.add(
                    Keys.firstFree(locals.getOrDefault(signature + " " + slot, parameter.getName()), names::contains));
            slot += parameter.getType() == long.class || parameter.getType() == double.class ? 2 : 1;
        }
        return names;
    }

    /** The constructor that takes these fields in this order, or null. Where types repeat, names must agree too. */
    static Constructor<?> constructorFor(Class<?> type, List<Field> fields) {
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
    private static void read(DataInputStream in, Map<String, String> locals) throws IOException {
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

    private static void readAttributes(DataInputStream in, ConstantPool pool, String member, Map<String, String> locals)
            throws IOException {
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
                    byte[] variable = in.readNBytes(10);
                    if (ConstantPool.index(variable, 0) == 0) {
                        locals.put(
                                member + " " + ConstantPool.index(variable, 8),
                                pool.text(ConstantPool.index(variable, 4)));
                    }
                }
            } else {
                in.skipBytes(size);
            }
        }
    }
}
