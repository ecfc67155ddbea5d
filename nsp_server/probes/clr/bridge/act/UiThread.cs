namespace Nsp;

/// <summary>The thread on which an app with a message loop runs its own code.</summary>
static class UiThread
{
    const int MainThreadId = 1;

    /// <summary>
    /// That of its windows, else the context of the main thread, else that of the one other thread that has one.
    /// </summary>
    public static SynchronizationContext? Find(Model model)
    {
        if (Toolkit.Find() is { } toolkit)
            return toolkit;
        var contexts = new List<SynchronizationContext>();
        foreach (var known in model.Live.Threads)
        {
            if (known.Target is not Thread thread)
                continue;
            var value = model.Shapes.ValueOf(thread);
            if (value.Shape.Find("_synchronizationContext")?.In(value).Owner is not SynchronizationContext context
                || context.GetType() == typeof(SynchronizationContext) || !MayRunUi(thread))
                continue;
            context = (context as AsyncVoidContext)?.Inner ?? context;
            if (thread.ManagedThreadId == MainThreadId)
                return context;
            if (context is not AsyncVoidContext)
                contexts.Add(context);
        }
        return contexts is [var only] ? only : null;
    }

    static bool MayRunUi(Thread thread)
    {
        try
        {
            return thread.IsAlive && !thread.IsThreadPoolThread;
        }
        catch (ThreadStateException)
        {
            // It has ended, and the runtime has let go of its other half.
            return false;
        }
    }

    /// <summary>Work that `ui` has not begun within `patience` is withdrawn for good, and refused.</summary>
    public static void Begin(SynchronizationContext ui, Action work, TimeSpan patience)
    {
        var begun = new TaskCompletionSource();
        // Whoever empties the box decides. A message loop keeps its last message, which must then hold nothing.
        var box = new StrongBox<Action?>(() =>
        {
            begun.SetResult();
            work();
        });
        try
        {
            ui.Post(static state => Interlocked.Exchange(ref ((StrongBox<Action?>)state!).Value, null)?.Invoke(), box);
            begun.Task.Wait(patience);
        }
        catch (Exception)
        {
            // The UI has shut down, which is answered as any other call that did not begin.
        }
        if (Interlocked.Exchange(ref box.Value, null) != null)
            throw Refusal.NotNow("Nothing was run, because the app's UI thread is busy. Try again.");
    }
}
