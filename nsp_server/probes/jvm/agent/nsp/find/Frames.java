package nsp.find;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import nsp.vm.ParameterNames;
import nsp.vm.Threads;
import nsp.vm.Vm;

/** What the app's running methods and native code held at one moment. The app is paused while they are listed. */
final class Frames {
    private static final int MOST_SLOTS = 256;

    /** One of `main`'s. */
    static final class Variable {
        final int slot;
        /** Null if the class was compiled without names. */
        final String name;

        Variable(int slot, String name) {
            this.slot = slot;
            this.name = name;
        }
    }

    /** The threads, and all that their frames hold but for `main`'s variables. */
    final Object[] roots;

    private final Class<?> main;
    private final Object[] ofMain = new Object[MOST_SLOTS];
    private final int[] position = new int[1];

    /** Must be made on a thread of ours, whose own frames do not count. */
    Frames(Class<?> main) {
        this.main = main;
        roots = Vm.roots(Threads.ours(), main, ofMain, position);
    }

    List<Variable> variables() {
        List<Variable> variables = new ArrayList<>();
        for (int slot = 0; slot < ofMain.length; slot++) {
            if (ofMain[slot] != null) {
                variables.add(new Variable(slot, nameOf(slot)));
            }
        }
        return variables;
    }

    /** Null if its slot has since been given to another variable. */
    Object valueOf(Variable variable) {
        Object value = ofMain[variable.slot];
        return value != null && Objects.equals(variable.name, nameOf(variable.slot)) ? value : null;
    }

    boolean holds(Object object) {
        return Arrays.stream(roots).anyMatch(root -> root == object);
    }

    private String nameOf(int slot) {
        return ParameterNames.variable(main, "main(", slot, position[0]);
    }
}
