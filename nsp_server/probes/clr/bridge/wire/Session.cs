using System.Buffers;
using System.Text.Encodings.Web;

namespace Nsp;

/// <summary>One daemon's connection. docs/agent-protocol.md gives the messages.</summary>
sealed class Session(Channel channel)
{
    const int StartupMs = 5000, MostSnapshotValues = 30_000;

    static readonly JsonWriterOptions Writing =
        new() { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping, SkipValidation = true };

    // Guards all that follows. It is never held while the app's own code runs.
    readonly object gate = new();
    readonly Dictionary<object, Node> homes = new(ReferenceEqualityComparer.Instance);
    HashSet<string> reservedNames = [];
    long startupEndsAt;
    Limits limits = null!;
    Signature signature = null!;
    Model model = null!;
    Catalog catalog = null!;
    Tree? tree;

    public static void Serve(int peer)
    {
        using var channel = new Channel(peer);
        var session = new Session(channel);
        while (channel.Receive() is { } message)
        {
            var request = JsonDocument.Parse(message, new JsonDocumentOptions { MaxDepth = 128 }).RootElement;
            if (request.Text("op") == "invoke")
                Background.Run("nsp-call", () => session.Invoke(request));
            else
                session.Reply(request, json => session.Answer(request, json));
        }
    }

    /// <summary>`write` fills the `ok` object, or refuses.</summary>
    void Reply(JsonElement request, Action<Utf8JsonWriter> write)
    {
        var buffer = new ArrayBufferWriter<byte>(4096);
        using var json = new Utf8JsonWriter(buffer, Writing);
        void Begin()
        {
            json.Reset();
            buffer.Clear();
            json.WriteStartObject();
            json.WriteNumber("id", request.GetProperty("id").GetInt64());
        }

        try
        {
            Begin();
            json.WriteStartObject("ok");
            lock (gate)
                write(json);
            json.WriteEndObject();
        }
        catch (Exception error)
        {
            Begin();
            json.WriteString("refused", error is Refusal ? error.Message : $"The .NET bridge failed: {error}");
            json.WriteString("code", (error as Refusal)?.Code ?? "internal");
        }
        json.WriteEndObject();
        json.Flush();
        channel.Send(buffer.WrittenSpan);
    }

