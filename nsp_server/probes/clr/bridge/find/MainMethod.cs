namespace Nsp;

/// <summary>What Main, the methods that it runs, and its stack tell about the objects that a heap search found.</summary>
static class MainMethod
{
    const int Depth = 2, MostWords = 8192;

    static readonly MethodInfo? Entry = Assembly.GetEntryAssembly()?.EntryPoint;
    static readonly Dictionary<Type, int> Reassigned = Il.ReassignedVariables(Entry, Depth);
    static readonly (List<Type> Fields, List<Type> Variables) Handled = Il.TypesHandled(Entry, Depth);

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

    /// <summary>
    /// Whether an object on Main's stack was only on its way to or from a field, as a whole or as an item: no variable
    /// could hold it. Its hidden slot keeps it alive after the field has moved on.
    /// </summary>
    public static bool WasPassing(object target)
    {
        bool Fits(Type? type) => type != typeof(object) && type?.IsInstanceOfType(target) == true;
        return Handled.Fields.Exists(
            type => Fits(type) || Fits(type.GetElementType()) || type.GenericTypeArguments.Any(Fits)
        ) && !Handled.Variables.Exists(Fits);
    }

    /// <summary>Each word of the main thread's stack that points at one of these, outermost frame first.</summary>
    public static List<object> Slots(List<object> objects)
    {
        var slots = new List<object>();
        // A collection meanwhile may have moved the objects.
        for (int collections = -1, tries = 0; collections != GC.CollectionCount(0) && tries < 5; tries++)
        {
            collections = GC.CollectionCount(0);
            var words = Stack();
            slots.Clear();
            var byAddress = new Dictionary<nint, object>(objects.Count);
            foreach (object each in objects)
                byAddress[Unsafe.As<object, nint>(ref Unsafe.AsRef(in each))] = each;
            for (int index = words.Length - 1; index >= 0; index--)
                if (words[index] != 0 && byAddress.TryGetValue(words[index], out object? target))
                    slots.Add(target);
        }
        return slots;
    }

    static unsafe ReadOnlySpan<nint> Stack()
    {
        const string Maps = "/proc/self/maps";
        if (OperatingSystem.IsWindows())
        {
            var copy = new nint[MostWords];
            fixed (nint* first = copy)
                return copy.AsSpan(0, Native.CopyMainStack(first, MostWords));
        }
        string? line = File.Exists(Maps) ? File.ReadLines(Maps).LastOrDefault(each => each.EndsWith(" [stack]")) : null;
        if (line?.Split('-', ' ') is not [var from, var to, ..])
            return [];
        nint* low = (nint*)nint.Parse(from, NumberStyles.HexNumber), high = (nint*)nint.Parse(to, NumberStyles.HexNumber);
        return new(low, (int)(high - low));
    }
}
