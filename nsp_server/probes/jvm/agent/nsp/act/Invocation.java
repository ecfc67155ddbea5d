package nsp.act;

import static nsp.read.Contents.MISSING;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import nsp.Model;
import nsp.find.PathResolver;
import nsp.read.Capturer;
import nsp.read.Contents;
import nsp.read.Cut;
import nsp.read.Guard;
import nsp.read.Subtree;
import nsp.screen.Toolkit;
import nsp.vm.Task;
import nsp.vm.Threads;
import nsp.wire.JsonReader;
import nsp.wire.Path;
import nsp.wire.Refusal;

/** One `invoke`: a walk, the guard's check and the call, all on one thread. docs/agent-protocol.md gives the steps. */
public final class Invocation {
    /** A call that takes longer is answered as pending, so that captures can go on. */
    private static final int PROMPT_MS = 100;

    /** What the call returned, or why it did not. A future that it returned has been awaited. */
    public final CompletableFuture<Object> ended = new CompletableFuture<>();

    private final Model model;
    private final Capturer capturer;
    private final String action;
    private final Map<String, Object> given;
    private final boolean isDirect;
    private final boolean isDryRun;
    private final Guard guard;
    private final long deadline;
    private final long startBy;
    private final Caller caller;
    /** The walk before the call, once the guard has been checked. */
    private final CompletableFuture<Map<String, Object>> before = new CompletableFuture<>();

    private boolean isStale;

    public Invocation(Model model, Capturer capturer, Object request) {
        this.model = model;
        this.capturer = capturer;
        action = JsonReader.get(request, "action");
        given = JsonReader.get(request, "arguments");
        isDirect = action.equals(DirectCall.ACTION);
        isDryRun = JsonReader.<Boolean>get(request, "dry_run");
        guard = new Guard(JsonReader.get(request, "guard"));
        long timeout = TimeUnit.MILLISECONDS.toNanos(JsonReader.<Long>get(request, "timeout_ms"));
        deadline = System.nanoTime() + timeout;
        // Early enough that a refusal still reaches the daemon.
        startBy = deadline - timeout / 5;
        caller = new Caller(model, startBy);
    }

    /** Throws only if nothing ran. */
    public Map<String, Object> exchange() throws Exception {
        Path path = isDirect ? null : model.calls.containsKey(action) ? model.calls.get(action) : Path.parse(action);
        Callable<Object> direct = prepare();
        Task<Void> task = new Task<>(() -> walkAndCall(path, direct));
        task.result.whenComplete((nothing, failure) -> before.completeExceptionally(unread(failure)));
        Toolkit toolkit = caller.toolkitFor(path);
        if (toolkit == null) {
            model.threads.start(Executors.callable(task));
        } else {
            toolkit.post(task);
        }
        task.awaitStart(startBy);

        Map<String, Object> reply = new LinkedHashMap<>();
        try {
            reply.put("before", before.get());
        } catch (ExecutionException e) {
            throw (Refusal) e.getCause();
        }
        if (isStale) {
            reply.put("stale", true);
        } else if (!hasEndedPromptly()) {
            reply.put("pending", true);
        } else {
            reply.putAll(answer());
            try {
                if (!isDryRun && !reply.containsKey("refused")) {
                    reply.put("after", capturer.capture(false));
                }
            } catch (RuntimeException | Error e) {
                // The daemon captures for itself.
            }
        }
        return reply;
    }

    /** Once it has ended. */
    public Map<String, Object> answer() {

        Object value;
        try {
            value = ended.join();
        } catch (CompletionException e) {
            Throwable cause = e.getCause();
            return cause instanceof Refusal ? ((Refusal) cause).reply() : Map.of("threw", Errors.describe(cause));
        }
        Map<String, Object> answer =
                Subtree.ofResult(model, isDirect ? Contents.fields(new String[] {"return_value"}, value) : value);
        if (!model.shapes.isScalar(value)) {
            answer.put("key", model.returned.keep(value));
        }
        return answer;
    }

    /** What may search the heap, which is no work for the toolkit's thread. Gives the call, if it is a direct one. */
    private Callable<Object> prepare() {
        try {
            model.refreshRoots();
            return isDirect ? new DirectCall(model, caller, given).prepare() : null;
        } catch (Refusal e) {
            throw e;
        } catch (Exception | Error e) {
            throw unread(e);
        }
    }

