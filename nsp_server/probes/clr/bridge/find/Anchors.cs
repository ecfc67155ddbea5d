namespace Nsp;

/// <summary>An object that a heap search found. It is held weakly, so that it goes when the app drops it.</summary>
sealed class Found(object target)
{
    readonly WeakReference reference = new(target);

    public object? Target => reference.Target;

    /// <summary>Shows, with no collection, that the app still holds it. Null if only a collection can.</summary>
    public Func<bool>? Proof { get; set; }
    public bool IsTraced { get; set; }
    public bool IsProven => Proof?.Invoke() == true;

    public void Forget() => reference.Target = null;
}

/// <summary>Finds a chain of references from something that the app surely holds to a found object.</summary>
static class Anchors
{
    const int MostTraced = 200_000, MostPerObject = 2000, LongestChain = 100;

    // The object lies at `Offset` in the one that `Parent` indexes. With no parent, `Offset` indexes the starts.
    record struct Reached(object Target, int Parent, nint Offset, int Depth);

    /// <summary>Gives a proof to each that has a chain, and takes it from the rest.</summary>
    public static void Trace(List<Found> wanted, List<Func<object?>> starts)
    {
        wanted.ForEach(found => (found.Proof, found.IsTraced) = (null, true));
        var left = wanted.Where(found => found.Target != null)
            .ToLookup(found => found.Target!, ReferenceEqualityComparer.Instance);
        int missing = left.Count;
        var reached = new List<Reached>();
        Spread(starts.Select(start => start()), reached, MostTraced, target =>
        {
            if (!left.Contains(target))
                return false;
            foreach (var found in left[target])
                found.Proof = ProofOf(found, reached, starts);
            return --missing == 0;
        });
    }

    /// <summary>Whether `start` may keep one of these alive.</summary>
    public static bool MayLeadTo(object start, HashSet<object> targets) =>
        Spread([start], [], MostTraced / 10, targets.Contains);

    /// <summary>Breadth first, through fields of every kind. False if all was seen and `isDone` never held.</summary>
    static bool Spread(IEnumerable<object?> starts, List<Reached> reached, int most, Func<object, bool> isDone)
    {
        var seen = new HashSet<object>(ReferenceEqualityComparer.Instance);
        bool Reach(object? target, int parent, nint offset, int depth)
        {
            if (target is null or string or MemberInfo || !seen.Add(target))
                return false;
            reached.Add(new Reached(target, parent, offset, depth));
            return isDone(target) || reached.Count >= most;
        }

        int index = 0;
        foreach (object? start in starts)
            if (Reach(start, -1, index++, 0))
                return true;
        var offsets = new List<nint>();
        for (index = 0; index < reached.Count && reached[index].Depth < LongestChain; index++)
        {
            var (parent, _, _, depth) = reached[index];
            ListReferences(parent, offsets);
            foreach (nint offset in offsets)
                if (Reach(ReferenceAt(parent, offset), index, offset, depth + 1))
                    return true;
        }
        return false;
    }

    /// <summary>For the chain that ends at the last of `reached`.</summary>
    static Func<bool> ProofOf(Found found, List<Reached> reached, List<Func<object?>> starts)
    {
        var links = new Stack<(WeakReference Holder, nint Offset)>();
        var step = reached[^1];
        for (; step.Parent >= 0; step = reached[step.Parent])
            links.Push((new WeakReference(reached[step.Parent].Target), step.Offset));
        var start = starts[(int)step.Offset];
        return () =>
        {
            object? current = start();
            foreach (var (holder, offset) in links)
                current = current != null && current == holder.Target ? ReferenceAt(current, offset) : null;
            return current != null && current == found.Target;
        };
    }

    static unsafe object? ReferenceAt(object holder, nint offset) =>
        Unsafe.As<byte, object?>(ref new Value(holder, offset - sizeof(nint), Shape.Null).Data);

    /// <summary>
    /// From the table that the runtime keeps for any pluggable collector, just before a type's method table. Unlike
    /// reflection, it loads no assembly.
    /// </summary>
    static unsafe void ListReferences(object holder, List<nint> offsets)
    {
        const uint HasReferences = 0x01000000;
        offsets.Clear();
        nint* table = (nint*)holder.GetType().TypeHandle.Value;
        uint flags = *(uint*)table;
        if ((flags & HasReferences) == 0)
            return;
        nint size = (nint)(((uint*)table)[1] + (holder is Array array ? (ushort)flags * array.LongLength : 0));
        nint runs = table[-1];
        for (int run = 0; run < runs; run++)
        {
            nint first = table[-2 - 2 * run], end = first + table[-3 - 2 * run] + size;
            for (nint at = first; at < end && offsets.Count < MostPerObject; at += sizeof(nint))
                offsets.Add(at);
        }
        // An array of structs has a pattern that repeats: so many references, then so many bytes of other data.
        for (nint at = table[-2]; runs < 0 && at < size - sizeof(nint) && offsets.Count < MostPerObject;)
        {
            for (int run = 0; run > runs; run--)
            {
                uint* pattern = (uint*)(table - 3 + run);
                for (uint count = 0; count < pattern[0]; count++, at += sizeof(nint))
                    offsets.Add(at);
                at += (nint)pattern[1];
            }
        }
    }
}
