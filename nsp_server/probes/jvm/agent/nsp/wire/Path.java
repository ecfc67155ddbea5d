package nsp.wire;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import nsp.jmx.MBeans;

/** A state key, or a signature's way to a value or a method. docs/jvm.md gives the notation. */
public final class Path {
    public enum Kind {
        MEMBER,
        PARAMETER,
        CALL,
        EACH,
        PICK
    }

    public static final class Step {
        public final Kind kind;
        /** A name, or the Integer of an index. */
        public final Object name;
        /** Values and paths. */
        public final List<Object> arguments = new ArrayList<>();

        public final Map<String, Path> picks = new LinkedHashMap<>();

        Step(Kind kind, Object name) {
            this.kind = kind;
            this.name = name;
        }
    }

    public final List<Step> steps = new ArrayList<>();
    /** The parameters of an action that the path itself uses. */
    public final List<String> parameters = new ArrayList<>();
    /** Whether following it runs the app's code. */
    public boolean runsCode;

    public static Path parse(String text) {
        Parser parser = new Parser(text);
        Path path = parser.path();
        if (parser.peek() != 0) {
            throw parser.fault("`.name`, `[index]`, `{names}` or the end");
        }
        path.runsCode = parser.sawCall || path.isOfBeans();
        path.parameters.addAll(parser.parameters);
        return path;
    }

    public boolean isOfBeans() {
        return MBeans.ROOT.equals(steps.get(0).name);
    }

    public Step last() {
        return steps.get(steps.size() - 1);
    }

    /** The key that its first steps spell, if they are all members. */
    public String key(int count) {
        StringBuilder key = new StringBuilder();
        for (Step step : steps.subList(0, count)) {
            if (step.name instanceof Integer) {
                key.append('[').append(step.name).append(']');
            } else {
                Keys.append(key, String.valueOf(step.name));
            }
        }
        return key.toString();
    }

    public Path withoutLast() {
        Path shorter = new Path();
        shorter.steps.addAll(steps.subList(0, steps.size() - 1));
        return shorter;
    }

    private static final class Parser extends JsonReader {
        private static final int MOST_NESTING = 16;

        final List<String> parameters = new ArrayList<>();
        boolean sawCall;
        private int nesting;

        Parser(String text) {
            super(text);
        }

        Path path() {
            if (++nesting > MOST_NESTING) {
                throw fault("less nesting");
            }
            Path path = new Path();
            path.steps.add(named());
            while (true) {
                if (take(".")) {
                    path.steps.add(named());
                } else if (take("[")) {
                    path.steps.add(indexed());
                    expect("]");
                } else if (take("{")) {
                    path.steps.add(picked());
                } else {
                    nesting--;
                    return path;
                }
            }
        }

        private Step named() {
            String name = name();
            if (!take("(")) {
                return new Step(Kind.MEMBER, name);
            }
            sawCall = true;
            Step call = new Step(Kind.CALL, name);
            while (more(")", call.arguments.isEmpty())) {
                call.arguments.add(argument());
            }
            return call;
        }

        private Object argument() {
            int start = position;
            if (peek() == '$') {
                return parameter();
            }
            boolean isPath = Character.isJavaIdentifierStart(peek()) && !name().matches("true|false|null");
            position = start;
            return isPath ? path() : value();
        }

        private Step parameter() {
            expect("$");
            parameters.add(name());
            return new Step(Kind.PARAMETER, parameters.get(parameters.size() - 1));
        }

        private Step indexed() {
            if (take("*")) {
                return new Step(Kind.EACH, null);
            }
            return peek() == '$' ? parameter() : new Step(Kind.MEMBER, indexOf(value()));
        }

        private Step picked() {
            Step pick = new Step(Kind.PICK, null);
            while (more("}", pick.picks.isEmpty())) {
                int start = position;
                String name = name();
                position = take(":") ? position : start;
                pick.picks.put(name, path());
            }
            return pick;
        }

        private String name() {
            peek();
            int start = position;
            while (position < text.length() && Character.isJavaIdentifierPart(text.charAt(position))) {
                position++;
            }
            if (position == start) {
                throw fault("a name");
            }
            return text.substring(start, position);
        }
    }

    /** A whole number picks from a list, and anything else by name. */
    public static Object indexOf(Object value) {
        return value instanceof Long && (long) value == (int) (long) value
                ? (Object) (int) (long) value
                : String.valueOf(value);
    }
}
