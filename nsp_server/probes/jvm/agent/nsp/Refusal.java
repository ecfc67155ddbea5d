package nsp;

/** A promise that nothing ran. The message names the cause and the remedy. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    static final String BUSY = "execution_timeout";

    final String code;

    private Refusal(String code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    static Refusal invalid(String message) {
        return new Refusal("invalid_request", message);
    }

    static Refusal unavailable(String message) {
        return new Refusal("action_not_available", message);
    }

    static Refusal busy(String message) {
        return new Refusal(BUSY, message);
    }

    static Refusal forbidden(String message) {
        return new Refusal("forbidden", message);
    }
}
