namespace Nsp;

/// <summary>A checked call into the app, which has not begun.</summary>
sealed class Call(object? target, Bound bound, int mostItems)
{
    const int MainThreadId = 1;

    /// <summary>The context of the main thread if it has one, else that of the one other thread that does.</summary>
    public static SynchronizationContext? UiContext(Model model)
    {
        var contexts = new List<SynchronizationContext>();
        foreach (var known in model.Threads)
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

    /// <summary>
    /// Runs it here, or on `ui`. A call that `ui` has not begun within `patience` is withdrawn for good.
    /// </summary>
    public Task<object?> Start(SynchronizationContext? ui, TimeSpan patience, Func<bool> isAbandoned)
    {
        var done = new TaskCompletionSource<object?>();
        if (ui == null)
        {
            Run(done, null);
            return done.Task;
        }
        var begun = new TaskCompletionSource();
        // Whoever empties the box decides. A message loop keeps its last message, which must then hold nothing.
        var box = new StrongBox<Action?>(() =>
        {
            begun.SetResult();
            if (!isAbandoned())
                Run(done, ui);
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
        return Interlocked.Exchange(ref box.Value, null) == null
            ? done.Task
            : throw Refusal.NotNow("Nothing was run, because the app's UI thread is busy. Try again.");
    }

    void Run(TaskCompletionSource<object?> done, SynchronizationContext? ui)
    {
        try
        {
            var method = bound.Method;
            object?[] arguments = Array.ConvertAll(bound.Arguments, build => build());
            object? returned = method.ReturnType == typeof(void) && method.IsDefined(typeof(AsyncStateMachineAttribute))
                ? new AsyncVoidContext(ui).Watch(() => method.Invoke(target, arguments))
                : method.Invoke(target, arguments);
            if (returned?.GetType() is { Name: "ValueTask" or "ValueTask`1" } type)
                returned = type.GetMethod(nameof(ValueTask.AsTask))!.Invoke(returned, null);
            if (returned is Task task)
                task.ContinueWith(
                    _ =>
                        Finish(done, task), default, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default
                );
            else
                done.SetResult(Drained(returned));
        }
        catch (Exception error)
        {
            done.SetException(error is TargetInvocationException { InnerException: { } thrown } ? thrown : error);
        }
    }

    void Finish(TaskCompletionSource<object?> done, Task task)
    {
        try
        {
            task.GetAwaiter().GetResult();
            var result = task.GetType().GetProperty(nameof(Task<object>.Result));
            done.SetResult(
                result is null or { PropertyType.Name: "VoidTaskResult" } ? null : Drained(result.GetValue(task))
            );
        }
        catch (Exception error)
        {
            done.SetException(error);
        }
    }

    /// <summary>
    /// An iterator or a query has no items until it is run, which is part of the call that was asked for.
    /// </summary>
    object? Drained(object? returned) =>
        returned is IEnumerable items and IEnumerator ? items.Cast<object?>().Take(mostItems + 1).ToList() : returned;

    /// <summary>Gives an `async void` method a task. Left alone, its exception would end the process.</summary>
    sealed class AsyncVoidContext(SynchronizationContext? inner) : SynchronizationContext
    {
        readonly TaskCompletionSource done = new();
        int pending;

        public SynchronizationContext? Inner => inner;

        public Task Watch(Action start)
        {
            OperationStarted();
            Step(start);
            return done.Task;
        }

        public override void OperationStarted() => Interlocked.Increment(ref pending);

        public override void OperationCompleted()
        {
            if (Interlocked.Decrement(ref pending) == 0)
                done.TrySetResult();
        }

        public override SynchronizationContext CreateCopy() => this;

        public override void Send(SendOrPostCallback work, object? state) =>
            (inner ?? new SynchronizationContext()).Send(work, state);

        public override void Post(SendOrPostCallback work, object? state)
        {
            OperationStarted();
            (inner ?? new SynchronizationContext()).Post(_ => Step(() => work(state)), null);
        }

        void Step(Action work)
        {
            var outer = Current;
            SetSynchronizationContext(this);
            try
            {
                work();
            }
            catch (Exception error)
            {
                done.TrySetException(error);
            }
            finally
            {
                SetSynchronizationContext(outer);
                OperationCompleted();
            }
        }
    }
}
