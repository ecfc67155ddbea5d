using System.Collections.Concurrent;
using System.Text;

namespace Nsp;

/// <summary>One daemon's connection. docs/agent-protocol.md gives the messages.</summary>
sealed class Session(IChannel channel)
{
    const int StartupMs = 5000;

    readonly ConcurrentDictionary<long, Exchange> pending = new();
    Screen screen = null!;

    // Guards all that follows. It is never held while the app's own code runs.
    readonly object gate = new();
    readonly ReturnedObjects returned = new();
    HashSet<string> reservedNames = [];
    long startupEndsAt;
    Limits limits = null!;
    State state = null!;

    public static void Serve(IChannel opened)
    {
        using var channel = opened;
        var session = new Session(channel);
        while (channel.Receive() is { } message)
        {
            var request = JsonDocument.Parse(message, new JsonDocumentOptions { MaxDepth = 128 }).RootElement;
            if (request.Text("op") == "invoke")
                Background.Run("nsp-exchange", () => session.Invoke(request));
            else if (request.Text("op") == "result")
                session.AwaitResult(request);
            else
                session.Answer(request);
        }
    }

    void Send(JsonElement request, ReadOnlyMemory<byte> ok) =>
        channel.Send(Json.Joined(Encoding.ASCII.GetBytes($"{{\"id\":{IdOf(request)},\"ok\":"), ok.Span, "}"u8));

    void Refuse(JsonElement request, Exception error) =>
        channel.Send(Json.Object(json =>
        {
            json.WriteNumber("id", IdOf(request));
            Refusal.Write(json, error);
        }).Span);

    static long IdOf(JsonElement request) => request.GetProperty("id").GetInt64();

    void Answer(JsonElement request)
    {
        ReadOnlyMemory<byte> reply;
        try
        {
            if (Screen.Answers(request.Text("op")))
                reply = Json.Object(json => screen.Write(request, json));
            else
                lock (gate)
                    reply = request.Text("op") == "read" ? Read(request) : Json.Object(json => Write(request, json));
            if (request.Text("op") == "capture")
                reply = Screen.AddedTo(reply, state.Model.Signature);
        }
        catch (Exception error)
        {
            Refuse(request, error);
            return;
        }
        Send(request, reply);
    }

    void Write(JsonElement request, Utf8JsonWriter json)
    {
        switch (request.Text("op"))
        {
            case "introduce":
                reservedNames = [.. request.GetProperty("reserved_roots").Strings()];
                startupEndsAt = Runtime.NowMs + StartupMs - request.GetProperty("age_ms").GetInt64();
                if (Toolkit.Find() != null)
                    json.WriteString("title", "");
                break;
            case "open":
                Open(request, json);
                break;
            case "capture":
                Current().Capture(json, request.GetProperty("full").GetBoolean());
                break;
            case "methods":
                state.Confirm(request.Text("key"));
                state.Catalog.WriteMethods(json, request.Text("key"));
                break;
            case var unknown:
                throw new Refusal(
                    $"The bridge in this app is from an older NSP and does not know `{unknown}`. Restart the app.",
                    "attach_refused"
                );
        }
    }

    void Open(JsonElement request, Utf8JsonWriter json)
    {
        limits = Limits.From(request.GetProperty("limits"));
        screen = new Screen(() => state.Model.Signature);
        int index = 0;
        foreach (var offered in request.GetProperty("signatures").EnumerateArray())
        {
            Start(new Signature(offered));
            if (state.Model.Signature.Has.TrueForAll(state.Model.Sources.Exists))
            {
                json.WriteNumber("signature", index);
                return;
            }
            index++;
        }
        Start(new Signature());
    }

    void Start(Signature chosen)
    {
        state = new State(new Model(chosen, reservedNames, startupEndsAt, returned), limits);
        state.Model.Refresh();
    }

    /// <summary>Starts afresh when the app unloads code, which all that has been learnt would keep alive.</summary>
    State Current()
    {
        if (state.Model.Shapes.Assemblies.IsStale)
        {
            returned.StopKeepingAlive();
            Start(state.Model.Signature);
        }
        return state;
    }

    ReadOnlyMemory<byte> Read(JsonElement request)
    {
        state.Confirm(request.Text("key"));
        var subtree = state.Read(request.Text("key"), Limits.From(request.GetProperty("limits")));
        string digest = Guard.Digest(subtree.Span);
        return Json.Merged(subtree, Json.Object(json => json.WriteString("digest", digest)));
    }

    void Invoke(JsonElement request)
    {
        Exchange exchange;
        try
        {
            lock (gate)
                exchange = new Exchange(Current(), gate, request, () => channel.IsClosed);
            exchange.Begin();
        }
        catch (Exception error)
        {
            Refuse(request, error);
            return;
        }
        // From here on the call may have run, so a failure sends nothing, and the daemon says that it cannot tell.
        var (reply, isPending) = exchange.Answer();
        if (isPending)
            pending[IdOf(request)] = exchange;
        Send(request, reply);
    }

    /// <summary>Answers from a thread of the bridge's, so that no thread of the app's waits for the lock.</summary>
    void AwaitResult(JsonElement request)
    {
        if (pending.TryRemove(request.GetProperty("call").GetInt64(), out var exchange))
            exchange.Ended.ContinueWith(
                _ => Background.Run("nsp-exchange", () => Send(request, exchange.Outcome())),
                default, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default
            );
    }
}
