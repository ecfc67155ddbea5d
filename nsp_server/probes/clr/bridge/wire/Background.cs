namespace Nsp;

static class Background
{
    /// <summary>Starts a thread that can neither keep the app alive nor bring it down.</summary>
    public static Thread Run(string name, Action work)
    {
        var thread = new Thread(() =>
        {
            try
            {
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
