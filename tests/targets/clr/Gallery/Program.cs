// Answers each line of input with one line. With the argument `ui`, its main thread runs a message loop.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

namespace Gallery;

sealed class Loop : SynchronizationContext
{
    public readonly BlockingCollection<Action> Queue = [];

    public override void Post(SendOrPostCallback work, object state) => Queue.Add(() => work(state));
}

static class Program
{
    static readonly SemaphoreSlim Unblocked = new(0);
    static Func<object> ballast;
    static AssemblyLoadContext plugins;
    static WeakReference unloading;

    static void Main(string[] arguments)
    {
        int answered = 0;
        foreach (var type in new[] { typeof(Scalars), typeof(Containers), typeof(Graph), typeof(Traps), typeof(Desk) })
            RuntimeHelpers.RunClassConstructor(type.TypeHandle);
        var game = GCHandle.Alloc(null);
        Fill(game, "first");
        var workers = new[] { new Worker(1), new Worker(2) };
        var loop = new Loop();
        if (arguments is ["ui"])
            SynchronizationContext.SetSynchronizationContext(loop);
        new Thread(() =>
        {
            Console.WriteLine("ready");
            while (Console.ReadLine() is { } line)
            {
                answered++;
                Console.WriteLine(Obey(line.Split(' '), game, loop));
            }
            loop.Queue.CompleteAdding();
        }).Start();
        foreach (var work in loop.Queue.GetConsumingEnumerable())
            work();
        GC.KeepAlive(workers);
    }

    static object Obey(string[] words, GCHandle game, Loop loop)
    {
        switch (words[0])
        {
            case "sprung": return Traps.Sprung;
            case "wake": return Sleeper.Mood;
            case "share": Graph.Alias = Graph.Large; break;
            case "mutate": return Jumble.Mutate(shares: words[1] == "True");
            case "litter": Litter(); break;
            case "replace": Fill(game, "second"); break;
            case "block": loop.Post(_ => Unblocked.Wait(), null); break;
            case "unblock": Unblocked.Release(); break;
            case "collections": return GC.CollectionCount(2);
            case "background": return CollectsInBackground();
            case "no-gc": return GC.TryStartNoGCRegion(200_000_000);
            case "end-no-gc": GC.EndNoGCRegion(); break;
            case "storm": new Thread(Storm) { IsBackground = true }.Start(); break;
            case "ballast": ballast = Ballast(int.Parse(words[1])); break;
            case "paused": return GC.GetTotalPauseDuration().TotalMilliseconds;
            case "load": (plugins = new("plugins", isCollectible: true))
                .LoadFromAssemblyPath(Path.Combine(AppContext.BaseDirectory, "Plugin.dll")); break;
            case "use": plugins.Assemblies.First().GetType("Extension").GetMethod("Use").Invoke(null, null); break;
            case "plugin": return AppContext.GetData("plugin") ?? "untouched";
            case "unload": plugins.Unload(); (unloading, plugins) =
                (new(plugins, trackResurrection: true), null); break;
            case "unloaded": GC.Collect(); GC.WaitForPendingFinalizers(); return !unloading.IsAlive;
            case "child-sees": return Process.Start(
                new ProcessStartInfo("printenv", words[1]) { RedirectStandardOutput = true }
            )
                .StandardOutput.ReadToEnd()
                .Trim();
        }
        return "ok";
    }

    // Behind a delegate, where no walk goes.
    static Func<object> Ballast(int count)
    {
        var cells = Enumerable.Range(0, count).Select(_ => new object()).ToArray();
        return () => cells;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(GCHandle slot, string name) => slot.Target = new Game(name);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Litter() => GC.KeepAlive(new object[] { new Ghost(), new Haunt() });

    static bool CollectsInBackground()
    {
        // The collector does not bother with the background while the oldest generation is small.
        ballast = Ballast(500_000);
        GC.Collect();
        GC.Collect();
        long before = GC.GetGCMemoryInfo(GCKind.Background).Index;
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        return SpinWait.SpinUntil(() => GC.GetGCMemoryInfo(GCKind.Background).Index > before, 20_000)
            && GCSettings.LatencyMode == GCLatencyMode.Interactive;
    }

    // Changes a dictionary without a lock, allocates, pins, and starts background collections.
    static void Storm()
    {
        var kept = new object[50_000];
        for (int turn = 0; ; turn++)
        {
            Graph.Busy[$"k{turn % 200}"] = turn;
            Graph.Busy.Remove($"k{(turn + 100) % 200}");
            kept[turn % kept.Length] = turn % 5000 == 0
                ? GC.AllocateArray<byte>(100_000, pinned: turn % 2 == 0)
                : new int[turn % 50];
            if (turn % 20_000 == 0)
                GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            if (turn % 1000 == 0)
                Thread.Sleep(1);
        }
    }
}
