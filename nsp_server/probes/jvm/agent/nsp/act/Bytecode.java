package nsp.act;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import nsp.act.Overload.Reversibility;
import nsp.read.Shapes;
import nsp.vm.ConstantPool;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Vm;

/** What the bytecode that the JVM runs shows about a method. Whatever it does not show is irreversible. */
public final class Bytecode {
    private static final int ALOAD_0 = 0x2a;
    private static final int IFEQ = 0x99;
    private static final int GOTO = 0xa7;
    private static final int RETURN = 0xb1;
    private static final int GETSTATIC = 0xb2;
    private static final int PUTSTATIC = 0xb3;
    private static final int PUTFIELD = 0xb5;
    private static final int INVOKEVIRTUAL = 0xb6;
    private static final int INVOKESTATIC = 0xb8;
    private static final int INVOKEINTERFACE = 0xb9;
    private static final int IFNULL = 0xc6;
    private static final int IFNONNULL = 0xc7;

    private static final Pattern REMOVES = Pattern.compile("remove.*|clear|poll");
    private static final Pattern CHANGES = Pattern.compile("(remove|add|put|compute|offer).*|clear|poll|merge|push");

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
            // An argument that is an object is made by one of the app's constructors.
            boolean isRead = code.length > 0
                    && !Modifier.isSynchronized(method.method.getModifiers())
                    && Arrays.stream(method.types).allMatch(Types::isScalar)
                    && onlyReads(code, owner);
            return isRead ? Reversibility.READ : Reversibility.IRREVERSIBLE_WRITE;
        }
        return onlySets(code, method, owner) ? Reversibility.REVERSIBLE_WRITE : Reversibility.IRREVERSIBLE_WRITE;
    }

    /**
     * Whether a class's code may change the collection in one of its static fields, once it is initialised. The code is
     * searched rather than decoded, so a stray match errs towards yes.
     */
    public static boolean changesCollection(Slot field) {
        if (!field.isPrivate()) {
            return !field.read(null).getClass().getName().matches(".*(Immutable|Unmodifiable|Empty|Arrays\\$).*");
        }
        for (JavaMethod method : JavaMethod.declared(field.owner, 0)) {
            // A private helper that only adds is most often the initialiser's.
            boolean isHelper = method.isStatic() && Modifier.isPrivate(method.method.getModifiers());
            byte[] code = Vm.bytecodes(field.owner, method.signature);
            if (mentions(code, field.owner, GETSTATIC, field.name::equals)
                    && mentions(code, field.owner, -1, (isHelper ? REMOVES : CHANGES).asMatchPredicate())) {
                return true;
            }
        }
        return false;
    }

    /** An opcode of -1 stands for the calls of instance methods. */
    private static boolean mentions(byte[] code, Class<?> owner, int opcode, Predicate<String> isWanted) {
        for (int at = 0; at + 2 < code.length; at++) {
            int found = code[at] & 0xFF;
            boolean fits = opcode < 0 ? found == INVOKEVIRTUAL || found == INVOKEINTERFACE : found == opcode;
            int reference = fits ? ConstantPool.index(code, at + 1) : 0;
            if (fits
                    && POOLS.get(owner).isMember(reference)
                    && isWanted.test(POOLS.get(owner).memberName(reference))) {
                return true;
            }
        }
        return false;
    }

    /** With no jump backwards, it is sure to end. */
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
            boolean isJump = opcode >= IFEQ && opcode <= GOTO || opcode == IFNULL || opcode == IFNONNULL;
            if (length == 0 || isJump && (short) ConstantPool.index(code, at + 1) <= 0) {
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
