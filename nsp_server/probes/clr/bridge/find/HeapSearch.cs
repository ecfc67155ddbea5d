using System.Diagnostics;
using System.Runtime;

namespace Nsp;

/// <summary>Finds live objects by way of a full collection. No setting of the collector is touched.</summary>
static class HeapSearch
{
    const int Room = 1 << 21;

    // The app runs at least this many times as long as a search took, before the next.
    const int RestFactor = 4;

    static readonly TimeSpan FinalizerPatience = TimeSpan.FromSeconds(1);
    static readonly object Gate = new();
    static readonly Stopwatch Rested = Stopwatch.StartNew();
    static Thread? waitingForFinalizers;

    public static TimeSpan LastCost { get; private set; }

    /// <summary>At most `perType` live objects of each class. `patience` bounds the wait for the app's rest.</summary>
    public static Dictionary<Type, List<object>> Run(int perType, TimeSpan patience)
    {
        lock (Gate)
        {
            var rest = LastCost * RestFactor - Rested.Elapsed;
            if (rest > patience)
                throw Refusal.NotNow(
                    $"A heap search pauses this app for {LastCost.TotalMilliseconds:F0} ms, and one has just run. "
                        + "Try again."
                );
            if (rest > TimeSpan.Zero)
                Thread.Sleep(rest);
            if (GCSettings.LatencyMode == GCLatencyMode.NoGCRegion)
                throw Refusal.NotNow("The app is in a no-GC region, which a heap search would end. Try again later.");
            var paused = GC.GetTotalPauseDuration();
            try
            {
                return Collect(perType);
            }
            finally
            {
                LastCost = GC.GetTotalPauseDuration() - paused;
                Rested.Restart();
            }
        }
    }

    static unsafe Dictionary<Type, List<object>> Collect(int perType)
    {
        nint* handles = (nint*)NativeMemory.Alloc(Room, (nuint)sizeof(nint));
        int count = 0;
        try
        {
            Native.BeginSearch(perType, handles, Room);
            GC.Collect();
            if (Native.EndSearch(out count) is not 0 and var error)
                throw Refusal.NotNow(
                    $"The heap could not be searched (0x{error:X8}). Try again, asking for fewer objects."
                );
            if (GC.GetGCMemoryInfo(GCKind.FullBlocking).FinalizationPendingCount > 0)
                CollectFinalized();
            var found = new Dictionary<Type, List<object>>();
            for (int index = 0; index < count; index++)
                if (GCHandle.FromIntPtr(handles[index]).Target is { } alive)
                    (CollectionsMarshal.GetValueRefOrAddDefault(found, alive.GetType(), out _) ??= []).Add(alive);
            return found;
        }
        finally
        {
            for (int index = 0; index < count; index++)
                GCHandle.FromIntPtr(handles[index]).Free();
            NativeMemory.Free(handles);
        }
    }

    /// <summary>A dead object with a finalizer, and all that it refers to, outlives one collection.</summary>
    static void CollectFinalized()
    {
        if (waitingForFinalizers is not { IsAlive: true })
            waitingForFinalizers = Background.Run("nsp-finalizers", GC.WaitForPendingFinalizers);
        if (!waitingForFinalizers.Join(FinalizerPatience))
            throw Refusal.NotNow(
                "The app's finalizers are still running, so its dead objects cannot be told from live ones. "
                    + "Try again later."
            );
        GC.Collect();
    }
}
