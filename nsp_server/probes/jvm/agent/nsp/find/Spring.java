package nsp.find;

import static nsp.read.Contents.MISSING;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import nsp.Model;
import nsp.find.Origins.Origin;
import nsp.vm.Layout;
import nsp.vm.Slot;
import nsp.vm.Vm;
import nsp.wire.Keys;

/** The app's beans in Spring's containers, each as the container hands it out. None of Spring's code runs. */
public final class Spring {
    private static final String FACTORY = "org.springframework.beans.factory.support.DefaultListableBeanFactory";
    private static final String REPOSITORY = "org.springframework.data.repository.Repository";

    private final Model model;
    /** The beans as last listed. The container is what keeps them alive. */
    private volatile Map<String, WeakReference<Object>> byKey = Map.of();

    public Spring(Model model) {
        this.model = model;
    }

    public void refresh() {
        Map<String, WeakReference<Object>> found = new LinkedHashMap<>();
        for (Object factory : factories()) {
            Map<?, ?> products = (Map<?, ?>) Layout.follow(factory, "factoryBeanObjectCache");
            Map<String, Object> beans = new TreeMap<>();
            ((Map<?, ?>) Layout.follow(factory, "singletonObjects")).forEach((name, singleton) -> {
                Object bean = products.containsKey(name) ? products.get(name) : singleton;
                if (isOfApp(bean)) {
                    beans.put((String) name, bean);
                }
            });
            beans.forEach((name, bean) -> {
                // A nested class or a properties bean is registered under its full name.
                String last = name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
                String key = last.isEmpty() || last.equals(name)
                        ? name
                        : Character.toLowerCase(last.charAt(0)) + last.substring(1);
                Predicate<String> isTaken = free -> found.containsKey(free) || model.classes.get(free) != null;
                found.put(Keys.firstFree(Keys.root(key, model.reserved), isTaken), new WeakReference<>(bean));
            });
        }
        byKey = found;
    }

    public List<Root> roots() {
        List<Root> roots = new ArrayList<>();
        byKey.forEach((key, held) -> {
            Object bean = held.get();
            if (bean != null) {
                roots.add(new Root(key, bean, "A bean in Spring's container.", false, false));
            }
        });
        return roots;
    }

    public Object get(String key) {
        Object bean = byKey.containsKey(key) ? byKey.get(key).get() : null;
        return bean == null ? MISSING : bean;
    }

    /** What the app's own code would be given for this object: its proxy, if it has one. */
    public Object handedOut(Object object) {
        for (Root root : roots()) {
            if (model.shapes.unwrapped(root.value) == object) {
                return root.value;
            }
        }
        return object;
    }

    public boolean isBean(Object object) {
        return byKey.values().stream().anyMatch(held -> held.get() == object);
    }

    public List<Object> unread() {
        List<Object> unread = new ArrayList<>();
        for (Root root : roots()) {
            if (unread.size() < 100
                    && root.value instanceof Proxy
                    && Proxies.implementsNamed(root.value.getClass(), REPOSITORY)) {
                String why = "They are in a database. The repository's methods return them.";
                unread.add(Map.of("what", "The rows of `" + root.key + "`", "why", why));
            }
        }
        return unread;
    }

    private boolean isOfApp(Object bean) {
        Origins origins = model.shapes.origins;
        return origins.get(Proxies.declaredClass(bean.getClass())) == Origin.APP
                || !Proxies.appInterfaces(bean.getClass(), origins).isEmpty();
    }

    /** Each context registers its factory here when it starts, and takes it out when it closes. */
    private List<Object> factories() {
        Map<String, Object> factories = new TreeMap<>();
        for (Class<?> type : model.classes.named(FACTORY)) {
            Slot registry = Vm.isInitialised(type) ? Layout.of(type).find("serializableFactories") : null;
            (registry == null ? Map.of() : (Map<?, ?>) registry.read(null))
                    .forEach((id, held) -> factories.compute(
                            Keys.firstFree((String) id, factories::containsKey),
                            (key, none) -> ((Reference<?>) held).get()));
        }
        return new ArrayList<>(factories.values());
    }
}
