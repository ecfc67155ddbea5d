package nsp.screen;

/** Nothing was sent. The reason is one of those in nsp_server/model/input.py. */
public final class Blocked extends Exception {
    private static final long serialVersionUID = 1;

    /** The widget or window that is in the way, or null. */
    final transient Object by;

    public Blocked(String reason, Object by) {
        super(reason, null, false, false);
        this.by = by;
    }
}
