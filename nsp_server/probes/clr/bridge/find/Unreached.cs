namespace Nsp;

/// <summary>
/// Finds the app's objects that nothing in the state leads to, such as those that only a stack frame holds.
/// </summary>
static class Unreached
{
    const int MostTraced = 200_000, MostItems = 1000;

    public static HashSet<object> Among(Dictionary<Type, List<object>> live, Group roots, Shapes shapes)
    {
        var reached = new HashSet<object>(ReferenceEqualityComparer.Instance);
        var unowned = new HashSet<object>(ReferenceEqualityComparer.Instance);
        int effort = MostTraced;
        Trace(roots.AsValue, reached, unowned, ref effort);
        // Rare, wide objects are the likeliest owners, and win where two refer to each other.
        var candidates = live
            .Where(pair => pair.Value.Count <= Model.MostPerType && IsModel(pair.Key, shapes))
            .OrderBy(pair => pair.Value.Count)
            .ThenByDescending(pair => shapes.Of(pair.Key).Members.Length)
            .ThenBy(pair => pair.Key.FullName, StringComparer.Ordinal)
            .ToList();
        foreach (object candidate in candidates.SelectMany(pair => pair.Value))
        {
            if (reached.Contains(candidate))
                continue;
            Trace(shapes.ValueOf(candidate), reached, unowned, ref effort);
            unowned.Add(candidate);
        }
        // Such a collection keeps its order and its keys, and shows a new item with no further search.
        foreach (var (type, collections) in live.Where(pair => ItemClassOf(pair.Key, shapes) != null))
            foreach (object collection in collections.Count <= Model.MostPerType ? collections : [])
                if (effort > 0 && !reached.Contains(collection) && IsOnlyWay(collection, collections.Count == 1))
                {
                    var alone = unowned.Where(each => live[each.GetType()].Count == 1).ToList();
                    Trace(shapes.ValueOf(collection), reached, unowned, ref effort);
                    unowned.UnionWith([.. alone, collection]);
                }
        return unowned;

        bool IsOnlyWay(object collection, bool mayBeEmpty) =>
            Contents.Of(shapes.ValueOf(collection).Unwrapped(), MostItems) is { } items
            && (items.Count == 0 ? mayBeEmpty : Enumerable.Range(0, Math.Min(items.Count, MostItems)).Any(
                index => items[index].Identity is not { } item ? mayBeEmpty
                    : !reached.Contains(item) || unowned.Contains(item)
            ));
    }

    /// <summary>For one of the framework's collections of the app's objects, the class of those.</summary>
    public static Type? ItemClassOf(Type type, Shapes shapes) =>
        type is { IsGenericType: true, IsPublic: true, Namespace: { } space, GenericTypeArguments: [.., var item] }
        && space.StartsWith("System.Collections.", StringComparison.Ordinal)
        && !item.IsArray && shapes.Assemblies.OriginOf(item) == Origin.App && Model.IsNamedClass(item)
        && shapes.Of(type) is { IsCollection: true } or { Kind: Kind.Wrapper }
            ? item
            : null;

    /// <summary>Marks what `start` leads to, breadth first. An unowned object among it has found its owner.</summary>
    static void Trace(Value start, HashSet<object> reached, HashSet<object> unowned, ref int effort)
    {
        var queue = new Queue<Value>();
        queue.Enqueue(start);
        while (queue.TryDequeue(out var next))
        {
            if ((next.Owner is Group group ? group.Instance : next).Identity is { } own && !reached.Add(own))
            {
                unowned.Remove(own);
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
