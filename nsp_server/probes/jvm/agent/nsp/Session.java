package nsp;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import nsp.act.Invocation;
import nsp.read.Capturer;
import nsp.screen.Activity;
import nsp.screen.Desktop;
import nsp.screen.Recorder;
import nsp.screen.Screen;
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
    private final Screen screen = new Screen();
    private Activity activity;
    private Recorder recorder;
    /** The calls that were answered as pending, by the id of their request. */
    private final Map<Object, Invocation> pending = new ConcurrentHashMap<>();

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

    /** What may wait for the app is answered from another thread, so that other requests go on. */
    private void accept(Object request) {
        try {
            switch (JsonReader.<String>get(request, "op")) {
                case "invoke":
                    threads.start(() -> answer(request, () -> invoke(request)));
                    break;
                case "result":
                    Invocation call = pending.remove(JsonReader.get(request, "call"));
                    call.ended.whenComplete(
                            (value, failure) -> Threads.create("nsp-result", () -> answer(request, call::answer))
                                    .start());
                    break;
                case "screen":
                    threads.start(
                            () -> answer(request, () -> screen.capture(JsonReader.<Boolean>get(request, "full"))));
                    break;
                case "deliver":
                    threads.start(() -> answer(request, () -> screen.deliver(JsonReader.get(request, "input"))));
                    break;
                case "activity":
                    Activity observed = activity;
                    threads.start(() -> answer(request, () -> observed == null ? Map.of() : observed.look()));
                    break;
                case "gestures":
                    Recorder listening = recorder = recorder == null ? new Recorder(screen) : recorder;
                    threads.start(() -> answer(request, listening::take));
                    break;
                default:
                    answer(request, () -> look(request));
            }
        } catch (Refusal e) {
            send(request, e.reply());
        }
    }

    private Object look(Object request) throws Exception {
        switch (JsonReader.<String>get(request, "op")) {
            case "describe":
                app = request;
                Arrays.stream(Vm.loadedClasses()).forEach(Desktop::notice);
                return Collections.singletonMap("title", Desktop.title());
            case "open":
                Map<String, Object> opened = new HashMap<>();
                opened.put("signature", open(request));
                return opened;
            case "capture":
                return capturer.capture(JsonReader.<Boolean>get(request, "full"));
            case "read":
                return capturer.read(JsonReader.get(request, "key"), new Limits(JsonReader.get(request, "limits")));
            case "methods":
                return Map.of("actions", capturer.actions.at(JsonReader.get(request, "key")));
            case "observe":
                stopObserving();
                activity = JsonReader.<Boolean>get(request, "on") ? new Activity(screen) : null;
                return null;
            case "stop_recording":
                stopRecording();
                return null;
            default:
                throw Refusal.invalid("The agent does not know this request. Restart the app to load a newer one.");
        }
    }

    private Object invoke(Object request) throws Exception {
        Invocation invocation = new Invocation(model, capturer, request);
        Map<String, Object> reply = invocation.exchange();
        if (reply.containsKey("pending")) {
            pending.put(JsonReader.get(request, "id"), invocation);
        }
        return reply;
    }

    private void stopObserving() {
        if (activity != null) {
            activity.close();
        }
    }

    private void stopRecording() {
        if (recorder != null) {
            recorder.close();
        }
        recorder = null;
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
            send(request, Collections.singletonMap("ok", work.call()));
        } catch (Refusal e) {
            send(request, e.reply());
        } catch (Exception | Error e) {
            // A call or an input may have run by now, and a refusal would deny that.
            if (!JsonReader.<String>get(request, "op").matches("invoke|result|deliver")) {
                send(
                        request,
                        Refusal.busy("The agent could not read the app (" + e + "). Try again.")
                                .reply());
            }
        }
        return null;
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
        stopObserving();
        stopRecording();
        pending.clear();
        model = null;
        capturer = null;
    }
}
