package nsp.find;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import nsp.read.Shapes;
import nsp.screen.Desktop;
import nsp.vm.Heap;
import nsp.vm.Vm;
import nsp.wire.Keys;

/** The application's initialised classes, each under a key that it keeps for as long as it is loaded. */
public final class Classes {
    /** The nested class of a lazy singleton, whose own name says nothing. */
    private static final Pattern HOLDER = Pattern.compile("\\w+\\$(Lazy|Singleton|Instance)?(Holder|Helper)$");

    private static final int MANY = 120;

    private final Origins origins;
    private final Set<String> reserved;
    private final Map<String, WeakReference<Statics>> byKey = new LinkedHashMap<>();
    private final Set<Class<?>> known = Collections.newSetFromMap(new WeakHashMap<>());
    private final List<WeakReference<Class<?>>> uninitialised = new ArrayList<>();
    private final Map<String, List<WeakReference<Class<?>>>> byName = new HashMap<>();
    private final Set<ClassLoader> deadLoaders = Collections.newSetFromMap(new WeakHashMap<>());
    private int preparedCount = -1;
    private WeakReference<Class<?>> main = new WeakReference<>(null);

    public Classes(Origins origins, Set<String> reserved) {
        this.origins = origins;
        this.reserved = reserved;
    }

    public static String simpleName(Class<?> type) {
        String name = type.getName();
        String simple = name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
        return simple.isEmpty() ? name.substring(name.lastIndexOf('.') + 1) : simple.replaceFirst("^\\d+(?=\\D)", "");
    }

    /** Says whether the app has initialised any of its classes since the last time. */
    public synchronized boolean refresh() {
        if (preparedCount != Vm.preparedCount()) {
            preparedCount = Vm.preparedCount();
            scan();
        }
        List<Statics> ready = new ArrayList<>();
        uninitialised.removeIf(held -> {
            Class<?> type = held.get();
            Statics statics = type == null ? null : Statics.of(type);
            return type == null || statics != null && ready.add(statics);
        });
        if (!ready.isEmpty()) {
            register(ready);
        }
        return !ready.isEmpty();
    }

    public synchronized Map<String, Statics> all() {
        Map<String, Statics> all = new LinkedHashMap<>();
        byKey.forEach((key, held) -> all.compute(key, (same, none) -> held.get()));
        return all;
    }

    /** Null until it is initialised, and if it is not known. */
    synchronized Class<?> main() {
        return main.get();
    }

    /** Whether the app has so many classes that most of them are bound to be machinery. */
    public synchronized boolean areMany() {
        return byKey.size() > MANY;
    }

    public synchronized Statics get(String key) {
        return byKey.containsKey(key) ? byKey.get(key).get() : null;
    }

    /** Every loaded class of that name, the application's or not. A nested class may follow a dot or a `$`. */
    public synchronized List<Class<?>> named(String name) {
        List<Class<?>> found = new ArrayList<>();
        for (WeakReference<Class<?>> held : byName.getOrDefault(name.replace('$', '.'), List.of())) {
            Class<?> type = held.get();
            if (type != null && !deadLoaders.contains(type.getClassLoader())) {
                found.add(type);
            }
        }
        return found;
    }

    /** For a class that may be loaded but not linked, which `refresh` would not have noticed. */
    public synchronized void scan() {
        List<Class<?>> loaded = new ArrayList<>(Arrays.asList(Vm.loadedClasses()));
        loaded.removeIf(type -> type.isArray() || Origins.isAgent(type) || !known.add(type));
        origins.notice(loaded);
        for (Class<?> type : loaded) {
            Desktop.notice(type);
            if (!type.isSynthetic()) {
                byName.computeIfAbsent(type.getName().replace('$', '.'), name -> new ArrayList<>(1))
                        .add(new WeakReference<>(type));
            }
            if (!Origins.isJdk(type) && origins.get(type) == Origins.Origin.APP && !Shapes.isAnonymous(type)) {
                uninitialised.add(new WeakReference<>(type));
            }
        }
        byName.values().removeIf(namesakes -> namesakes.removeIf(held -> held.get() == null) && namesakes.isEmpty());
    }

    private void register(List<Statics> ready) {
        dropDeadLoaders(ready);
        byKey.values().removeIf(held -> {
            Statics statics = held.get();
            return statics == null || deadLoaders.contains(statics.type.getClassLoader());
        });
        ready.removeIf(statics -> deadLoaders.contains(statics.type.getClassLoader()));
        ready.sort(Comparator.comparing((Statics statics) -> !origins.isMain(statics.type))
                .thenComparing(Statics::isEmpty)
                .thenComparing(statics -> statics.type.getName()));
        for (Statics statics : ready) {
            if (origins.isMain(statics.type) && main.get() == null) {
                main = new WeakReference<>(statics.type);
            }
            Matcher holds = HOLDER.matcher(statics.type.getName());
            String key = Keys.root(holds.find() ? holds.group().replace('$', '_') : simpleName(statics.type), reserved);
            Statics holder = get(key);
            if (holder != null && !holder.type.getName().equals(statics.type.getName())) {
                key = Keys.root(statics.type.getName(), reserved);
            }
            byKey.put(Keys.firstFree(key, byKey::containsKey), new WeakReference<>(statics));
        }
    }

    /** A class that is loaded twice has most often been redeployed, and its old copy only awaits the collector. */
    private void dropDeadLoaders(List<Statics> ready) {
        Set<ClassLoader> suspects = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Statics statics : ready) {
            List<Class<?>> copies = named(statics.type.getName());
            if (copies.size() > 1) {
                copies.forEach(copy -> suspects.add(copy.getClassLoader()));
            }
        }
        suspects.remove(null);
        if (!suspects.isEmpty()) {
            Heap.instances(ClassLoader.class::isAssignableFrom, Integer.MAX_VALUE)
                    .forEach(suspects::remove);
            deadLoaders.addAll(suspects);
        }
    }
}
