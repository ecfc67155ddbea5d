using Nsp;

/// <summary>The runtime calls this before Main under `nsp launch`, and on its diagnostics thread at attach.</summary>
static class StartupHook
{
    static int started;

    public static void Initialize()
    {
        try
        {
            HideFromChildren();
            if (Native.IsActive() && Interlocked.Exchange(ref started, 1) == 0 && !Listen())
                started = 0;
        }
        catch (Exception)
        {
            // An exception here would stop the app from starting. The daemon finds no socket, and says so.
        }
    }

    static bool Listen()
    {
        int listener = Native.Listen();
        if (listener >= 0)
            Background.Run("nsp-listener", () => Serve(listener));
        return listener >= 0;
    }

    static void Serve(int listener)
    {
        while (true)
        {
            int peer = Native.Accept(listener);
            if (peer < 0)
                Thread.Sleep(100);
            else
                Background.Run("nsp-session", () => Session.Serve(peer));
        }
    }

    /// <summary>
    /// A child on an older runtime would die of this hook. Only the SDK passes it on, for `dotnet run`.
    /// </summary>
    static void HideFromChildren()
    {
        if (Assembly.GetEntryAssembly()?.GetName().Name == "dotnet")
            return;
        Withdraw("DOTNET_STARTUP_HOOKS", ':', "Nsp.Bridge.dll");
        Withdraw("CORECLR_NOTIFICATION_PROFILERS", ';', "libnsp_clr.so");
    }

    static void Withdraw(string variable, char separator, string file)
    {
        if (Environment.GetEnvironmentVariable(variable) is { } list && list.Contains(file))
            Environment.SetEnvironmentVariable(
                variable,
                string.Join(separator, list.Split(separator).Where(entry => !entry.Contains(file))) is [_, ..] rest
                    ? rest
                    : null
            );
    }
}
