package nsp.read;

import java.util.Objects;
import nsp.wire.JsonWriter;

/** A place where the state holds less than the app does. */
public final class Cut implements JsonWriter.Part {
    /** Stands for a value that could not be had, and why. */
    public enum Gap {
        UNREADABLE,
        TIME
    }

    final Node node;
    final String reason;
    final String kind;
    final int size;

    Cut(Node node, String reason, String kind, int size) {
        this.node = node;
        this.reason = reason;
        this.kind = kind;
        this.size = size;
    }

    @Override
    public void writeTo(JsonWriter out) {
        writeTo(out, node.key());
    }

    void writeTo(JsonWriter out, String path) {
        out.raw("{").member("path").value(path);
        out.member("reason").value(reason);
        out.member("kind").value(kind);
        out.member("size").value(size);
        out.raw("}");
    }

    @Override
    public boolean equals(Object other) {
        Cut that = other instanceof Cut ? (Cut) other : null;
        return that != null
                && node == that.node
                && reason.equals(that.reason)
                && kind.equals(that.kind)
                && size == that.size;
    }

    @Override
    public int hashCode() {
        return Objects.hash(node, reason, kind, size);
    }
}
