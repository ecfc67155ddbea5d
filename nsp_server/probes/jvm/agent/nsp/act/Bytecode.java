package nsp.act;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import nsp.act.Overload.Reversibility;
import nsp.read.Shapes;
import nsp.vm.ConstantPool;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Vm;

/** What the bytecode that the JVM runs shows about a method. Whatever it does not show is irreversible. */
final class Bytecode {
    private static final int ALOAD_0 = 0x2a;
    private static final int RETURN = 0xb1;
    private static final int GETSTATIC = 0xb2;
    private static final int PUTSTATIC = 0xb3;
    private static final int PUTFIELD = 0xb5;
    private static final int INVOKEVIRTUAL = 0xb6;
    private static final int INVOKESTATIC = 0xb8;

    /** The length of each opcode (JVMS 7) that only loads, computes, branches or returns, and 0 for the rest. */
    private static final String HARMLESS = ""
            + "1111111111111111" + "2323322222111111" + "1111111111111111" + "1111112222211111"
            + "1111111111111110" + "0000000111111111" + "1111111111111111" + "1111111111111111"
            + "1111311111111111" + "1111111113333333" + "3333333300001111" + "1100300000000010" + "33000033";

    /** Methods of the JDK that cannot be overridden and change nothing. */
    private static final Pattern PURE = Pattern.compile(String.join(
            "|",
            "java\\.util\\.concurrent\\.atomic\\.Atomic(Integer|Long|Boolean|Reference)\\.get",
            "java\\.lang\\.Math\\.(?!random)\\w+",
            "java\\.lang\\.String\\.(length|isEmpty|equals|charAt|startsWith|endsWith|substring|trim)",
            "java\\.lang\\.(Boolean|Integer|Long|Double)\\.(valueOf|\\w+Value)",
            "kotlin\\.jvm\\.internal\\.Intrinsics\\.checkNotNull\\w*"));

    private static final ClassValue<ConstantPool> POOLS = new ClassValue<>() {
        @Override
        protected ConstantPool computeValue(Class<?> type) {
            try {
                return new ConstantPool(
                        new DataInputStream(new ByteArrayInputStream(Vm.constantPool(type))), Integer.MAX_VALUE);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    private Bytecode() {}

    static Reversibility of(JavaMethod method) {
        Class<?> owner = method.method.getDeclaringClass();
        byte[] code = Vm.bytecodes(owner, method.signature);
        if (method.returns != void.class) {
            return code.length > 0 && onlyReads(code, owner) ? Reversibility.READ : Reversibility.IRREVERSIBLE_WRITE;
        }
        return onlySets(code, method, owner) ? Reversibility.REVERSIBLE_WRITE : Reversibility.IRREVERSIBLE_WRITE;
    }

    private static boolean onlyReads(byte[] code, Class<?> owner) {
        for (int at = 0; at < code.length; ) {
            int opcode = code[at] & 0xFF;
            int length = opcode < HARMLESS.length() ? HARMLESS.charAt(opcode) - '0' : 0;
            if (opcode == GETSTATIC) {
                length = ownField(code, at, owner) == null ? 0 : 3;
            } else if (opcode == INVOKEVIRTUAL || opcode == INVOKESTATIC) {
                ConstantPool pool = POOLS.get(owner);
                int reference = ConstantPool.index(code, at + 1);
                length = PURE.matcher(pool.owner(reference) + "." + pool.memberName(reference))
                                .matches()
                        ? 3
                        : 0;
            }
            if (length == 0) {
                return false;
            }
            at += length;
        }
        return true;
    }

    /** `this.field = value` and nothing else, where the state shows the field as a value that can be set back. */
    private static boolean onlySets(byte[] code, JavaMethod method, Class<?> owner) {
        int store = method.isStatic() ? 1 : 2;
        if (method.types.length != 1 || code.length != store + 4 || (code[store + 3] & 0xFF) != RETURN) {
            return false;
        }
        // The short loads of each type come in fours, one for each of the first slots.
        int load = (code[store - 1] & 0xFF) - 0x1a;
        boolean loadsArgument =
                load >= 0 && load < 20 && load % 4 == store - 1 && (method.isStatic() || code[0] == ALOAD_0);
        Slot field = loadsArgument && (code[store] & 0xFF) == (method.isStatic() ? PUTSTATIC : PUTFIELD)
                ? ownField(code, store, owner)
                : null;
        return field != null && Shapes.nameOf(field) != null && Types.isScalar(method.types[0]);
    }

    /** Touching another class's static could run its initialiser. */
    private static Slot ownField(byte[] code, int at, Class<?> owner) {
        ConstantPool pool = POOLS.get(owner);
        int reference = ConstantPool.index(code, at + 1);
        return pool.owner(reference).equals(owner.getName()) ? Layout.of(owner).find(pool.memberName(reference)) : null;
    }
}
