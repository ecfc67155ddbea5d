namespace Nsp;

/// <summary>
/// One `invoke`: the walk, the guard and the call, on one thread. `gate` is the session's lock, which is never held
/// while the app's own code runs.
/// </summary>
sealed class Exchange(State state, object gate, JsonElement request, Func<bool> isAbandoned)
{
    static readonly TimeSpan Promptly = TimeSpan.FromMilliseconds(50);

    // Somewhat short of the daemon's own deadline, so that it hears that nothing ran.
    readonly long deadline = Runtime.NowMs + request.GetProperty("timeout_ms").GetInt64() * 8 / 10;
    readonly string action = request.Text("action");
    readonly JsonElement arguments = request.GetProperty("arguments");
    readonly bool isDry = request.GetProperty("dry_run").GetBoolean();
    readonly TaskCompletionSource decided = new();
    readonly TaskCompletionSource<object?> ended = new();
    ReadOnlyMemory<byte> before;
    Exception? refusal;
    Plan? plan;
    bool isStale;

    public Task Ended => ended.Task;

    TimeSpan Patience => TimeSpan.FromMilliseconds(Math.Max(0, deadline - Runtime.NowMs));

    /// <summary>Returns once the call has begun, or is sure not to. If it throws, nothing ran.</summary>
    public void Begin()
    {
        var dispatch = new Dispatch(state);
        SynchronizationContext? ui;
        lock (gate)
        {
            if (action.StartsWith("__clr_", StringComparison.Ordinal) && !state.Model.Signature.AllowsDirectCalls)
                throw Refusal.NotAvailable(
                    "The signature sets `direct_calls = false`, since the app holds secrets. Use its screen."
                );
            if (!isDry || action != Direct.HeapWalk)
                plan = new Direct(state, dispatch, Patience).Find(action, arguments);
            ui = plan is { Bound: null } ? null : UiThread.Find(state.Model);
        }
        void Work()
        {
            bool runs = Decide(dispatch);
            decided.SetResult();
            if (runs)
                new Call(plan!, state.Limits.Widened().Values).Run(ended, ui);
        }

        if (ui == null)
        {
            Background.Run("nsp-call", Work);
        }
        else
        {
            // The walk may need a heap search, and the UI thread must not wait for its turn.
            HeapSearch.Rest(Patience);
            UiThread.Begin(ui, Work, Patience);
        }
        decided.Task.Wait();
        if (before.IsEmpty)
            throw refusal!;
    }

    bool Decide(Dispatch dispatch)
    {
        try
        {
            lock (gate)
            {
                var guard = new Guard(request.GetProperty("guard"));
                var declared = state.Model.Signature.Calls.GetValueOrDefault(action);
                bool hasSearched = plan?.Snapshots != null && !state.Model.Live.IsServer;
                before = Json.Object(json => state.Capture(json, isFull: false, guard, declared?.Path, hasSearched));
                before = Screen.AddedTo(before, state.Model.Signature);
                if (isStale = guard.IsBroken)
                    return false;
                plan ??= action == Direct.HeapWalk ? new Plan() : dispatch.Find(action, arguments);
                // Other threads run on, and may have put another object at a key since the walk passed it.
                isStale = !guard.HoldsPastCuts(state) || !dispatch.KeysStillHold();
            }
            if (isStale || isDry || plan.Bound == null)
                return false;
            return Patience > TimeSpan.Zero && !isAbandoned()
                ? true
                : throw Refusal.NotNow("Nothing was run, as getting ready took too long. Give a longer `timeout_ms`.");
        }
        catch (Exception error)
        {
            refusal = error;
            return false;
        }
    }

    /// <summary>The reply to `invoke`, and whether the call is still running.</summary>
    public (ReadOnlyMemory<byte> Reply, bool IsPending) Answer()
    {
        bool hasBegun = refusal == null && !isStale && !isDry && plan!.Bound != null;
        bool isPending = hasBegun && Task.WaitAny([ended.Task], Promptly) < 0;
        var reply = Json.Object(json =>
        {
            json.WriteRaw("before", before);
            if (refusal != null)
                Refusal.Write(json, refusal);
            else if (isStale || isPending)
                json.WriteBoolean(isStale ? "stale" : "pending", true);
            else if (hasBegun)
                json.WriteRaw("after", After());
        });
        return (refusal != null || isStale || isPending || isDry ? reply : Json.Merged(reply, Outcome()), isPending);
    }

    /// <summary>Empty if the walk fails. The daemon then captures for itself.</summary>
    ReadOnlyMemory<byte> After()
    {
        try
        {
            ReadOnlyMemory<byte> after;
            lock (gate)
                after = Json.Object(json => state.Capture(json, isFull: false));
            return Screen.AddedTo(after, state.Model.Signature);
        }
        catch (Exception)
        {
            return default;
        }
    }

    /// <summary>How the call ended. Never a refusal, which would say that it had not run.</summary>
    public ReadOnlyMemory<byte> Outcome()
    {
        if (ended.Task.Exception?.InnerException is { } error)
            return Json.Object(json => json.WriteString("threw", Describe(error)));
        try
        {
            lock (gate)
                return Json.Object(WriteResult);
        }
        catch (Exception)
        {
            return """{"cuts":[{"path":"$result","reason":"unreadable"}]}"""u8.ToArray();
        }
    }

    void WriteResult(Utf8JsonWriter json)
    {
        if (plan!.Snapshots != null)
        {
            Direct.Write(json, state, plan.Snapshots);
            return;
        }
        var value = plan.Answer ?? state.Model.Shapes.ValueOf(ended.Task.Result);
        var result = state.WriteNested(json, "returned", "$result", value.Opened(), state.Limits.Widened());
        result.WriteCutsAndMarks(json);
        if (plan.Answer == null && value.Objects().Any())
            json.WriteString("key", state.Model.Returned.Add(value.Owner!));
    }

    public static string Describe(Exception error)
    {
        try
        {
            string text = $"{error.GetType().Name}: {error.Message}";
            return Scalars.WellFormed(text[..Math.Min(text.Length, 16_000)]);
        }
        catch (Exception)
        {
            return error.GetType().Name;
        }
    }
}
