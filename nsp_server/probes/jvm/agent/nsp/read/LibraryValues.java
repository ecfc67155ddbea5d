package nsp.read;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import nsp.vm.Layout;
import nsp.vm.Slot;

/** Classes of well-known libraries that stand for what one of their fields holds. */
final class LibraryValues {
    private static final String GUAVA = "com.google.common.";
    private static final String JACKSON = "com.fasterxml.jackson.databind.node.";
    private static final String FX_COLLECTIONS = "com.sun.javafx.collections.";
    /** A fat jar may have moved a library under a prefix of its own. */
    private static final Pattern RELOCATED = Pattern.compile("^.*\\.(?=com\\.(google|fasterxml)\\.)");

    private static final Pattern FX_PROPERTY =
            Pattern.compile("javafx\\.beans\\.property\\.(?!ReadOnly)\\w+PropertyBase");
    private static final Pattern FX_BINDING = Pattern.compile("javafx\\.beans\\.binding\\.[A-Z][a-z]+Binding");
    private static final Pattern HIBERNATE =
            Pattern.compile("org\\.hibernate\\.collection\\.\\w+\\.Persistent(Bag|List|Set|Map)");

    private static final Map<String, String> FIELDS = Map.ofEntries(
            Map.entry(GUAVA + "base.Present", "reference"),
            Map.entry(GUAVA + "collect.ImmutableMultimap", "map"),
            Map.entry(GUAVA + "collect.AbstractMapBasedMultimap", "map"),
            Map.entry(JACKSON + "ObjectNode", "_children"),
            Map.entry(JACKSON + "ArrayNode", "_children"),
            Map.entry("com.google.gson.JsonObject", "members"),
            Map.entry("com.google.gson.JsonArray", "elements"),
            Map.entry("com.google.gson.JsonPrimitive", "value"),
            Map.entry(FX_COLLECTIONS + "ObservableListWrapper", "backingList"),
            Map.entry(FX_COLLECTIONS + "ObservableSequentialListWrapper", "backingList"),
            Map.entry(FX_COLLECTIONS + "ObservableSetWrapper", "backingSet"),
            Map.entry(FX_COLLECTIONS + "ObservableMapWrapper", "backingMap"),
            Map.entry("org.springframework.data.domain.Chunk", "content"));

    private LibraryValues() {}

    /** Null for any other class. */
    static Shape shapeOf(Class<?> base) {
        String name = RELOCATED.matcher(base.getName()).replaceFirst("");
        if (name.equals(GUAVA + "base.Absent") || name.equals(JACKSON + "NullNode") || name.endsWith(".JsonNull")) {
            return Shape.wrapper(nothing -> null);
        }
        if (FIELDS.containsKey(name) || name.startsWith(JACKSON)) {
            return Values.field(base, FIELDS.getOrDefault(name, "_value"));
        }
        if (FX_PROPERTY.matcher(name).matches()) {
            // A bound property leaves its own value as it was, and asks the one that it is bound to.
            Slot bound = Layout.of(base).find("observable");
            Slot value = Layout.of(base).find("value");
            return Shape.wrapper(
                    property -> bound.read(property) == null ? value.read(property) : bound.read(property));
        }
        if (FX_BINDING.matcher(name).matches()) {
            return whileSet(base, "valid", "value");
        }
        Matcher lazy = HIBERNATE.matcher(name);
        if (lazy.matches()) {
            return whileSet(base, "initialized", lazy.group(1).toLowerCase(Locale.ROOT));
        }
        if (name.contains("$HibernateProxy")) {
            return Shape.wrapper(proxy -> {
                Object entity = Layout.follow(proxy, "$$_hibernate_interceptor", "target");
                return entity == null ? Cut.Gap.UNREADABLE : entity;
            });
        }
        return null;
    }

    /** A value that is computed or loaded on demand, which reading must not set off. */
    private static Shape whileSet(Class<?> base, String flag, String field) {
        Slot isSet = Layout.of(base).find(flag);
        Slot value = Layout.of(base).find(field);
        return Shape.wrapper(holder -> (boolean) isSet.read(holder) ? value.read(holder) : Cut.Gap.UNREADABLE);
    }
}
