package nsp.act;

import java.lang.reflect.Type;
import java.util.List;
import java.util.StringJoiner;

/** One way to call an action: a Java method or an MBean's operation. */
public abstract class Overload {
    /** From the safest up. */
    public enum Reversibility {
        READ,
        REVERSIBLE_WRITE,
        IRREVERSIBLE_WRITE
    }

    public final String name;
    public final Type[] types;
    final Class<?> returns;

    protected Overload(String name, Type[] types, Class<?> returns) {
        this.name = name;
        this.types = types;
        this.returns = returns;
    }

    public abstract List<String> parameterNames();

    public abstract Reversibility reversibility();

    /** Throws InvocationTargetException with what the app threw. */
    public abstract Object call(Object receiver, Object[] arguments) throws Exception;

    public boolean isVariadic() {
        return false;
    }

    boolean takes(int count) {
        return types.length == count || isVariadic() && count >= types.length - 1;
    }

    String description() {
        StringJoiner listed = new StringJoiner(", ", name + "(", ")");
        for (int i = 0; i < types.length; i++) {
            listed.add(Types.nameOf(types[i]) + " " + parameterNames().get(i));
        }
        return listed.toString();
    }
}
