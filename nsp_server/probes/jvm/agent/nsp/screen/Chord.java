package nsp.screen;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import nsp.wire.Refusal;

/** A key with its modifiers, by the names that a browser gives them: `Control+a`. */
public final class Chord {
    /** The keys that make no text. Swing and JavaFX call them much the same. */
    private static final Map<String, String> CONSTANTS = Map.ofEntries(
            Map.entry("Enter", "ENTER"),
            Map.entry("Tab", "TAB"),
            Map.entry("Escape", "ESCAPE"),
            Map.entry("Backspace", "BACK_SPACE"),
            Map.entry("Delete", "DELETE"),
            Map.entry("Insert", "INSERT"),
            Map.entry("Home", "HOME"),
            Map.entry("End", "END"),
            Map.entry("PageUp", "PAGE_UP"),
            Map.entry("PageDown", "PAGE_DOWN"),
            Map.entry("ArrowUp", "UP"),
            Map.entry("ArrowDown", "DOWN"),
            Map.entry("ArrowLeft", "LEFT"),
            Map.entry("ArrowRight", "RIGHT"),
            Map.entry("ContextMenu", "CONTEXT_MENU"));

    private static final Map<String, String> CONTROL_CHARACTERS =
            Map.of("Enter", "\n", "Tab", "\t", "Escape", "\u001b", "Backspace", "\b", "Delete", "\u007f");
    private static final List<String> MODIFIERS = List.of("Alt", "Control", "Meta", "Shift");
    private static final String FUNCTION_KEY = "F([1-9]|1\\d|2[0-4])";

    public final Set<String> modifiers = new HashSet<>();
    /** The name of the toolkits' constant for the key, or null for a character that has none. */
    public final String constant;
    /** What it types, which may be nothing. */
    public final String text;
    /** For a key with no constant. */
    public final char character;

    public Chord(String keys) {
        String key = keys;
        for (int plus = key.indexOf('+'); plus > 0 && MODIFIERS.contains(key.substring(0, plus)); ) {
            modifiers.add(key.substring(0, plus));
            key = key.substring(plus + 1);
            plus = key.indexOf('+');
        }
        key = key.equals("Space") ? " " : key;
        if (key.codePointCount(0, key.length()) == 1) {
            constant = key.equals(" ") ? "SPACE" : key.matches("[a-zA-Z0-9]") ? key.toUpperCase(Locale.ROOT) : null;
            String typed = modifiers.contains("Shift") ? key.toUpperCase(Locale.ROOT) : key;
            text = isShortcut() ? "" : typed;
        } else if (CONSTANTS.containsKey(key) || key.matches(FUNCTION_KEY)) {
            constant = CONSTANTS.getOrDefault(key, key);
            text = CONTROL_CHARACTERS.getOrDefault(key, "");
        } else {
            throw Refusal.invalid(
                    "`" + keys + "` is not a key. Give a character, or a name such as Enter or Control+a.");
        }
        character = key.charAt(0);
    }

    /** The reverse, for a key that a person pressed. Null if it only types or edits text, or is a modifier. */
    public static String spell(String constant, Set<String> modifiers) {
        boolean isShortcut = !modifiers.isEmpty() && !modifiers.equals(Set.of("Shift"));
        String name = CONSTANTS.entrySet().stream()
                .filter(entry -> entry.getValue().equals(constant))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(constant.matches(FUNCTION_KEY) ? constant : null);
        name = name == null && isShortcut && constant.length() == 1 ? constant.toLowerCase(Locale.ROOT) : name;
        return name == null
                ? null
                : modifiers.stream().sorted().map(held -> held + "+").collect(Collectors.joining()) + name;
    }

    /** The names of those that are held, given in the order Alt, Control, Meta, Shift. */
    public static Set<String> held(boolean... areHeld) {
        return IntStream.range(0, areHeld.length)
                .filter(i -> areHeld[i])
                .mapToObj(MODIFIERS::get)
                .collect(Collectors.toSet());
    }

    private boolean isShortcut() {
        return modifiers.contains("Control") || modifiers.contains("Alt") || modifiers.contains("Meta");
    }
}
