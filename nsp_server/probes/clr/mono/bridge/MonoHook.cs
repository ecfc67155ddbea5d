namespace Nsp;

/// <summary>The profiler module calls this before Main.</summary>
static class MonoHook
{
    public static void Initialize()
    {
        // The app's own child processes are not launched by NSP.
        Withdraw("MONO_ENV_OPTIONS", ' ', "--profile=nsp");
        Withdraw("LD_LIBRARY_PATH", ':', Path.GetDirectoryName(typeof(MonoHook).Assembly.Location));
        Listener.Start();
    }

    static void Withdraw(string variable, char separator, string entry)
    {
        var rest = Environment.GetEnvironmentVariable(variable)?.Split(separator).Where(each => each != entry) ?? [];
        Environment.SetEnvironmentVariable(variable, string.Join(separator, rest));
    }
}
