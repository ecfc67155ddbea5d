package nsp.act;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import nsp.Model;
import nsp.find.PathResolver;
import nsp.read.Contents;
import nsp.read.Walker;
import nsp.wire.JsonReader;
import nsp.wire.Path;
import nsp.wire.Refusal;

/** One `invoke`: of a discovered action, of a signature's, or a direct call. */
public final class Invocation {
    /** The daemon has stopped waiting, and reports the outcome as unknown. */
    public static final Object NO_ANSWER = new Object();

    private static final int MOST_CAUSES = 4;

    private final Model model;
    private final Actions actions;
    private final String action;
    private final Map<String, Object> given;
    private final boolean isDryRun;
    private final long deadline;
    private final Caller caller;

    public Invocation(Model model, Actions actions, Object request) {
        this.model = model;
        this.actions = actions;
        action = JsonReader.get(request, "action");
        given = JsonReader.get(request, "arguments");
        isDryRun = JsonReader.<Boolean>get(request, "dry_run");
        long timeout = TimeUnit.MILLISECONDS.toNanos(JsonReader.<Long>get(request, "timeout_ms"));
        deadline = System.nanoTime() + timeout;
        // Early enough that a refusal still reaches the daemon.
        caller = new Caller(model, deadline - timeout / 5);
    }

    public Object run() {
        boolean isDirect = action.equals(DirectCall.ACTION);
        try {
            Path path =
                    isDirect ? null : model.calls.containsKey(action) ? model.calls.get(action) : Path.parse(action);
            // A direct call may search the heap, which is no work for the event thread.
            Callable<Object> direct = isDirect ? new DirectCall(model, caller, given).prepare() : null;
            Object returned = caller.on(path, () -> {
                Callable<Object> call =
                        isDirect ? direct : model.calls.containsKey(action) ? declared(path) : discovered(path);
                if (System.nanoTime() - deadline > 0) {
                    throw Refusal.busy("Nothing was run, because the app was too slow to get to it. Try again.");
                }
                return isDryRun ? null : call.call();
            });
            if (returned != null && returned.getClass() == CompletableFuture.class) {
                returned = ((CompletableFuture<?>) returned).get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
            Object value = Walker.once(model.shapes, model.limits, returned, List.of()).root.children[0];
            return Collections.singletonMap("returned", value);
        } catch (Refusal e) {
            throw e;
        } catch (TimeoutException e) {
            return NO_ANSWER;
        } catch (InvocationTargetException | ExecutionException e) {
            return Map.of("threw", describe(e.getCause()));
        } catch (Exception | LinkageError e) {
            return Map.of("threw", describe(e));
        } finally {
            model.beans.called(action);
        }
    }

    private Callable<Object> discovered(Path path) throws Exception {
        Object owner = model.shapes.unwrapped(new PathResolver(model, null, Map.of()).follow(path.withoutLast()));
        List<Overload> overloads = isAbsent(owner)
                ? List.of()
                : actions.overloads(action, owner, path.last().name.toString());
        if (overloads.isEmpty()) {
            throw Refusal.unavailable(
                    "The object that had `" + action + "` is gone or was replaced. List the actions again.");
        }
        return caller.byName(owner, overloads, given);
    }

    /** The parameters that the path does not use itself are passed on, in order. */
    private Callable<Object> declared(Path path) throws Exception {
        PathResolver resolver = new PathResolver(model, caller, given);
        Path.Step last = path.last();
        Object owner = resolver.follow(path.withoutLast());
        List<Overload> overloads = isAbsent(owner) ? List.of() : Caller.overloads(owner, String.valueOf(last.name));
        if (overloads.isEmpty()) {
            throw Refusal.unavailable("The signature's `call` for `" + action + "` leads to no method at present. "
                    + "Check the parameters that pick its object, or wait for the app to load.");
        }
        Map<String, Object> rest = new LinkedHashMap<>(given);
        rest.keySet().removeAll(path.parameters);
        return caller.byPosition(
                owner,
                overloads,
                last.kind == Path.Kind.CALL ? resolver.arguments(last) : new ArrayList<>(rest.values()));
    }

    private static boolean isAbsent(Object owner) {
        return owner == null || owner == Contents.MISSING || owner instanceof Contents;
    }

    private static String describe(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        Throwable cause = thrown;
        for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
            String message = cause.getMessage();
            text.append(i == 0 ? "" : "; caused by ")
                    .append(cause.getClass().getName())
                    .append(message == null ? "" : ": " + message);
        }
        return text.toString();
    }
}
