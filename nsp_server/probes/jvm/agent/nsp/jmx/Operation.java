package nsp.jmx;

import java.util.List;
import nsp.act.Overload;

/** An MBean's operation, or the setter of one of its attributes. */
final class Operation extends Overload {
    interface Body {
        Object run(Object[] arguments) throws Exception;
    }

    private final List<String> names;
    private final Reversibility reversibility;
    private final Body body;

    Operation(
            String name,
            Class<?>[] types,
            List<String> names,
            Class<?> returns,
            Reversibility reversibility,
            Body body) {
        super(name, types, returns);
        this.names = names;
        this.reversibility = reversibility;
        this.body = body;
    }

    @Override
    public List<String> parameterNames() {
        return names;
    }

    @Override
    public Reversibility reversibility() {
        return reversibility;
    }

    @Override
    public Object call(Object receiver, Object[] arguments) throws Exception {
        return body.run(arguments);
    }
}