    void Answer(JsonElement request, Utf8JsonWriter json)
    {
        switch (request.Text("op"))
        {
            case "greet":
                reservedNames = [.. request.GetProperty("reserved_roots").Strings()];
                startupEndsAt = Environment.TickCount64 + StartupMs - request.GetProperty("age_ms").GetInt64();
                break;
            case "open":
                Open(request, json);
                break;
            case "capture":
                Capture(request.GetProperty("full").GetBoolean(), json);
                break;
            case "read":
                Read(request.Text("key"), Limits.From(request.GetProperty("limits")), json);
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
        int index = 0;
        foreach (var offered in request.GetProperty("signatures").EnumerateArray())
        {
            Start(new Signature(offered));
            if (signature.Has.TrueForAll(Exists))
            {
                json.WriteNumber("signature", index);
                return;
            }
            index++;
        }
        Start(new Signature());
    }

    bool Exists(List<Step> path)
    {
        if (model.Sources.Head(path).Length == path.Count || model.Sources.Resolve(path, model.Discovered()) != null)
            return true;
        // A signature for another app costs no heap search.
        if (model.Sources.Head(path).Type != null)
            model.SearchIfDue();
        return model.Sources.Resolve(path, model.Discovered()) != null;
    }

    void Start(Signature chosen)
    {
        (signature, tree) = (chosen, null);
        model = new Model(chosen, reservedNames, startupEndsAt);
        catalog = new Catalog(model);
        model.Refresh();
    }

    void Capture(bool isFull, Utf8JsonWriter json)
    {
        if (model.Shapes.Assemblies.IsStale)
            Start(signature);
        model.Refresh();
        model.SearchIfDue();
        isFull |= tree == null;
        // Should this capture fail half way, the next starts afresh.
        var walked = isFull ? new Tree("") : tree!;
        tree = null;
        double began = Native.ThreadMs();
        var roots = model.Read();
        json.WriteNumber("visited", Walker.Walk(walked, roots.AsValue, limits, homes));
        json.WriteBoolean("full", isFull);
        walked.WriteChanges(json);
        json.WriteStrings("unresolved", model.Unresolved);
        json.WriteNumber("walk_ms", Native.ThreadMs() - began);
        if ((isFull || walked.IsReshaped || model.HasNewClasses)
            && ((signature.Discovers && catalog.Update(walked.Root, roots)) || isFull))
            catalog.Write(json);
        (tree, walked.IsReshaped, model.HasNewClasses) = (walked, false, false);
    }

    void Read(string key, Limits wider, Utf8JsonWriter json)
    {
        var ancestors = new List<object>();
        if (Paths.Follow(model.Read().AsValue, Paths.Parse(key), ancestors, shownOnly: true) is not { } value)
            return;
        var subtree = new Tree(key);
        Walker.Walk(subtree, value, wider, homes, ancestors);
        subtree.WriteChanges(json);
    }

    void Invoke(JsonElement request)
    {
        // Somewhat short of the daemon's own deadline, so that it hears that nothing ran.
        long deadline = Environment.TickCount64 + request.GetProperty("timeout_ms").GetInt64() * 8 / 10;
        TimeSpan Patience() => TimeSpan.FromMilliseconds(Math.Max(0, deadline - Environment.TickCount64));
        var arguments = request.GetProperty("arguments");
        bool isDry = request.GetProperty("dry_run").GetBoolean();
        try
        {
            Plan plan;
            SynchronizationContext? ui;
            if (request.Text("action") == "__clr_heap_walk__")
            {
                var (prefix, most) =
                    (arguments.Text("include_prefix"), (int)arguments.GetProperty("max_instances").GetDouble());
                Reply(
                    request, json =>
                        WriteSnapshots(
                            json, isDry
                                ? []
                                : new Dispatch(model, signature, catalog, Patience()).Snapshot(prefix, most)
                        )
                );
                return;
            }
            lock (gate)
            {
                model.Refresh();
                plan = new Dispatch(model, signature, catalog, Patience()).Find(request.Text("action"), arguments);
                ui = Call.UiContext(model);
            }
            if (isDry || plan.Bound == null)
                Reply(request, json => WriteValue(json, "returned", isDry ? Value.Null : plan.Answer!.Value, limits));
            else if (Patience() == TimeSpan.Zero || channel.IsClosed)
                throw Refusal.NotNow(
                    "Nothing was run, because finding the object took too long. Try again with a longer `timeout_ms`."
                );
            else
                Report(
                    request,
                    new Call(plan.Target, plan.Bound, limits.Values).Start(ui, Patience(), () => channel.IsClosed)
                );
        }
        catch (Exception error)
        {
            Reply(
                request, _ => throw (error as Refusal ?? new Refusal($"The .NET bridge failed: {error}", "internal"))
            );
        }
    }

    /// <summary>
    /// Answers when the call ends, from a thread of the bridge's, so that no thread of the app's waits for the gate.
    /// </summary>
    void Report(JsonElement request, Task<object?> call)
    {
        if (!call.IsCompleted)
        {
            call.ContinueWith(
                _ =>
                    Background.Run("nsp-call", () => Report(request, call)), default,
                    TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default
            );
            return;
        }
        string? threw = call.Exception?.InnerException is { } error ? Describe(error) : null;
        Reply(request, json =>
        {
            if (threw != null)
                json.WriteString("threw", threw);
            else
                WriteValue(json, "returned", model.Shapes.ValueOf(call.Result), limits);
        });
    }

    static string Describe(Exception error)
    {
        try
        {
            string text = $"{error.GetType().Name}: {error.Message}";
            return text[..Math.Min(text.Length, 16_000)];
        }
        catch (Exception)
        {
            return error.GetType().Name;
        }
    }

    void WriteSnapshots(Utf8JsonWriter json, List<object> objects)
    {
        int share = Math.Max(1, objects.Count);
        var each = limits with {
            Values = MostSnapshotValues / share, Text = 1_500_000 / share, Depth = 8,
            TimeMs = Math.Max(20, limits.TimeMs / share)
        };
        json.WriteStartObject("returned");
        json.WriteStartArray("snapshots");
        foreach (object instance in objects)
        {
            json.WriteStartObject();
            json.WriteString("type_name", instance.GetType().ToString());
            WriteValue(json, "fields", FieldsOf(model.Shapes.ValueOf(instance)), each);
            json.WriteEndObject();
        }
        json.WriteEndArray();
        json.WriteEndObject();
    }

    /// <summary>
    /// An object that was asked for by its class shows its fields, even if it is machinery or a collection.
    /// </summary>
    static Value FieldsOf(Value instance)
    {
        if (instance.Shape.Kind == Kind.Record)
            return instance;
        var fields = new Group { Instance = instance };
        foreach (var member in instance.Shape.Fields.DistinctBy(member => member.Name))
            if (!Layout.IsMachinery(member.Field!, instance.Shape.Shapes))
                fields.Add(member.Name, member.In(instance));
        return fields.AsValue;
    }

    /// <summary>Never fails: the call has run by now, and a refusal would say that it had not.</summary>
    void WriteValue(Utf8JsonWriter json, string name, Value value, Limits bounds)
    {
        var buffer = new ArrayBufferWriter<byte>();
        try
        {
            var result = new Tree("$");
            Walker.Walk(result, value, bounds, homes);
            using (var nested = new Utf8JsonWriter(buffer, Writing))
                result.WriteNested(nested);
        }
        catch (Exception)
        {
            json.WriteString(name, "[unreadable]");
            return;
        }
        json.WritePropertyName(name);
        json.WriteRawValue(buffer.WrittenSpan, skipInputValidation: true);
    }
}
