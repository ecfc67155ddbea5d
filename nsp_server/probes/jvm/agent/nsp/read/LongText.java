package nsp.read;

import java.lang.ref.WeakReference;

/** What is remembered of a string that is cut, so that an edit past the cut is seen. */
final class LongText {
    final int size;
    final int revision;
    private final WeakReference<String> text;
    private final long hash;

    private LongText(String text, LongText earlier) {
        this.text = new WeakReference<>(text);
        size = text.codePointCount(0, text.length());
        // FNV-1a, since `hashCode` is the same for "Aa" and "BB".
        long sum = 0xcbf29ce484222325L;
        for (int i = 0; i < text.length(); i++) {
            sum = (sum ^ text.charAt(i)) * 0x100000001b3L;
        }
        hash = sum;
        revision = earlier == null ? 0 : earlier.revision + (earlier.hash == hash ? 0 : 1);
    }

    /** `earlier` is from the last walk, or null. */
    static LongText of(String text, LongText earlier) {
        return earlier != null && earlier.text.get() == text ? earlier : new LongText(text, earlier);
    }
}
