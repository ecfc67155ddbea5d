using System.Collections.Concurrent;
using System.Diagnostics;

namespace Nsp;

/// <summary>One connection's view of the app's windows. Its requests come one at a time, outside the session's lock.</summary>
sealed class Screen(Func<Signature> chosen)
{
    const int MostErrors = 20;

    static readonly TimeSpan Patience = TimeSpan.FromSeconds(3), BusyAfter = TimeSpan.FromMilliseconds(200);

    // Inputs whose handlers have not ended. Each modal dialog holds one up.
    static int unfinished;

    readonly ConcurrentQueue<Exception> errors = new();
    Dictionary<int, (string Identity, ReadOnlyMemory<byte> Json)> sent = [];
    HashSet<int> modals = [], modalsBefore = [];
    Hider hider = new([]);

    public static bool Answers(string operation) =>
        operation is "screen" or "deliver" or "observe" or "activity" or "gestures" or "stop_recording";

    public void Write(JsonElement request, Utf8JsonWriter json)
    {
        switch (request.Text("op"))
        {
            case "screen":
                Capture(json, request.GetProperty("full").GetBoolean());
                break;
            case "deliver":
                Deliver(json, request.GetProperty("input"));
                break;
            case "observe":
                errors.Clear();
                modalsBefore = modals;
                break;
            case "activity":
                WriteActivity(json);
                break;
            case "gestures":
                throw Refusal.NotAvailable(
                    "What a person does in a .NET window cannot be recorded. Do the steps through NSP instead."
                );
        }
    }

    /// <summary>The fields that windows add to a capture. Asked for after its walk, so no password comes late.</summary>
    public static ReadOnlyMemory<byte> AddedTo(ReadOnlyMemory<byte> capture, Signature signature)
    {
        if (Toolkit.Find() is not { } toolkit)
            return capture;
        return Json.Merged(capture, Json.Object(json =>
        {
            json.WriteString("title", "");
            try
            {
                json.WriteStrings("passwords", toolkit.Run(() => Passwords(toolkit, signature), BusyAfter));
            }
            catch (Refusal refusal) when (refusal.Code == "execution_timeout")
            {
                // The toolkit is busy or closing. The daemon keeps those that it has heard of.
            }
        }));
    }

    static List<string> Passwords(Toolkit toolkit, Signature signature) =>
        [
            .. toolkit.Passwords().Concat(signature.Discovers ? signature.Passwords.SelectMany(source => source.Read()) : [])
                .Where(text => !Element.IsMask(text)).Distinct().Select(Scalars.WellFormed)
        ];

    (Scene Scene, double Ms) Look(TimeSpan patience)
    {
        var toolkit = Toolkit.Find();
        var look = toolkit?.Run(() =>
        {
            var clock = Stopwatch.StartNew();
            hider = new(chosen().Passwords.SelectMany(source => source.Read()));
            return (toolkit.Describe(), clock.Elapsed.TotalMilliseconds);
        }, patience) ?? (new Scene(), 0);
        modals = [.. look.Item1.Modals.Select(modal => modal.Id)];
        return look;
    }

    void Capture(Utf8JsonWriter json, bool isFull)
    {
        var (scene, spent) = Look(Patience);
        isFull |= sent.Count == 0;
        var now = scene.ById.ToDictionary(pair => pair.Key, pair => (pair.Value.Identity, Json.Value(own => pair.Value.Write(own, hider))));
        json.WriteStartArray("nodes");
        foreach (var (id, (_, text)) in now)
            if (isFull || !sent.TryGetValue(id, out var known) || !known.Json.Span.SequenceEqual(text.Span))
                json.WriteRawValue(text.Span, skipInputValidation: true);
        json.WriteEndArray();
        sent = now;
        json.WriteBoolean("full", isFull);
        json.WriteNumber("root", Scene.RootId);
        json.WriteNumber("focus", scene.Focus?.Id ?? 0);
        json.WriteString("title", hider.Hide(scene.Title));
        json.WriteBoolean("is_cut", scene.IsCut);
        json.WriteNumber("walk_ms", isFull ? 0 : spent);
    }

    /// <summary>Returns when the input's handlers have ended, or one of them runs a message loop of its own.</summary>
    void Deliver(Utf8JsonWriter json, JsonElement input)
    {
        if (Toolkit.Find() is not { } toolkit)
        {
            json.WriteString("blocked", "changed");
            return;
        }
        var seen = sent;
        var delivery = new Delivery(toolkit, input, id => seen.GetValueOrDefault(id).Identity, hider, errors.Enqueue);
        var done = toolkit.Begin(() =>
        {
            Interlocked.Increment(ref unfinished);
            try
            {
                return delivery.Run();
            }
            finally
            {
                Interlocked.Decrement(ref unfinished);
            }
        }, Patience);
        // The toolkit gets to other work before the input has ended only inside such a loop.
        while (Task.WaitAny([done], 20) < 0)
            if (Responds() && !done.IsCompleted)
                return;
        done.GetAwaiter().GetResult()?.Invoke(json);
    }

    static bool Responds()
    {
        try
        {
            return Toolkit.Find()?.Run(() => true, BusyAfter) ?? true;
        }
        catch (Refusal)
        {
            return false;
        }
    }

    void WriteActivity(Utf8JsonWriter json)
    {
        try
        {
            // The first trip lets through what the handlers have posted.
            Responds();
            var open = Look(BusyAfter).Scene.Modals;
            if (open.FindLast(modal => !modalsBefore.Contains(modal.Id)) is { } dialog)
                json.WriteString("dialog", hider.Hide(dialog.AllText));
            json.WriteBoolean("is_settled", unfinished <= open.Count);
        }
        catch (Refusal)
        {
            json.WriteBoolean("is_settled", false);
        }
        json.WriteObjects("errors", errors.Take(MostErrors), error =>
        {
            json.WriteString("message", hider.Hide(Exchange.Describe(error)));
            json.WriteBoolean("is_from_handler", true);
        });
    }
}
