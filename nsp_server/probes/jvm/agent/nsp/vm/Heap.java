package nsp.vm;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Traces the whole heap for the live objects of some classes. The app is paused meanwhile. */
public final class Heap {
    private Heap() {}

    public static List<Object> instances(Predicate<Class<?>> isWanted, int most) {
        List<Class<?>> wanted = new ArrayList<>();
        List<Class<?>> weak = new ArrayList<>();
        for (Class<?> type : Vm.loadedClasses()) {
            if (isWanted.test(type)) {
                wanted.add(type);
            } else if (Reference.class.isAssignableFrom(type) && !SoftReference.class.isAssignableFrom(type)) {
                weak.add(type);
            }
        }
        int[] referents = weak.stream().mapToInt(Heap::referentIndex).toArray();
        return Arrays.asList(Vm.instances(Threads.ours(), toArray(wanted), toArray(weak), referents, most));
    }

    /** JVMTI numbers the fields of all of a class's interfaces first, and then its own from the top down. */
    private static int referentIndex(Class<?> type) {
        Set<Class<?>> interfaces = new HashSet<>();
        addInterfaces(type, interfaces);
        int index = interfaces.stream().mapToInt(face -> Vm.fields(face).length).sum();
        Slot[] declared = Vm.fields(Reference.class);
        for (int i = 0; !declared[i].name.equals("referent"); i++) {
            index++;
        }
        return index;
    }

    public static void addInterfaces(Class<?> type, Collection<Class<?>> found) {
        for (Class<?> base = type; base != null; base = base.getSuperclass()) {
            for (Class<?> face : base.getInterfaces()) {
                if (found.add(face)) {
                    addInterfaces(face, found);
                }
            }
        }
    }

    private static Class<?>[] toArray(List<Class<?>> types) {
        return types.toArray(new Class<?>[0]);
    }
}
