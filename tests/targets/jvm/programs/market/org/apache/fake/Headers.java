package org.apache.fake;

import java.util.Map;

/** Stands for a well-known library. */
public class Headers {
    public static volatile Object CURRENT;

    final Map<String, String> values = Map.of("Accept", "text/plain");
}
