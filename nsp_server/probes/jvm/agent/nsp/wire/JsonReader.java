package nsp.wire;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON into maps, lists, strings, booleans, Long, BigInteger and Double. */
public class JsonReader {
    final String text;
    int position;

    public JsonReader(String text) {
        this.text = text;
    }

    @SuppressWarnings("unchecked")
    public static <T> T get(Object object, String name) {
        return (T) ((Map<?, ?>) object).get(name);
    }

    public final Object value() {
        if (take("{")) {
            return object();
        }
        if (take("[")) {
            List<Object> items = new ArrayList<>();
            while (more("]", items.isEmpty())) {
                items.add(value());
            }
            return items;
        }
        if (take("true")) {
            return true;
        }
        if (take("false")) {
            return false;
        }
        if (take("null")) {
            return null;
        }
        return peek() == '"' ? string() : number();
    }

    /** The next character that is not a space, or 0 at the end. */
    final char peek() {
        while (position < text.length() && text.charAt(position) <= ' ') {
            position++;
        }
        return position < text.length() ? text.charAt(position) : 0;
    }

    final boolean take(String token) {
        boolean found = peek() == token.charAt(0) && text.startsWith(token, position);
        position += found ? token.length() : 0;
        return found;
    }

    final void expect(String token) {
        if (!take(token)) {
            throw fault("`" + token + "`");
        }
    }

    /** Steps to the next item of a list, or past its end. */
    final boolean more(String closer, boolean isFirst) {
        if (take(closer)) {
            return false;
        }
        if (!isFirst) {
            expect(",");
        }
        return true;
    }

    final Refusal fault(String expected) {
        String shown = text.length() > 200 ? text.substring(0, 200) : text;
        return Refusal.invalid("`" + shown + "` needs " + expected + " at character " + (position + 1) + ".");
    }

    private Object object() {
        Map<String, Object> members = new LinkedHashMap<>();
        while (more("}", members.isEmpty())) {
            String name = string();
            expect(":");
            members.put(name, value());
        }
        Object tagged = members.size() == 1 ? members.get("$double") : null;
        boolean isDouble = tagged instanceof String && ((String) tagged).matches("NaN|-?(Infinity|[0-9.]+(e\\+\\d+)?)");
        return isDouble ? Double.valueOf((String) tagged) : members;
    }

    private String string() {
        expect("\"");
        StringBuilder read = new StringBuilder();
        try {
            for (char next = text.charAt(position++); next != '"'; next = text.charAt(position++)) {
                read.append(next == '\\' ? escaped() : next);
            }
        } catch (IndexOutOfBoundsException | NumberFormatException e) {
            throw fault("a complete string");
        }
        return read.toString();
    }

    private char escaped() {
        char code = text.charAt(position++);
        if (code != 'u') {
            return "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(code));
        }
        position += 4;
        return (char) Integer.parseInt(text, position - 4, position, 16);
    }

    private Object number() {
        int start = position;
        boolean isWhole = true;
        while (position < text.length() && "0123456789-+.eE".indexOf(text.charAt(position)) >= 0) {
            isWhole &= ".eE".indexOf(text.charAt(position++)) < 0;
        }
        try {
            if (!isWhole) {
                return Double.valueOf(text.substring(start, position));
            }
            BigInteger whole = new BigInteger(text.substring(start, position));
            return whole.bitLength() < Long.SIZE ? (Object) whole.longValue() : whole;
        } catch (NumberFormatException e) {
            throw fault("a value");
        }
    }
}
