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

/// <summary>A request that is turned down before any of the app's code has run.</summary>
sealed class Refusal(string message, string code = "invalid_request") : Exception(message)
{
    public string Code => code;

    public static Refusal NotAvailable(string message) => new(message, "action_not_available");

    public static Refusal NotNow(string message) => new(message, "execution_timeout");
}
