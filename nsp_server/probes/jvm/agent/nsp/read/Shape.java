package nsp.read;

import java.util.function.UnaryOperator;

/** How the objects of one class are read. */
public final class Shape {
    public enum Kind {
        /** Its own value: a string, a boolean or a boxed number. */
        PLAIN,
        /** Never changes, and converts to a plain value. */
        VALUE,
        /** Stands for whatever it converts to at present. */
        WRAPPER,
        OBJECT,
        CONTAINER,
        /** Machinery of the JDK or of a library, which is left out. */
        OPAQUE
    }

    public interface Reader {
        /** A container gives at most `most` children. */
        Contents read(Object object, int most);
    }

    public static final Shape PLAIN = new Shape(Kind.PLAIN, null, null, false, false);
    public static final Shape OPAQUE = new Shape(Kind.OPAQUE, null, null, false, false);

    /** Of a `Cut.Gap`, which would otherwise read as any enum does. */
    static final Shape GAP = new Shape(Kind.OPAQUE, null, null, false, false);

    public final Kind kind;
    public final UnaryOperator<Object> converter;
    public final Reader reader;
    /** Whether it is an object of one of the application's own classes. */
    public final boolean isModel;

    public final boolean isMachinery;
    /** What it adds to the distance from a root. A class with many fields is more often an engine than a record. */
    int weight = 1;
    /** The kind of `Typed` leaf that it converts to, or null. */
    String typed;

    private Shape(Kind kind, UnaryOperator<Object> converter, Reader reader, boolean isModel, boolean isMachinery) {
        this.kind = kind;
        this.converter = converter;
        this.reader = reader;
        this.isModel = isModel;
        this.isMachinery = isMachinery;
    }

    static Shape value(UnaryOperator<Object> converter) {
        return new Shape(Kind.VALUE, converter, null, false, false);
    }

    static Shape wrapper(UnaryOperator<Object> converter) {
        return new Shape(Kind.WRAPPER, converter, null, false, false);
    }

    static Shape object(Reader reader) {
        return new Shape(Kind.OBJECT, null, reader, false, false);
    }

    static Shape container(Reader reader) {
        return new Shape(Kind.CONTAINER, null, reader, false, false);
    }

    Shape typed(String as) {
        typed = as;
        return this;
    }

    Shape judged(boolean asModel, boolean asMachinery) {
        return new Shape(kind, converter, reader, asModel, asMachinery);
    }
}
