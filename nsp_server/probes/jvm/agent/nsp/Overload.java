package nsp;

import java.lang.reflect.Type;
import java.util.List;
import java.util.StringJoiner;

/** One way to call an action: a Java method or an MBean's operation. */
abstract class Overload {
    /** From the safest up. */
    enum Reversibility {
        READ,
        REVERSIBLE_WRITE,
        IRREVERSIBLE_WRITE
    }

    final String name;
    final Type[] types;
    final Class<?> returns;

    Overload(String name, Type[] types, Class<?> returns) {
        this.name = name;
        this.types = types;
        this.returns = returns;
    }

    abstract List<String> parameterNames();

    abstract Reversibility reversibility();

    /** Throws InvocationTargetException with what the app threw. */
    abstract Object call(Object receiver, Object[] arguments) throws Exception;

    boolean isVariadic() {
        return false;
    }

    String description() {
        StringJoiner listed = new StringJoiner(", ", name + "(", ")");
        for (int i = 0; i < types.length; i++) {
            listed.add(Types.nameOf(types[i]) + " " + parameterNames().get(i));
        }
        return listed.toString();
    }
}
