package nsp.read;

import java.util.Locale;
import nsp.wire.JsonWriter;

/** A place where the state holds less than the app does. */
public final class Cut implements JsonWriter.Part {
    /** Stands for a value that was not had, and why. */
    public enum Gap {
        UNREADABLE,
        TIME,
        MACHINERY;

        final String reason = name().toLowerCase(Locale.ROOT);
    }

    final Node node;
    final String reason;
    final String kind;
    final int size;
    final int revision;

    Cut(Node node, String reason, String kind, int size, int revision) {
        this.node = node;
        this.reason = reason;
        this.kind = kind;
        this.size = size;
        this.revision = revision;
    }

    @Override
    public void writeTo(JsonWriter out) {
        out.raw("{").member("path").value(node.key());
        out.member("reason").value(reason);
        out.member("kind").value(kind);
        out.member("size").value(size);
        out.member("revision").value(revision);
        out.raw("}");
    }

    @Override
    public boolean equals(Object other) {
        Cut that = other instanceof Cut ? (Cut) other : null;
        return that != null
                && node == that.node
                && reason.equals(that.reason)
                && kind.equals(that.kind)
                && size == that.size
                && revision == that.revision;
    }

    @Override
    public int hashCode() {
        return node.hashCode() * 31 + size;
    }
}
