package nsp.find;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import nsp.Model;
import nsp.read.Cut;
import nsp.read.Walker;

/** A first name of the state's keys, and what it stands for. */
public final class Root {
    private static final int MOST_REASONS = 2000;

    public final String key;
    /** An object, a class's statics, a list of objects, or a gap while it is not known what has the key. */
    public final Object value;
    /** It points into data that another root owns, as a listener or a window does. */
    public final boolean isView;

    public final boolean isMachinery;
    private final String reason;

    Root(String key, Object value, String reason, boolean isView, boolean isMachinery) {
        this.key = key;
        this.value = value;
        this.reason = reason;
        this.isView = isView;
        this.isMachinery = isMachinery;
    }

    public static Root of(String key, Statics statics, Model model) {
        boolean isMachinery = model.detail() == Walker.Detail.DATA
                && !model.shapes.origins.isMain(statics.type)
                && !statics.holdsData(model.shapes);
        String reason = isMachinery
                ? "A class whose static fields hold only constants, settings and machinery."
                : "The static fields of one of the app's classes.";
        return new Root(key, statics, reason, false, isMachinery);
    }

    public static Map<String, String> reasons(List<Root> roots) {
        Map<String, String> reasons = new HashMap<>();
        for (Root root : roots) {
            if (root.shown() != null && reasons.size() < MOST_REASONS) {
                reasons.put(root.key, root.reason);
            }
        }
        return reasons;
    }

    /** What the state has under the key, or null for a class with no static fields. */
    public Object shown() {
        return value instanceof Statics && ((Statics) value).isEmpty() ? null : isMachinery ? Cut.Gap.MACHINERY : value;
    }
}
