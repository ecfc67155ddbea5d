namespace Nsp;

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
