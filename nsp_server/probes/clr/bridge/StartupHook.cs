using System;
using System.IO;
using System.Linq;
using System.Reflection;

/// <summary>
/// The runtime calls this before Main under `nsp launch`, and on its diagnostics thread at attach. A hook that cannot
/// be loaded ends the app, so this one is built apart, for .NET Standard, and loads the bridge if the runtime can.
/// </summary>
static class StartupHook
{
    public static void Initialize()
    {
        try
        {
            HideFromChildren();
            string folder = Path.GetDirectoryName(typeof(StartupHook).Assembly.Location);
            var bridge = Assembly.LoadFrom(Path.Combine(folder, "Nsp.Bridge.dll"));
            bridge.GetType("Nsp.Listener").GetMethod("Start").Invoke(null, null);
        }
        catch (Exception)
        {
            // The daemon finds no socket, and says so.
        }
    }

    /// <summary>Only the SDK passes the hook on, for `dotnet run`.</summary>
    static void HideFromChildren()
    {
        if (Assembly.GetEntryAssembly()?.GetName().Name == "dotnet")
            return;
        Withdraw("DOTNET_STARTUP_HOOKS", Path.PathSeparator, "Nsp.Hook.dll");
        Withdraw("CORECLR_NOTIFICATION_PROFILERS", ';', "nsp_clr.");
    }

    static void Withdraw(string variable, char separator, string file)
    {
        if (Environment.GetEnvironmentVariable(variable) is not { } list || !list.Contains(file))
            return;
        string rest = string.Join($"{separator}", list.Split(separator).Where(entry => !entry.Contains(file)));
        Environment.SetEnvironmentVariable(variable, rest == "" ? null : rest);
    }
}
