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

    public static final Shape PLAIN = new Shape(Kind.PLAIN, null, null, false);
    public static final Shape OPAQUE = new Shape(Kind.OPAQUE, null, null, false);

    public final Kind kind;
    final UnaryOperator<Object> converter;
    public final Reader reader;
    /** Whether it is an object of one of the application's own classes. */
    public final boolean isModel;

    private Shape(Kind kind, UnaryOperator<Object> converter, Reader reader, boolean isModel) {
        this.kind = kind;
        this.converter = converter;
        this.reader = reader;
        this.isModel = isModel;
    }

    static Shape value(UnaryOperator<Object> converter) {
        return new Shape(Kind.VALUE, converter, null, false);
    }

    static Shape wrapper(UnaryOperator<Object> converter) {
        return new Shape(Kind.WRAPPER, converter, null, false);
    }

    static Shape object(Reader reader, boolean isModel) {
        return new Shape(Kind.OBJECT, null, reader, isModel);
    }

    static Shape container(Reader reader) {
        return new Shape(Kind.CONTAINER, null, reader, false);
    }

    Shape asModel() {
        return new Shape(kind, converter, reader, true);
    }
}
