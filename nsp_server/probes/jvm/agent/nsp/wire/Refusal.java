package nsp.wire;

import java.util.Map;

/** A promise that nothing ran. The message names the cause and the remedy. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public static final String BUSY = "execution_timeout";

    public final String code;

    private Refusal(String code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    public Map<String, Object> reply() {
        return Map.of("refused", getMessage(), "code", code);
    }

    public static Refusal invalid(String message) {
        return new Refusal("invalid_request", message);
    }

    public static Refusal unavailable(String message) {
        return new Refusal("action_not_available", message);
    }

    public static Refusal busy(String message) {
        return new Refusal(BUSY, message);
    }

    public static Refusal forbidden(String message) {
        return new Refusal("forbidden", message);
    }
}
