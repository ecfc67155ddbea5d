package nsp.screen;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** One node of the screen, as `Node` in nsp_server/model/screen.py, with the means to send it input. */
public final class Element {
    public static final int CONTROL = 1;
    public static final int DISABLED = 4;
    public static final int MODAL = 16;
    public static final int SECRET = 32;

    public final int id;
    public String role = "";
    public String name = "";
    public int traits;
    final Target target;
    /** Runs of text, and elements. */
    final List<Object> content = new ArrayList<>();

    private Map<String, Object> details;

    Element(int id, Target target) {
        this.id = id;
        this.target = target;
    }

    /** Its name is the first of `names` that has any text. */
    public Element control(String given, boolean isEnabled, String... names) {
        role = given;
        name = firstOf(names);
        traits |= CONTROL | (isEnabled ? 0 : DISABLED);
        return this;
    }

    public static String firstOf(String... texts) {
        for (String text : texts) {
            if (text != null && !text.isBlank()) {
                return text.strip();
            }
        }
        return "";
    }

    public Element text(String text) {
        // An icon font draws its pictures with characters for private use.
        if (text != null
                && !text.codePoints()
                        .allMatch(c -> Character.isWhitespace(c) || Character.getType(c) == Character.PRIVATE_USE)) {
            content.add(text);
        }
        return this;
    }

    /** One of the fields of `Details`. */
    public Element with(String detail, Object value) {
        details = details == null ? new HashMap<>() : details;
        details.put(detail, value);
        return this;
    }

    /** Its text and that of all under it. */
    public String allText(String separator) {
        StringJoiner text = new StringJoiner(separator);
        for (Object part : content) {
            String each = part instanceof Element ? ((Element) part).allText(separator) : (String) part;
            if (!each.isEmpty()) {
                text.add(each);
            }
        }
        return text.toString();
    }

    /** Whether there is a control under it, of this role or with null of any. */
    public boolean hasControls(String wanted) {
        return content.stream()
                .filter(Element.class::isInstance)
                .map(Element.class::cast)
                .anyMatch(child -> (child.traits & CONTROL) != 0 && (wanted == null || wanted.equals(child.role))
                        || child.hasControls(wanted));
    }

    Object detail(String detail) {
        return details == null ? null : details.get(detail);
    }

    /** As it is sent. It holds none of the app's objects. */
    List<Object> plain() {
        List<Object> parts = new ArrayList<>(content);
        parts.replaceAll(part -> part instanceof Element ? (Object) ((Element) part).id : part);
        return Arrays.asList(id, parts, role, traits, name, details);
    }
}
