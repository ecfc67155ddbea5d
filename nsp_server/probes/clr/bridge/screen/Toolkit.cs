namespace Nsp;

/// <summary>A toolkit that has a window open. As a context, it runs work on the toolkit's thread.</summary>
abstract class Toolkit : SynchronizationContext
{
    /// <summary>Null while the app has no window. From any thread.</summary>
    public static Toolkit? Find() => Wpf.Open() ?? (Toolkit?)Forms.Open();

    /// <summary>The open windows, from any thread.</summary>
    public abstract List<object> Windows { get; }
    public abstract bool IsOnItsThread { get; }

    public abstract Scene Describe();

    /// <summary>What the password fields hold, those out of sight included.</summary>
    public abstract IEnumerable<string> Passwords();

    /// <summary>Sends a handler's exception where the toolkit's own loop would.</summary>
    public abstract void Report(Exception error);

    /// <summary>Refuses if the toolkit's thread has not begun the work within `patience`.</summary>
    public T Run<T>(Func<T> work, TimeSpan patience) =>
        IsOnItsThread ? work() : Begin(work, patience).GetAwaiter().GetResult();

    public Task<T> Begin<T>(Func<T> work, TimeSpan patience)
    {
        var done = new TaskCompletionSource<T>();
        UiThread.Begin(this, () =>
        {
            try
            {
                done.SetResult(work());
            }
            catch (Exception error)
            {
                done.SetException(error);
            }
        }, patience);
        return done.Task;
    }

    /// <summary>Null until the app itself has initialised the class, which NSP must not do for it.</summary>
    protected static Type? Started(string assemblyName, string className) =>
        Assemblies.Framework(assemblyName)?.GetType(className) is { } type && Statics.HasStarted(type) ? type : null;
}
