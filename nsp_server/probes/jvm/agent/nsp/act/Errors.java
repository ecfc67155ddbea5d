package nsp.act;

/** What the app threw, as a client is told it. */
public final class Errors {
    private static final int MOST_CAUSES = 4;

    private Errors() {}

    public static String describe(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        Throwable cause = thrown;
        for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
            String message = cause.getMessage();
            text.append(i == 0 ? "" : "; caused by ")
                    .append(cause.getClass().getName())
                    .append(message == null ? "" : ": " + message);
        }
        return text.toString();
    }
}
