package nsp;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import nsp.act.Invocation;
import nsp.read.Capturer;
import nsp.vm.Threads;
import nsp.vm.Vm;
import nsp.wire.JsonReader;
import nsp.wire.JsonWriter;
import nsp.wire.Limits;
import nsp.wire.Refusal;

/** One daemon's connection. docs/agent-protocol.md gives the messages, and `describe` comes before `open`. */
final class Session {
    private static final long LARGEST_REQUEST = Runtime.getRuntime().maxMemory() / 16;

    static {
        // Under a security manager this throws, so that the attach is refused and no connection fails later.
        Threads.create("nsp-check", null);
    }

    private final int connection;
    private final Threads threads = new Threads();
    private boolean isClosed;
    private Object app;
    private Model model;
    private Capturer capturer;

    private Session(int connection) {
        this.connection = connection;
    }

    /** Called by the JVMTI library. */
    static void serve(int connection) {
        Threads.create("nsp-session", new Session(connection)::run).start();
    }

    private void run() {
        try {
            byte[] header = new byte[Integer.BYTES];
            while (Vm.receive(connection, header)) {
                int size = ByteBuffer.wrap(header).getInt();
                byte[] body = size < 0 || size > LARGEST_REQUEST ? null : new byte[size];
                if (body == null || !Vm.receive(connection, body)) {
                    return;
                }
                accept(new JsonReader(new String(body, StandardCharsets.UTF_8)).value());
            }
        } finally {
            close();
        }
    }

    private void accept(Object request) {
        if (!JsonReader.get(request, "op").equals("invoke")) {
            answer(request, () -> look(request));
            return;
        }
        Invocation invocation = new Invocation(model, capturer.actions, request);
        try {
            threads.start(() -> answer(request, invocation::run));
        } catch (Refusal e) {
            refuse(request, e);
        }
    }

    private Object look(Object request) throws Exception {
        switch (JsonReader.<String>get(request, "op")) {
            case "describe":
                app = request;
                return null;
            case "open":
                return Collections.singletonMap("signature", open(request));
            case "capture":
                return capturer.capture(JsonReader.<Boolean>get(request, "full"));
            case "read":
                return capturer.read(JsonReader.get(request, "key"), new Limits(JsonReader.get(request, "limits")));
            default:
                throw Refusal.invalid("The agent does not know this request. Restart the app to load a newer one.");
        }
    }

    /** The index of the first signature that fits, or null. */
    private Integer open(Object request) throws Exception {
        Limits limits = new Limits(JsonReader.get(request, "limits"));
        List<Object> signatures = JsonReader.get(request, "signatures");
        for (int i = 0; ; i++) {
            Object signature = i < signatures.size() ? signatures.get(i) : null;
            model = new Model(app, signature, limits, threads);
            capturer = new Capturer(model);
            if (signature == null || model.has(JsonReader.get(signature, "has"))) {
                return signature == null ? null : i;
            }
        }
    }

    private Void answer(Object request, Callable<Object> work) {
        try {
            Object result = work.call();
            if (result != Invocation.NO_ANSWER) {
                send(request, Collections.singletonMap("ok", result));
            }
        } catch (Refusal e) {
            refuse(request, e);
        } catch (Exception | Error e) {
            // A call may have run by now, and a refusal would deny that.
            if (!JsonReader.get(request, "op").equals("invoke")) {
                refuse(request, Refusal.busy("The agent could not read the app (" + e + "). Try again."));
            }
        }
        return null;
    }

    private void refuse(Object request, Refusal refusal) {
        send(request, Map.of("refused", refusal.getMessage(), "code", refusal.code));
    }

    private void send(Object request, Map<String, Object> fields) {
        JsonWriter out = new JsonWriter();
        out.raw("{").member("id").value(JsonReader.get(request, "id"));
        fields.forEach((name, value) -> out.member(name).value(value));
        out.raw("}");
        synchronized (this) {
            // Once closed, the number may belong to one of the app's files.
            if (!isClosed) {
                out.sendTo(connection);
            }
        }
    }

    private synchronized void close() {
        isClosed = true;
        Vm.hangUp(connection);
        threads.close();
        model = null;
        capturer = null;
    }
}
