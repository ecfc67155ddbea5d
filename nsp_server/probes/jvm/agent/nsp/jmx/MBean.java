package nsp.jmx;

import java.util.List;
import java.util.Map;
import nsp.act.Overload;
import nsp.read.Contents;

/** One MBean. Its methods may run the app's code. */
public interface MBean {
    Contents attributes() throws Exception;

    /** MISSING if there is none of that name. */
    Object attribute(String name) throws Exception;

    Map<String, List<Overload>> operations() throws Exception;
}
