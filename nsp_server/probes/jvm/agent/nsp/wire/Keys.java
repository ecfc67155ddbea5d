package nsp.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Spells state keys as nsp_server/model/keys.py does. */
public final class Keys {
    private Keys() {}

    public static String root(String name, Set<String> reserved) {
        StringBuilder key = new StringBuilder();
        for (char character : name.toCharArray()) {
            key.append(isNamePart(character) ? character : '_');
        }
        String cleaned = isName(key.toString()) ? key.toString() : "_" + key;
        return reserved.contains(cleaned) ? cleaned + "_" : cleaned;
    }

    public static String firstFree(String key, Predicate<String> isTaken) {
        String free = key;
        for (int number = 2; isTaken.test(free); number++) {
            free = key + "_" + number;
        }
        return free;
    }

    public static String child(String parent, String name) {
        return append(new StringBuilder(parent), name).toString();
    }

    public static StringBuilder append(StringBuilder key, String name) {
        if (isName(name)) {
            return key.append(key.length() == 0 ? "" : ".").append(name);
        }
        key.append("[\"");
        for (int i = 0; i < name.length(); i++) {
            String escape = JsonWriter.escape(name.charAt(i));
            if (escape == null) {
                key.append(name.charAt(i));
            } else {
                key.append(escape);
            }
        }
        return key.append("\"]");
    }

    static boolean isNamePart(char c) {
        return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '$';
    }

    private static boolean isName(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (!isNamePart(name.charAt(i))) {
                return false;
            }
        }
        return !name.isEmpty() && !Character.isDigit(name.charAt(0));
    }

    /** The key, the keys above it, and the empty key of the whole state. */
    public static List<String> lineage(String key) {
        List<String> lineage = new ArrayList<>(List.of("", key));
        for (int i = 1; i < key.length(); i++) {
            if (key.charAt(i) == '.' || key.charAt(i) == '[') {
                lineage.add(key.substring(0, i));
            }
        }
        return lineage;
    }

    /** With U+FFFD for each lone surrogate, as the daemon will see it. */
    public static String wellFormed(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (Character.isSurrogate(name.charAt(i))) {
                return name.replaceAll("\\p{Cs}", "\uFFFD");
            }
        }
        return name;
    }
}
