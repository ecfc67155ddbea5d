package nsp.act;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/** Converts a client's number to one of Java's, only where no digit is lost. */
final class Numbers {
    // Each in order of preference, as javac would have it for a literal.
    private static final List<Class<?>> FOR_WHOLE = List.of(
            Integer.class,
            Long.class,
            Short.class,
            Byte.class,
            BigInteger.class,
            Double.class,
            BigDecimal.class,
            Float.class,
            Number.class);
    private static final List<Class<?>> FOR_FRACTION = List.of(
            Double.class,
            BigDecimal.class,
            Float.class,
            Number.class,
            Integer.class,
            Long.class,
            Short.class,
            Byte.class,
            BigInteger.class);
    private static final double LARGEST_EXACT = 0x1p53;

    private Numbers() {}

    static boolean isNumber(Class<?> boxed) {
        return FOR_WHOLE.contains(boxed);
    }

    static int cost(Number number, Class<?> boxed) {
        return (number instanceof Double ? FOR_FRACTION : FOR_WHOLE).indexOf(boxed);
    }

    /** Null if the type cannot hold it. */
    static Number convert(Number number, Class<?> boxed) {
        if (boxed == Number.class) {
            return number instanceof Long && number.longValue() == number.intValue()
                    ? (Number) number.intValue()
                    : number;
        }
        boolean isFraction = number instanceof Double;
        if (isFraction && (boxed == Double.class || !Double.isFinite(number.doubleValue()))) {
            return boxed == Double.class ? number : boxed == Float.class ? (Number) number.floatValue() : null;
        }
        BigDecimal digits = new BigDecimal(number.toString());
        if (boxed == Double.class || boxed == Float.class) {
            Number near = boxed == Float.class ? (Number) digits.floatValue() : (Number) digits.doubleValue();
            // 0.1 is a fair float, as that is how the nearest one is spelled.
            boolean isSame = Double.isFinite(near.doubleValue())
                    && (isFraction
                            ? near.doubleValue() == number.doubleValue()
                                    || new BigDecimal(near.toString()).compareTo(digits) == 0
                            : new BigDecimal(near.doubleValue()).compareTo(digits) == 0);
            return isSame ? near : null;
        }
        if (boxed == BigDecimal.class) {
            return digits;
        }
        // A double this large has already lost its last digits.
        return isFraction && Math.abs(number.doubleValue()) > LARGEST_EXACT ? null : whole(digits, boxed);
    }

    private static Number whole(BigDecimal digits, Class<?> boxed) {
        try {
            if (boxed == Integer.class) {
                return digits.intValueExact();
            }
            if (boxed == Long.class) {
                return digits.longValueExact();
            }
            if (boxed == Short.class) {
                return digits.shortValueExact();
            }
            return boxed == Byte.class ? (Number) digits.byteValueExact() : digits.toBigIntegerExact();
        } catch (ArithmeticException e) {
            return null;
        }
    }
}
