package org.apache.fake;

import java.util.HashMap;
import java.util.Map;

/** Stands for a library that holds the app's objects, as a dependency injector does. */
public class Container {
    public static final Map<String, Object> BEANS = new HashMap<>();

    int internals = 1;
}
