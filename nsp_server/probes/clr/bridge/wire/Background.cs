namespace Nsp;

static class Background
{
    [ThreadStatic]
    static bool isCurrent;

    /// <summary>Whether this thread is one of the bridge's.</summary>
    public static bool IsCurrent => isCurrent;

    /// <summary>Starts a thread that can neither keep the app alive nor bring it down.</summary>
    public static Thread Run(string name, Action work)
    {
        var thread = new Thread(() =>
        {
            try
            {
                isCurrent = true;
                work();
            }
            catch (Exception)
            {
                // An unhandled exception ends the process. The daemon sees a closed channel or a missing answer.
            }
        })
        {
            Name = name,
            IsBackground = true,
        };
        thread.UnsafeStart();
        return thread;
    }
}
