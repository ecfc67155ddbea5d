package nsp;

import java.util.List;
import java.util.Map;

/** One MBean. Its methods may run the app's code. */
interface Bean {
    Contents attributes() throws Exception;

    /** MISSING if there is none of that name. */
    Object attribute(String name) throws Exception;

    Map<String, List<Overload>> operations() throws Exception;
}
