package nsp.find;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import nsp.act.Bytecode;
import nsp.read.Contents;
import nsp.read.Shapes;
import nsp.screen.Desktop;
import nsp.vm.Slot;

/**
 * Tells a large app's data from what only serves it, by the names that Java programmers give such things. What is
 * taken for machinery is cut from the default state, and can still be read and called by its key.
 */
public final class Machinery {
    /** The last word of a class's name. */
    private static final Pattern CLASS = Pattern.compile(
            ".*(Cache|Pool|Listener|Handler|Factory|Builder|Parser|Tokenizer|Compiler|Loader|Logger|Trace|Lock|Renderer"
                    + "|Painter|Formatter|Comparator|Converter|Serializer|Transformer|Adapter|Support|Helper|Utils?"
                    + "|Controller|Filter|Servlet|Deseriali[sz]er|Validator|Provider"
                    + "|Edit|Action|Event|Thread|Timer|Stream|Reader|Writer|Icon|UI|Layout)(Impl)?\\d*");
    /** A word in a field's name. */
    private static final Pattern FIELD = Pattern.compile(
            "(?:^|_|(?<=[a-z])(?=[A-Z]))(?i:listeners?|observers?|handlers?|callbacks?|caches?|cached|pools?|undos?"
                    + "|redos?|loggers?|locks?|factory|factories)(?![a-z])");
    /** What has nothing to read, so that it is not even listed as cut. */
    private static final Pattern EMPTY = Pattern.compile(
            "java\\.lang\\.(Object|Thread)|java\\.util\\.concurrent\\.locks\\..*|.*\\$\\$Lambda.*|.*Logger");

    private static final ClassValue<Boolean> HOLDS_NO_DATA = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return EMPTY.matcher(type.getName()).matches();
        }
    };

    private Machinery() {}

    public static boolean holdsNoData(Object object) {
        return HOLDS_NO_DATA.get(object.getClass());
    }

    /** A widget is machinery too: what it shows is on the screen. */
    public static boolean isClass(Class<?> type) {
        return CLASS.matcher(Classes.simpleName(type)).matches()
                || Shapes.isAnonymous(type)
                || Throwable.class.isAssignableFrom(type)
                || Desktop.isWidget(type);
    }

    /** The sum of the roles of `Contents` that a field has. */
    public static byte roleOf(Slot field) {
        boolean isMachinery = FIELD.matcher(field.name).find() || field.isStatic() && isConstant(field);
        return (byte) ((field.isFinal() ? 0 : Contents.POINTER) | (isMachinery ? Contents.MACHINERY : 0));
    }

    /** Named in capitals, and neither a singleton nor a collection that the class changes once it is initialised. */
    private static boolean isConstant(Slot field) {
        if (!field.isFinal() || !field.name.equals(field.name.toUpperCase(Locale.ROOT))) {
            return false;
        }
        Object value = field.read(null);
        boolean isCollection = value instanceof Collection || value instanceof Map;
        return isCollection ? !Bytecode.changesCollection(field) : !field.name.endsWith("INSTANCE");
    }
}
