package nsp.read;

import java.util.List;
import nsp.wire.JsonWriter;

/** A leaf that the state shows as text or as a double, with what it is to the app. */
final class Typed implements JsonWriter.Part {
    private final String kind;
    private final Object shown;

    Typed(String kind, Object shown) {
        this.kind = kind;
        this.shown = shown;
    }

    @Override
    public void writeTo(JsonWriter out) {
        out.raw("{").member("$typed").value(List.of(kind, shown));
        out.raw("}");
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Typed && shown.equals(((Typed) other).shown) && kind.equals(((Typed) other).kind);
    }

    @Override
    public int hashCode() {
        return shown.hashCode();
    }
}
