package jdk.internal.misc;

/** What the agent uses of the JDK's own class. It is only compiled against, as `--release` hides the real one. */
public abstract class Unsafe {
    public static native Unsafe getUnsafe();

    public native long objectFieldOffset(Class<?> owner, String name);

    /** Java 11's name for {@link #getReference}. */
    public native Object getObject(Object holder, long offset);

    public native Object getReference(Object holder, long offset);

    public native boolean getBoolean(Object holder, long offset);

    public native byte getByte(Object holder, long offset);

    public native char getChar(Object holder, long offset);

    public native short getShort(Object holder, long offset);

    public native int getInt(Object holder, long offset);

    public native long getLong(Object holder, long offset);

    public native float getFloat(Object holder, long offset);

    public native double getDouble(Object holder, long offset);

    public native void putBoolean(Object holder, long offset, boolean value);
}
