package nsp.wire;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import nsp.vm.Vm;

/** Writes one message as UTF-8, after four bytes of length. */
public final class JsonWriter {
    /** A value that writes itself. */
    public interface Part {
        void writeTo(JsonWriter out);
    }

    private static final int HEADER = 4;

    private byte[] bytes = new byte[256];
    private int size = HEADER;

    /** The value as it is now, to be sent later inside another. */
    public static JsonWriter of(Object value) {
        JsonWriter out = new JsonWriter();
        out.value(value);
        return out;
    }

    /** Two unlike checksums, since a MessageDigest would set up the app's security providers. */
    public String digest() {
        Checksum first = new CRC32();
        Checksum second = new CRC32C();
        first.update(bytes, HEADER, size - HEADER);
        second.update(bytes, HEADER, size - HEADER);
        return Long.toHexString(first.getValue() << Integer.SIZE | second.getValue());
    }

    /** The escape that JSON needs for a character, spelled as the daemon spells it in keys, or null. */
    static String escape(char character) {
        if (character >= ' ' && character != '"' && character != '\\') {
            return null;
        }
        int known = "\"\\\b\f\n\r\t".indexOf(character);
        return known >= 0
                ? "\\" + "\"\\bfnrt".charAt(known)
                : "\\u00" + Character.forDigit(character >> 4, 16) + Character.forDigit(character & 15, 16);
    }

    public void sendTo(int connection) {
        for (int i = 0; i < HEADER; i++) {
            bytes[i] = (byte) (size - HEADER >> 24 - 8 * i);
        }
        Vm.transmit(connection, bytes, size);
    }

    public JsonWriter raw(String ascii) {
        reserve(ascii.length());
        for (int i = 0; i < ascii.length(); i++) {
            bytes[size++] = (byte) ascii.charAt(i);
        }
        return this;
    }

    /** Adds a comma, unless this is the first item. */
    public JsonWriter item() {
        return bytes[size - 1] == '{' || bytes[size - 1] == '[' ? this : raw(",");
    }

    public JsonWriter member(CharSequence name) {
        item().string(name);
        return raw(":");
    }

    public void value(Object value) {
        if (value instanceof String) {
            string((String) value);
        } else if (value instanceof JsonWriter) {
            JsonWriter inner = (JsonWriter) value;
            reserve(inner.size);
            System.arraycopy(inner.bytes, HEADER, bytes, size, inner.size - HEADER);
            size += inner.size - HEADER;
        } else if (value instanceof Part) {
            ((Part) value).writeTo(this);
        } else if (value instanceof Double || value instanceof Float) {
            boolean isFinite = Double.isFinite(((Number) value).doubleValue());
            raw(isFinite ? value.toString() : "{\"$double\":\"" + value + "\"}");
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            raw(String.valueOf(value));
        } else if (value instanceof Map) {
            raw("{");
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                member((String) entry.getKey()).value(entry.getValue());
            }
            raw("}");
        } else {
            raw("[");
            for (Object item : (Collection<?>) value) {
                item().value(item);
            }
            raw("]");
        }
    }

    private void string(CharSequence text) {
        raw("\"");
        for (int i = 0, length = text.length(); i < length; i++) {
            char character = text.charAt(i);
            reserve(4);
            if (character >= 0x80) {
                int point = Character.codePointAt(text, i);
                i += Character.charCount(point) - 1;
                encode(point == character && Character.isSurrogate(character) ? 0xFFFD : point);
            } else if (escape(character) == null) {
                bytes[size++] = (byte) character;
            } else {
                raw(escape(character));
            }
        }
        raw("\"");
    }

    private void encode(int point) {
        int following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        bytes[size++] = (byte) (0xFF80 >> following | point >> 6 * following);
        while (following-- > 0) {
            bytes[size++] = (byte) (0x80 | point >> 6 * following & 0x3F);
        }
    }

    private void reserve(int count) {
        if (size + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + count, size + size / 2));
        }
    }
}
