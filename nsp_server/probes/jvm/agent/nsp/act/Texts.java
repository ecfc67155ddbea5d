package nsp.act;

import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Paths;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Currency;
import java.util.Date;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;

/** The JDK's types that a client passes as text. */
final class Texts {
    private static final Set<Class<?>> KNOWN = Set.of(
            String.class,
            CharSequence.class,
            Character.class,
            char[].class,
            UUID.class,
            URI.class,
            File.class,
            java.nio.file.Path.class,
            Date.class,
            Locale.class,
            Currency.class,
            BigDecimal.class,
            BigInteger.class);

    private Texts() {}

    static boolean isText(Class<?> type) {
        return KNOWN.contains(type)
                || !type.isArray()
                        && type.getName().matches("java\\.time\\.\\w+")
                        && !type.getName().endsWith("Clock");
    }

    /** Throws if the text does not spell one. */
    static Object parse(String text, Class<?> type) throws ReflectiveOperationException {
        switch (type.getName()) {
            case "java.lang.String":
            case "java.lang.CharSequence":
                return text;
            case "java.lang.Character":
                return only(text);
            case "[C":
                return text.toCharArray();
            case "java.math.BigDecimal":
                return new BigDecimal(text);
            case "java.math.BigInteger":
                return new BigInteger(text);
            case "java.util.UUID":
                return UUID.fromString(text);
            case "java.net.URI":
                return URI.create(text);
            case "java.io.File":
                return new File(text);
            case "java.nio.file.Path":
                return Paths.get(text);
            case "java.util.Date":
                return Date.from(OffsetDateTime.parse(text).toInstant());
            case "java.util.Locale":
                return new Locale.Builder().setLanguageTag(text).build();
            case "java.util.Currency":
                return Currency.getInstance(text);
            case "java.time.ZoneId":
            case "java.time.ZoneOffset":
                return type.cast(ZoneId.of(text));
            default:
                return type.getMethod("parse", CharSequence.class).invoke(null, text);
        }
    }

    private static char only(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException();
        }
        return text.charAt(0);
    }
}
