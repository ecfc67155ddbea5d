namespace Nsp;

/// <summary>
/// Finds the app's objects that nothing in the state leads to, such as those that only a stack frame holds.
/// </summary>
static class Orphans
{
    const int MostTraced = 200_000, MostItems = 1000;

    public static HashSet<object> Among(Dictionary<Type, List<object>> census, Group roots, Shapes shapes)
    {
        var reached = new HashSet<object>(ReferenceEqualityComparer.Instance);
        var orphans = new HashSet<object>(ReferenceEqualityComparer.Instance);
        int effort = MostTraced;
        Trace(roots.AsValue, reached, orphans, ref effort);
        // Rare, wide objects are the likeliest owners, and win where two refer to each other.
        var candidates = census
            .Where(pair => pair.Value.Count <= Model.MostPerType && IsModel(pair.Key, shapes))
            .OrderBy(pair => pair.Value.Count)
            .ThenByDescending(pair => shapes.Of(pair.Key).Members.Length)
            .ThenBy(pair => pair.Key.FullName, StringComparer.Ordinal)
            .ToList();
        foreach (object candidate in candidates.SelectMany(pair => pair.Value))
        {
            if (reached.Contains(candidate))
                continue;
            Trace(shapes.ValueOf(candidate), reached, orphans, ref effort);
            orphans.Add(candidate);
        }
        return orphans;
    }

    /// <summary>Marks what `start` leads to, breadth first. An orphan among it has found its owner.</summary>
    static void Trace(Value start, HashSet<object> reached, HashSet<object> orphans, ref int effort)
    {
        var queue = new Queue<Value>();
        queue.Enqueue(start);
        while (queue.TryDequeue(out var next))
        {
            if ((next.Owner is Group group ? group.Instance : next).Identity is { } own && !reached.Add(own))
            {
                orphans.Remove(own);
                if (next.Owner is not Group)
                    continue;
            }
            var value = next.Unwrapped();
            if (effort <= 0 || Contents.Of(value, MostItems) is not { } contents)
                continue;
            if (value.Identity is { } inner)
                reached.Add(inner);
            for (int index = 0; index < Math.Min(contents.Count, MostItems); index++, effort--)
                if (contents[index] is { Shape.Kind: >= Kind.Wrapper } child)
                    queue.Enqueue(child);
        }
    }

    static bool IsModel(Type type, Shapes shapes) =>
        type.IsClass && shapes.Assemblies.OriginOf(type) == Origin.App && Model.IsNamedClass(type)
            && !type.IsSubclassOf(typeof(Attribute))
        && shapes.Of(type) is { IsCollection: true } or { Kind: Kind.Wrapper }
        or { Kind: Kind.Record, Members.Length: > 0 };
}
