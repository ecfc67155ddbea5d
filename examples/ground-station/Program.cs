using System;
using System.Collections.Concurrent;
using System.Threading;

namespace GroundStation;

/// <summary>One thread that runs everything in turn, as a desktop app's UI thread does.</summary>
sealed class EventLoop : SynchronizationContext
{
    readonly BlockingCollection<Action> queue = new();

    public override void Post(SendOrPostCallback work, object state) => queue.Add(() => work(state));

    public void Run()
    {
        foreach (var work in queue.GetConsumingEnumerable())
            work();
    }
}

static class Program
{
    internal const int TickMs = 50;

    static readonly Vehicle Vehicle = new();

    [STAThread]
    static void Main()
    {
#if WINDOWS
        var window = new Window(Vehicle);
        window.Shown += (_, _) => Announce();
        System.Windows.Forms.Application.Run(window);
#else
        var loop = new EventLoop();
        SynchronizationContext.SetSynchronizationContext(loop);
        string shown = Status();
        using var clock = new Timer(_ => loop.Post(_ =>
        {
            Vehicle.Fly(TickMs / 1000.0);
            if (Status() != shown)
                Console.WriteLine(shown = Status());
        }, null), null, 0, TickMs);
        Announce();
        loop.Run();
#endif
    }

    static void Announce() => Console.WriteLine($"{Vehicle.CallSign} is ready (pid {Environment.ProcessId})");

    internal static string Status() =>
        $"{Vehicle.Mode}, {(Vehicle.IsArmed ? "armed" : "disarmed")}, "
        + $"{Math.Floor(Vehicle.Telemetry.Altitude / 10) * 10} m";
}
