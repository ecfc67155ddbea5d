package nsp.vm;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/** The constant pool of a class file (JVMS 4.4), as far as names go. */
public final class ConstantPool {
    private static final int TEXT = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int FIELD = 9;
    private static final int INTERFACE_METHOD = 11;
    /** The bytes that follow each tag. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final List<Object> entries = new ArrayList<>();
    private final BitSet members = new BitSet();

    /** Reads until the pool has `count` entries or the bytes end. */
    public ConstantPool(DataInputStream in, int count) throws IOException {
        entries.add(null);
        while (entries.size() < count && in.available() > 0) {
            int tag = in.readUnsignedByte();
            members.set(entries.size(), tag >= FIELD && tag <= INTERFACE_METHOD);
            entries.add(tag == TEXT ? in.readUTF() : in.readNBytes(SIZES[tag]));
            if (tag == LONG || tag == DOUBLE) {
                entries.add(null);
            }
        }
    }

    public static int index(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) << 8 | bytes[at + 1] & 0xFF;
    }

    String text(int entry) {
        return (String) entries.get(entry);
    }

    /** Empty if there is none. */
    public String firstText(Predicate<String> isWanted) {
        return entries.stream()
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .filter(isWanted)
                .findFirst()
                .orElse("");
    }

    public boolean isMember(int entry) {
        return members.get(entry);
    }

    /** The class that a reference to a field or method names. */
    public String owner(int reference) {
        return text(link(link(reference, 0), 0)).replace('/', '.');
    }

    public String memberName(int reference) {
        return text(link(link(reference, 2), 0));
    }

    private int link(int entry, int at) {
        return index((byte[]) entries.get(entry), at);
    }
}
