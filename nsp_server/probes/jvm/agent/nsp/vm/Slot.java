package nsp.vm;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Modifier;
import jdk.internal.misc.Unsafe;

/** One field, read with no access check, no class loading and no class initialiser. */
public final class Slot {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final boolean IS_JAVA_11 = Runtime.version().feature() == 11;
    private static final long OVERRIDE = UNSAFE.objectFieldOffset(AccessibleObject.class, "override");
    private static final int SYNTHETIC = 0x1000;
    private static final int ENUM = 0x4000;

    public final Class<?> owner;
    public final String name;
    private final char kind;
    private final int modifiers;
    /** JNI's id of a static field, or the offset of an instance field. */
    private final long place;

    /** Called by the JVMTI library. */
    private Slot(Class<?> owner, String name, char kind, int modifiers, long id) {
        this.owner = owner;
        this.name = name;
        this.kind = kind;
        this.modifiers = modifiers;
        this.place = isStatic() ? id : UNSAFE.objectFieldOffset(owner, name);
    }

    public static <T extends AccessibleObject> T unlocked(T member) {
        UNSAFE.putBoolean(member, OVERRIDE, true);
        return member;
    }

    public boolean isStatic() {
        return Modifier.isStatic(modifiers);
    }

    public boolean isFinal() {
        return Modifier.isFinal(modifiers);
    }

    public boolean isPrivate() {
        return Modifier.isPrivate(modifiers);
    }

    public boolean isSynthetic() {
        return (modifiers & SYNTHETIC) != 0;
    }

    public boolean isEnumConstant() {
        return (modifiers & ENUM) != 0;
    }

    public boolean isReference() {
        return kind == 'L' || kind == '[';
    }

    /** How many of a method's variable slots its value takes. */
    public int width() {
        return kind == 'J' || kind == 'D' ? 2 : 1;
    }

    /** A static field ignores the holder. */
    public Object read(Object holder) {
        if (isStatic()) {
            return isReference() ? Vm.staticReference(owner, place) : boxed(Vm.staticBits(owner, place, kind));
        }
        // An offset into an object of another class would crash the JVM.
        if (!owner.isInstance(holder)) {
            throw new ClassCastException(name);
        }
        switch (kind) {
            case 'Z':
                return UNSAFE.getBoolean(holder, place);
            case 'B':
                return UNSAFE.getByte(holder, place);
            case 'C':
                return UNSAFE.getChar(holder, place);
            case 'S':
                return UNSAFE.getShort(holder, place);
            case 'I':
                return UNSAFE.getInt(holder, place);
            case 'J':
                return UNSAFE.getLong(holder, place);
            case 'F':
                return UNSAFE.getFloat(holder, place);
            case 'D':
                return UNSAFE.getDouble(holder, place);
            default:
                return IS_JAVA_11 ? UNSAFE.getObject(holder, place) : UNSAFE.getReference(holder, place);
        }
    }

    private Object boxed(long bits) {
        switch (kind) {
            case 'Z':
                return bits != 0;
            case 'B':
                return (byte) bits;
            case 'C':
                return (char) bits;
            case 'S':
                return (short) bits;
            case 'I':
                return (int) bits;
            case 'F':
                return (float) Double.longBitsToDouble(bits);
            case 'D':
                return Double.longBitsToDouble(bits);
            default:
                return bits;
        }
    }
}
