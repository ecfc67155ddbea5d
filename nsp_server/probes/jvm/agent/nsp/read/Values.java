package nsp.read;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.Date;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import nsp.find.Origins;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.wire.Limits;

/** The classes that read as one value, or as what they hold. None of the app's code runs, even in a subclass. */
final class Values {
    private static final String ATOMIC = "java.util.concurrent.atomic.";
    private static final String LABEL = "label";
    /** A condition knows these by their text. */
    private static final Set<String> DATES =
            Set.of("Instant", "LocalDate", "LocalDateTime", "OffsetDateTime", "ZonedDateTime");

    private Values() {}

    /** Null for any other class. */
    static Shape shapeOf(Class<?> type) {
        if (type == char[].class) {
            return Shape.wrapper(chars -> new String((char[]) chars, 0, bounded(Array.getLength(chars))));
        }
        if (Origins.isJdk(type)
                && (Path.class.isAssignableFrom(type) || type.getPackageName().equals("java.time"))) {
            return type.isEnum()
                    ? inherited(Enum.class)
                    : Shape.value(Values::textOf).typed(DATES.contains(type.getSimpleName()) ? null : LABEL);
        }
        Shape shape = exact(type);
        for (Class<?> base = type; shape == null && base != null; base = base.getSuperclass()) {
            shape = inherited(base);
            shape = shape == null && !Origins.isJdk(base) ? LibraryValues.shapeOf(base) : shape;
        }
        return shape;
    }

    /** These call methods that a subclass could override. */
    private static Shape exact(Class<?> type) {
        switch (type.getName()) {
            case "java.lang.String":
            case "java.lang.Boolean":
            case "java.lang.Byte":
            case "java.lang.Short":
            case "java.lang.Integer":
            case "java.lang.Long":
            case "java.lang.Float":
            case "java.lang.Double":
                return Shape.PLAIN;
            case "java.lang.Character":
                return Shape.value(Object::toString);
            case "java.util.UUID":
            case "java.net.URI":
            case "java.util.Currency":
            case "java.util.regex.Pattern":
            case "java.net.URL":
            case "java.net.InetSocketAddress":
                return Shape.value(Object::toString).typed(LABEL);
            case "java.math.BigInteger":
                return Shape.value(big -> ((BigInteger) big).bitLength() < Long.SIZE ? big : beyondLong(big))
                        .typed("integer");
            case "java.math.BigDecimal":
                return Shape.value(decimal -> numberOrText((BigDecimal) decimal)).typed("decimal");
            case "java.util.Locale":
                return Shape.value(locale -> ((Locale) locale).toLanguageTag()).typed(LABEL);
            case "java.lang.Class":
                return Shape.wrapper(named -> ((Class<?>) named).getName()).typed(LABEL);
            case "java.net.Inet4Address":
            case "java.net.Inet6Address":
                return Shape.value(address -> ((InetAddress) address).getHostAddress())
                        .typed(LABEL);
            case "java.util.Date":
            case "java.sql.Timestamp":
                return Shape.wrapper(date -> ((Date) date).toInstant());
            case "java.sql.Date":
                return Shape.wrapper(Object::toString);
            case "java.sql.Time":
                return Shape.wrapper(Object::toString).typed(LABEL);
            case "java.util.BitSet":
                return Shape.wrapper(bits ->
                        ((BitSet) bits).stream().limit(Limits.MOST_VALUES).toArray());
            case ATOMIC + "LongAdder":
            case ATOMIC + "LongAccumulator":
                return Shape.wrapper(sum -> ((Number) sum).longValue());
            case ATOMIC + "DoubleAdder":
            case ATOMIC + "DoubleAccumulator":
                return Shape.wrapper(sum -> ((Number) sum).doubleValue());
            default:
                return null;
        }
    }

    private static Shape inherited(Class<?> base) {
        switch (base.getName()) {
            case "java.lang.Enum":
                return Shape.wrapper(constant -> ((Enum<?>) constant).name()).typed(LABEL);
            case ATOMIC + "AtomicBoolean":
                return Shape.wrapper(flag -> ((AtomicBoolean) flag).get());
            case ATOMIC + "AtomicInteger":
            case ATOMIC + "AtomicLong":
            case ATOMIC + "AtomicReference":
            case "java.util.Optional":
            case "kotlin.InitializedLazyImpl":
            case "kotlin.properties.ObservableProperty":
                return field(base, "value");
            case ATOMIC + "AtomicIntegerArray":
            case ATOMIC + "AtomicLongArray":
            case ATOMIC + "AtomicReferenceArray":
                return field(base, "array");
            case ATOMIC + "AtomicStampedReference":
            case ATOMIC + "AtomicMarkableReference":
                return Shape.wrapper(atomic -> Layout.follow(atomic, "pair", "reference"));
            case "java.util.OptionalInt":
            case "java.util.OptionalLong":
            case "java.util.OptionalDouble":
                return Shape.wrapper(
                        box -> (Boolean) Layout.follow(box, "isPresent") ? Layout.follow(box, "value") : null);
            case "kotlin.SynchronizedLazyImpl":
            case "kotlin.UnsafeLazyImpl":
            case "kotlin.SafePublicationLazyImpl":
                return field(base, "_value");
            case "kotlin.UNINITIALIZED_VALUE":
                return Shape.wrapper(unset -> null);
            case "java.io.File":
                return field(base, "path").typed(LABEL);
            case "java.nio.charset.Charset":
                return field(base, "name").typed(LABEL);
            case "javax.management.ObjectName":
                return field(base, "_canonicalName");
            case "java.util.Calendar":
                return Shape.wrapper(calendar ->
                        Instant.ofEpochMilli((Long) Layout.of(base).find("time").read(calendar)));
            case "java.lang.AbstractStringBuilder":
                return Shape.wrapper(Values::built);
            default:
                return null;
        }
    }

    /** Null in a version of the class that has no such field. */
    static Shape field(Class<?> owner, String name) {
        Slot slot = Layout.of(owner).find(name);
        return slot == null ? null : Shape.wrapper(slot::read);
    }

    private static Object textOf(Object value) {
        return (value instanceof ZonedDateTime ? ((ZonedDateTime) value).toOffsetDateTime() : value).toString();
    }

    private static Object beyondLong(Object value) {
        BigInteger big = (BigInteger) value;
        return big.signum() > 0 && big.bitLength() == Long.SIZE ? big : big.toString();
    }

    /** A number if a double spells the same digits, so that nothing is lost either way. */
    private static Object numberOrText(BigDecimal decimal) {
        double near = decimal.doubleValue();
        return Double.isFinite(near) && BigDecimal.valueOf(near).compareTo(decimal) == 0 ? near : decimal.toString();
    }

    /** From its fields, because the app may be holding the lock of a StringBuffer. */
    private static Object built(Object builder) {
        byte[] bytes = (byte[]) Layout.follow(builder, "value");
        int count = bounded((Integer) Layout.follow(builder, "count"));
        return (Byte) Layout.follow(builder, "coder") == 0
                ? new String(bytes, 0, count, StandardCharsets.ISO_8859_1)
                : ByteBuffer.wrap(bytes, 0, 2 * count)
                        .order(ByteOrder.nativeOrder())
                        .asCharBuffer()
                        .toString();
    }

    /** Refuses to copy text that would take a large part of the app's heap. */
    static int bounded(int length) {
        if (length > Runtime.getRuntime().maxMemory() / 32) {
            throw new IllegalStateException("too long to copy");
        }
        return length;
    }
}
