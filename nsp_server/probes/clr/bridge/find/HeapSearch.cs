using System.Diagnostics;
using System.Runtime;

namespace Nsp;

/// <summary>Finds live objects by way of a full collection. No setting of the collector is touched.</summary>
static class HeapSearch
{
    const int Room = 1 << 21;

    // The app runs at least this many times as long as a search took, before the next. A few short ones may
    // follow each other at once, up to this much rest owed.
    const int RestFactor = 9;
    static readonly TimeSpan Credit = TimeSpan.FromMilliseconds(100);

    static readonly TimeSpan FinalizerPatience = TimeSpan.FromSeconds(1);
    static readonly object Gate = new();
    static readonly Stopwatch Clock = Stopwatch.StartNew();
    static TimeSpan restedAt;
    static Thread? waitingForFinalizers;

    public static TimeSpan LastCost { get; private set; }
    public static TimeSpan TotalCost { get; private set; }

    /// <summary>
    /// At most `perType` live objects of each class. `patience` bounds the wait for the app's rest. If `isExpected`
    /// holds of what the first collection leaves, no second one is made for objects that await their finalizers.
    /// </summary>
    public static Dictionary<Type, List<object>> Run(
        int perType, TimeSpan patience, Func<Dictionary<Type, List<object>>, bool>? isExpected = null
    )
    {
        lock (Gate)
        {
            var rest = restedAt - Credit - Clock.Elapsed;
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
                return Collect(perType, isExpected);
            }
            finally
            {
                TotalCost += LastCost = GC.GetTotalPauseDuration() - paused;
                restedAt = (restedAt > Clock.Elapsed ? restedAt : Clock.Elapsed) + LastCost * RestFactor;
            }
        }
    }

    /// <summary>Waits until a search could run at once, or for `patience`.</summary>
    public static void Rest(TimeSpan patience)
    {
        if (restedAt - Credit - Clock.Elapsed is var rest && rest > TimeSpan.Zero && rest < patience)
            Thread.Sleep(rest);
    }

    static unsafe Dictionary<Type, List<object>> Collect(
        int perType, Func<Dictionary<Type, List<object>>, bool>? isExpected
    )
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
            if (GC.GetGCMemoryInfo(GCKind.FullBlocking).FinalizationPendingCount == 0)
                return Alive(handles, count);
            if (isExpected != null && IfExpected(handles, count, isExpected) is { } expected)
                return expected;
            CollectFinalized();
            return Alive(handles, count);
        }
        finally
        {
            for (int index = 0; index < count; index++)
                GCHandle.FromIntPtr(handles[index]).Free();
            NativeMemory.Free(handles);
        }
    }

    // In a frame of its own, so that nothing holds the objects when it returns null.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe Dictionary<Type, List<object>>? IfExpected(
        nint* handles, int count, Func<Dictionary<Type, List<object>>, bool> isExpected
    ) =>
        Alive(handles, count) is var live && isExpected(live) ? live : null;

    static unsafe Dictionary<Type, List<object>> Alive(nint* handles, int count)
    {
        var found = new Dictionary<Type, List<object>>();
        for (int index = 0; index < count; index++)
            if (GCHandle.FromIntPtr(handles[index]).Target is { } alive)
                (CollectionsMarshal.GetValueRefOrAddDefault(found, alive.GetType(), out _) ??= []).Add(alive);
        return found;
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
