namespace Nsp;

/// <summary>
/// Finds the app's objects that nothing in the state leads to, such as those that only a stack frame holds. `ignored`
/// are alive, though not because the app holds them.
/// </summary>
sealed class Unreached(Dictionary<Type, List<object>> live, Group roots, Shapes shapes, HashSet<object> ignored)
{
    const int MostTraced = 200_000, MostItems = 1000;

    readonly HashSet<object> reached = new(ReferenceEqualityComparer.Instance),
        unowned = new(ReferenceEqualityComparer.Instance);
    int effort = MostTraced;

    /// <summary>`named` are the collections that have a key already, which they keep when they are emptied.</summary>
    public HashSet<object> Find(List<object> named)
    {
        Trace(roots.AsValue);
        // Rare, wide objects are the likeliest owners, and win where two refer to each other.
        var few = live.Where(pair => pair.Value.Count <= LiveObjects.MostPerType)
            .OrderBy(pair => pair.Value.Count)
            .ThenByDescending(pair => shapes.Of(pair.Key).Members.Length)
            .ThenBy(pair => pair.Key.FullName, StringComparer.Ordinal)
            .ToLookup(pair => IsModel(pair.Key, shapes), pair => pair.Value);
        foreach (object candidate in few[true].SelectMany(objects => objects).Where(IsNew))
        {
            Trace(shapes.ValueOf(candidate));
            unowned.Add(candidate);
        }
        // Such a collection keeps its order and its keys, and shows a new item with no further search.
        foreach (var collections in few[false])
        {
            foreach (object collection in collections.Where(IsNew))
            {
                if (effort <= 0 || !(named.Contains(collection) || IsOnlyWay(collection, collections.Count == 1)))
                    continue;
                var alone = unowned.Where(each => live[each.GetType()].Count == 1).ToList();
                Trace(shapes.ValueOf(collection));
                unowned.UnionWith([.. alone, collection]);
            }
        }
        return unowned;
    }

    /// <summary>The classes that have too many objects for a list of their own, and none in the state.</summary>
    public IEnumerable<Type> TooNumerous() =>
        live.Where(pair => effort > 0 && pair.Value.Count > LiveObjects.MostPerType && IsModel(pair.Key, shapes))
            .Select(pair => pair.Key)
            .Except(reached.Concat(ignored).Select(each => each.GetType()));

    /// <summary>The objects, and all that they lead to short of those in `stops`.</summary>
    public static HashSet<object> Behind(List<object> objects, List<object> stops, Shapes shapes)
    {
        var search = new Unreached([], new Group(), shapes, []);
        search.reached.UnionWith(stops);
        objects.ForEach(each => search.Trace(shapes.ValueOf(each)));
        search.reached.ExceptWith(stops);
        return search.reached;
    }

    public static bool IsCandidate(Type type, Shapes shapes) =>
        IsModel(type, shapes) || ItemClassOf(type, shapes) != null;

    /// <summary>For one of the framework's collections of the app's objects, the class of those.</summary>
    public static Type? ItemClassOf(Type type, Shapes shapes) =>
        type is { IsGenericType: true, IsPublic: true, Namespace: { } space, GenericTypeArguments: [.., var item] }
        && space.StartsWith("System.Collections.", StringComparison.Ordinal)
        && !item.IsArray && shapes.Assemblies.OriginOf(item) == Origin.App && Model.IsNamedClass(item)
        && shapes.Of(type) is { IsCollection: true } or { Kind: Kind.Wrapper }
            ? item
            : null;

    public bool IsIgnored(object each) => ignored.Contains(each) && !reached.Contains(each);

    bool IsNew(object candidate) => !reached.Contains(candidate) && !ignored.Contains(candidate);

    bool IsOnlyWay(object collection, bool mayBeEmpty) =>
        Contents.Of(shapes.ValueOf(collection).Unwrapped(), MostItems) is { } items
        && (items.Count == 0 ? mayBeEmpty : Enumerable.Range(0, Math.Min(items.Count, MostItems)).Any(
            index => items[index].Identity is not { } item ? mayBeEmpty
                : !reached.Contains(item) || unowned.Contains(item)
        ));

    /// <summary>Marks what `start` leads to, breadth first. An unowned object among it has found its owner.</summary>
    void Trace(Value start)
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