    private static Refusal unread(Throwable cause) {
        return Refusal.busy("Nothing was run, because the agent could not read the app (" + cause + "). Try again.");
    }

    private boolean hasEndedPromptly() {
        try {
            ended.get(PROMPT_MS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            // `answer` tells how it ended.
        }
        return ended.isDone();
    }

    private Void walkAndCall(Path path, Callable<Object> direct) throws Exception {
        Map<String, Object> walked = capturer.walk(false, guard);
        isStale = !capturer.holds(guard, walked);
        try {
            boolean isDeclared = !isDirect && model.calls.containsKey(action);
            Callable<Object> call;
            try {
                call = isStale || isDirect || isDeclared ? direct : discovered(path);
            } finally {
                before.complete(walked);
            }
            if (!isStale) {
                // A signature's path may run the app's code, which must not hold up the reply.
                call = isDeclared ? declared(path) : call;
                if (System.nanoTime() - deadline > 0) {
                    throw Refusal.busy("Nothing was run, because the app was too slow to get to it. Try again.");
                }
                end(isDryRun ? null : call.call());
            }
        } catch (Exception | Error e) {
            ended.completeExceptionally(e instanceof InvocationTargetException ? e.getCause() : e);
        }
        return null;
    }

    private void end(Object returned) {
        if (returned instanceof CompletionStage) {
            ((CompletionStage<?>) returned).whenComplete((value, failure) -> {
                if (failure == null) {
                    ended.complete(value);
                } else {
                    ended.completeExceptionally(failure);
                }
            });
        } else if (returned != null && returned.getClass() == FutureTask.class) {
            // Threads of ours are never refused here: the call has run.
            Threads.create("nsp-await", () -> {
                        try {
                            ended.complete(((Future<?>) returned).get());
                        } catch (ExecutionException | InterruptedException | CancellationException e) {
                            ended.completeExceptionally(
                                    new CompletionException(e.getCause() == null ? e : e.getCause()));
                        }
                    })
                    .start();
        } else {
            ended.complete(returned);
        }
    }

    private Callable<Object> discovered(Path path) throws Exception {
        Object held = new PathResolver(model, null, Map.of()).follow(path.withoutLast());
        Object owner = Methods.receiver(model, held);
        List<Overload> overloads = owner == null
                ? List.of()
                : capturer.actions.overloads(action, owner, path.last().name.toString());
        if (overloads.isEmpty()) {
            throw Refusal.unavailable(
                    "The object that had `" + action + "` is gone or was replaced. List the actions again.");
        }
        Callable<Object> call = caller.byName(owner, overloads, given);
        // The app's threads run on, so a key may by now lead to another object than the one that was checked.
        isStale = capturer.hasMoved(guard, path.withoutLast(), held);
        caller.referenced.forEach((key, object) -> isStale |= capturer.hasMoved(guard, Path.parse(key), object));
        return call;
    }

    /** The parameters that the path does not use itself are passed on, each in its declared place. */
    private Callable<Object> declared(Path path) throws Exception {
        PathResolver resolver = new PathResolver(model, caller, given);
        Path.Step last = path.last();
        Object owner = resolver.follow(path.withoutLast());
        boolean isAbsent = owner == null || owner == MISSING || owner instanceof Contents || owner instanceof Cut.Gap;
        List<Overload> overloads = isAbsent ? List.of() : Caller.overloads(owner, String.valueOf(last.name));
        if (overloads.isEmpty()) {
            throw Refusal.unavailable("The signature's `call` for `" + action + "` leads to no method at present. "
                    + "Check the parameters that pick its object, or wait for the app to load.");
        }
        if (last.kind == Path.Kind.CALL) {
            return caller.byPosition(owner, overloads, resolver.arguments(last));
        }
        List<String> names = new ArrayList<>(model.parameters.get(action));
        names.removeAll(path.parameters);
        // What is left out at the end picks a shorter overload, if there is one. Anything else that is left out is
        // null.
        int count = names.size();
        for (int fewer = count - 1; fewer >= 0 && !given.containsKey(names.get(fewer)); fewer--) {
            int length = fewer;
            count = overloads.stream().anyMatch(overload -> overload.takes(length)) ? length : count;
        }
        return caller.byPosition(
                owner,
                overloads,
                names.subList(0, count).stream().map(given::get).collect(Collectors.toList()));
    }
}
