namespace Nsp;

/// <summary>What Main, the methods that it runs, and its stack tell about the objects that a heap search found.</summary>
static class MainMethod
{
    static readonly MethodInfo? Entry = Assembly.GetEntryAssembly()?.EntryPoint;
    static readonly Dictionary<Type, int> Reassigned = Il.ReassignedVariables(Entry, depth: 2);

    public static Type? Class => Entry?.DeclaringType;

    /// <summary>The closure that Main makes as it begins, which nothing replaces.</summary>
    public static Type? Closure { get; } = Il.FirstTypeMade(Entry);

    /// <summary>Whether there are more of a class than Main has variables for, and Main assigns those again.</summary>
    public static bool MayHaveReplaced(Type type, int instances) =>
        Reassigned.TryGetValue(type, out int variables) && instances > variables;

    /// <summary>
    /// Main runs unoptimised, and such code keeps what it made in hidden slots of its frame, where the collector counts
    /// it as alive. Those slots lie below the variables, so the first ones on the stack are the variables.
    /// </summary>
    public static (List<object> Current, List<object> Replaced) Variables(
        Dictionary<Type, List<object>> live, List<object> slots
    )
    {
        List<object> current = [], replaced = [];
        foreach (var ofType in slots.GroupBy(target => target.GetType()))
        {
            if (!MayHaveReplaced(ofType.Key, live[ofType.Key].Count))
                continue;
            var held = ofType.Take(Reassigned[ofType.Key]).ToList();
            current.AddRange(held);
            replaced.AddRange(ofType.Except(held, ReferenceEqualityComparer.Instance)!);
        }
        return (current, replaced);
    }

    /// <summary>Each word of the main thread's stack that points at one of these, outermost frame first.</summary>
    public static unsafe List<object> Slots(List<object> objects)
    {
        var slots = new List<object>();
        var (low, high) = StackBounds();
        // A collection meanwhile may have moved the objects.
        for (int collections = -1, tries = 0; collections != GC.CollectionCount(0) && tries < 5; tries++)
        {
            collections = GC.CollectionCount(0);
            slots.Clear();
            var byAddress = new Dictionary<nint, object>(objects.Count);
            foreach (object each in objects)
                byAddress[Unsafe.As<object, nint>(ref Unsafe.AsRef(in each))] = each;
            for (nint* word = (nint*)high - 1; word >= (nint*)low && high != 0; word--)
                if (*word != 0 && byAddress.TryGetValue(*word, out object? target))
                    slots.Add(target);
        }
        return slots;
    }

    static (nint Low, nint High) StackBounds()
    {
        const string Maps = "/proc/self/maps";
        string? line = OperatingSystem.IsLinux() && File.Exists(Maps)
            ? File.ReadLines(Maps).LastOrDefault(each => each.EndsWith(" [stack]"))
            : null;
        return line?.Split('-', ' ') is [var low, var high, ..]
            ? (nint.Parse(low, NumberStyles.HexNumber), nint.Parse(high, NumberStyles.HexNumber))
            : default;
    }
}
