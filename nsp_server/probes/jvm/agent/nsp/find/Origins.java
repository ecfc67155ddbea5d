package nsp.find;

import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/** Tells the application's own classes from the JDK's and from its libraries'. docs/jvm.md gives the rules. */
public final class Origins extends ClassValue<Origins.Origin> {
    public enum Origin {
        /** Its statics are state, and its methods actions. */
        APP,
        /** An unknown library. Its objects are read where the app holds them. */
        DATA,
        /** A well-known library, or generated code. */
        LIBRARY,
        JDK
    }

    private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();
    private static final Pattern DEPENDENCY =
            Pattern.compile("/(libs?|repository|\\.gradle|share/java)/.*\\.jar|-\\d[^/]*\\.jar");

    private final List<String> own;
    private final List<String> libraries;
    private final CopyOnWriteArrayList<String> relocations = new CopyOnWriteArrayList<>();
    private final String mainClass;
    /** Where the main class came from, or null if that is not known. */
    private volatile String mainSource;

    public Origins(List<String> own, List<String> libraries, String mainClass) {
        this.own = own;
        this.libraries = libraries;
        this.mainClass = mainClass;
    }

    public static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == PLATFORM;
    }

    public static boolean isAgent(Class<?> type) {
        // An agent of another version may have been loaded earlier.
        return type.getClassLoader() == Origins.class.getClassLoader()
                || type.getName().startsWith("nsp.")
                        && type.getClassLoader() != null
                        && type.getClassLoader().getClass() == URLClassLoader.class
                        && type.getClassLoader().getParent() == PLATFORM;
    }

    /** Comes before any question about these classes. A JVM that is starting has not loaded its main class yet. */
    public void notice(List<Class<?>> loaded) {
        Set<String> prefixes = new HashSet<>();
        for (Class<?> type : loaded) {
            mainSource = mainSource == null && isMain(type) ? sourceOf(type) : mainSource;
            prefixes.add(isJdk(type) ? null : relocationOf(type.getName()));
        }
        prefixes.remove(null);
        // Whatever else lies under such a prefix was moved there too, provided that the app's code lies elsewhere.
        for (String prefix : prefixes) {
            boolean isApart = loaded.stream()
                    .anyMatch(type -> !type.getName().startsWith(prefix + ".")
                            && mainSource != null
                            && mainSource.equals(sourceOf(type))
                            && longestMatch(type.getName(), libraries) == 0);
            if (isApart && own.stream().noneMatch(name -> name.startsWith(prefix + "."))) {
                relocations.addIfAbsent(prefix);
            }
        }
    }

    public boolean isMain(Class<?> type) {
        return type.getName().equals(mainClass);
    }

    @Override
    protected Origin computeValue(Class<?> type) {
        String name = type.getName();
        if (isJdk(type) || isAgent(type) || type.isArray()) {
            return Origin.JDK;
        }
        if (type.isSynthetic()
                || name.contains("$$")
                || name.contains("$Proxy")
                || name.contains("$Hibernate")
                || name.contains("$ByteBuddy")) {
            return Origin.LIBRARY;
        }
        if (relocationOf(name) != null || longestMatch(name, relocations) > 0 && !isMain(type)) {
            return Origin.LIBRARY;
        }
        int ownMatch = longestMatch(name, own);
        int libraryMatch = longestMatch(name, libraries);
        if (ownMatch > 0 || libraryMatch > 0) {
            return ownMatch >= libraryMatch ? Origin.APP : Origin.LIBRARY;
        }
        String source = sourceOf(type);
        if (isMain(type) || source == null || source.equals(mainSource)) {
            return Origin.APP;
        }
        boolean isFolder = source.endsWith("/") && !source.endsWith(".jar!/");
        boolean isPlugin = mainSource == null || type.getClassLoader() != ClassLoader.getSystemClassLoader();
        return isFolder || isPlugin && !DEPENDENCY.matcher(source).find() ? Origin.APP : Origin.DATA;
    }

    /** The prefix under which a fat jar has put a library, as in `acme.shaded.org.eclipse.jetty`, or null. */
    private String relocationOf(String name) {
        for (int dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
            String rest = name.substring(dot + 1);
            int length = longestMatch(rest, libraries);
            // One word, such as `kotlin` or `reactor`, may well be a package of the app's.
            if (length > rest.indexOf('.') && length > 0) {
                return longestMatch(name, own) <= dot ? name.substring(0, dot) : null;
            }
        }
        return null;
    }

    private static int longestMatch(String name, List<String> packages) {
        int longest = 0;
        for (String prefix : packages) {
            if (name.startsWith(prefix) && name.startsWith(".", prefix.length())) {
                longest = Math.max(longest, prefix.length());
            }
        }
        return longest;
    }

    public static String sourceOf(Class<?> type) {
        ProtectionDomain domain = type.getProtectionDomain();
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        return location == null ? null : location.getPath();
    }
}
