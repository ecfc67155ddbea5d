package nsp.find;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import nsp.read.Contents;
import nsp.read.Shape;
import nsp.read.Shapes;
import nsp.screen.Desktop;
import nsp.vm.ConstantPool;
import nsp.vm.Layout;
import nsp.vm.ParameterNames;
import nsp.vm.Slot;
import nsp.vm.Vm;

/** A small program keeps its model in the variables of `main` and of its closures. This finds names for them. */
final class Variables {
    private static final int ITEMS_JUDGED = 64;
    private static final String IN_LAMBDA = "arg$";
    private static final String IN_CLASS = "val$";

    /** The method that has a lambda's code, or "" for a method reference. */
    private static final ClassValue<String> BODIES = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> lambda) {
            try {
                DataInputStream pool = new DataInputStream(new ByteArrayInputStream(Vm.constantPool(lambda)));
                return new ConstantPool(pool, Integer.MAX_VALUE).firstText(text -> text.contains("lambda$"));
            } catch (IOException | RuntimeException e) {
                return "";
            }
        }
    };

    /** Null if it is not known. */
    private final Class<?> main;

    private final Shapes shapes;

    Variables(Shapes shapes, Class<?> main) {
        this.shapes = shapes;
        this.main = main;
    }

    static boolean isCaptured(Slot slot) {
        return (slot.name.startsWith(IN_LAMBDA) || slot.name.startsWith(IN_CLASS)) && !Origins.isJdk(slot.owner);
    }

    /** The name for a variable of `main`. Null if it is not to be shown. */
    String nameOf(Object value, Frames.Variable variable) {
        boolean isCommandLine = variable.slot <= 1 && value instanceof String[];
        return isCommandLine ? null : named(value, variable.name);
    }

    /** The same for a variable that a closure has captured. */
    String nameOf(Object value, Slot captured) {
        if (main == null || !captured.owner.getName().startsWith(main.getName() + "$")) {
            return null;
        }
        if (captured.name.startsWith(IN_CLASS)) {
            return named(value, captured.name.substring(IN_CLASS.length()));
        }
        // What a lambda captures becomes the first parameters of its method.
        int slot = Layout.of(captured.owner).fields.stream()
                .filter(other -> other.name.startsWith(IN_LAMBDA) && numberOf(other) < numberOf(captured))
                .mapToInt(Slot::width)
                .sum();
        return named(value, ParameterNames.variable(main, BODIES.get(captured.owner) + "(", slot, 0));
    }

    /** Null unless it is a collection of the app's objects. */
    String nameByItems(Object object) {
        boolean mayHoldModel = (object instanceof Collection || object instanceof Map || object instanceof Object[])
                && object.getClass() != Object[].class
                && !shapes.of(object).isModel;
        List<Object> items = new ArrayList<>();
        if (mayHoldModel) {
            RootSearch.forEachChild(shapes, object, (name, item) -> items.add(item));
        }
        if (items.isEmpty() || !items.stream().allMatch(item -> shapes.of(item).isModel)) {
            return null;
        }
        Class<?> common = items.get(0).getClass();
        while (!items.stream().allMatch(common::isInstance)) {
            common = common.getSuperclass();
        }
        return Classes.simpleName(common) + (object instanceof Map ? "Map" : "List");
    }

    private static int numberOf(Slot captured) {
        return Integer.parseInt(captured.name.substring(IN_LAMBDA.length()));
    }

    /** Secrets are told by their names, so a variable that has lost its own is shown only if it holds numbers. */
    private String named(Object value, String inSource) {
        Shape shape = shapes.of(value);
        if (shape.kind == Shape.Kind.OBJECT && !shape.isModel && Desktop.isWidget(value.getClass())
                || shape.kind == Shape.Kind.OBJECT && value.getClass().getName().startsWith("javax.swing.")) {
            return inSource;
        }
        if (shape.isModel || shape.kind != Shape.Kind.CONTAINER && shape.kind != Shape.Kind.WRAPPER) {
            return null;
        }
        Object[] items = itemsOf(value);
        if (inSource != null) {
            return Arrays.stream(items).anyMatch(item -> shapes.of(item) == Shape.OPAQUE) ? null : inSource;
        }
        if (items.length == 0 || !Arrays.stream(items).map(shapes::unwrapped).allMatch(Variables::isNumber)) {
            return null;
        }
        return shape.kind == Shape.Kind.WRAPPER && !(value instanceof Collection || value instanceof Map)
                ? Classes.simpleName(value.getClass())
                : "number" + (value instanceof Map ? "Map" : "List");
    }

    private static boolean isNumber(Object value) {
        return value instanceof Boolean || value instanceof Number && !(value instanceof Byte);
    }

    private Object[] itemsOf(Object value) {
        try {
            Contents contents = shapes.contents(value, ITEMS_JUDGED);
            return contents == null
                    ? new Object[] {shapes.unwrapped(value)}
                    : Arrays.copyOf(contents.values, contents.count);
        } catch (RuntimeException | LinkageError e) {
            // The walk reports it as unreadable.
            return new Object[0];
        }
    }
}
