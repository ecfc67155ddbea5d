namespace Nsp;

/// <summary>
/// Resolves a signature's paths: a key, or a class and then a static or a field of its one live instance.
/// </summary>
sealed class Sources(Model model)
{
    readonly Dictionary<string, (int Loads, Type? Type)> classes = [];
    readonly HashSet<Found> used = [];
    Dictionary<Type, Found?> singles = [];
    bool needsHeap;

    /// <summary>Whether a path has started at a live instance since the last asking.</summary>
    public bool TakeNeedOfHeap()
    {
        bool had = needsHeap;
        needsHeap = false;
        return had;
    }

    /// <summary>The live instances that paths have started at.</summary>
    public IEnumerable<Found> Used => used;

    public void Learn(Dictionary<Type, List<object>> live)
    {
        used.Clear();
        singles = live.Where(pair => pair.Value.Count > 0)
            .ToDictionary(pair => pair.Key, pair => pair.Value is [var only] ? new Found(only) : null);
    }

    public bool Exists(List<Step> path)
    {
        if (Head(path).Length == path.Count || Resolve(path, model.Discovered()) != null)
            return true;
        // A signature for another app costs no heap search.
        if (Head(path).Type != null)
            model.Live.SearchIfDue();
        return Resolve(path, model.Discovered()) != null;
    }

    /// <summary>A path that is a key of the discovered state means what that key does.</summary>
    public Value? Resolve(List<Step> path, Group discovered)
    {
        if (Paths.Follow(discovered.AsValue, path) is { } shown)
        {
            needsHeap |= model.FoundUnder(path).Count > 0;
            return shown;
        }
        var (type, length) = Head(path);
        return type == null ? null : Resolve(type, [.. path.Skip(length)]);
    }

    Value? Resolve(Type type, List<Step> steps)
    {
        if (steps is [{ Name: { } name }, ..] && model.StaticsOf(type) is var statics
            && statics.Find(name) is { } field)
            return statics.TryRead(field) is { } start ? Paths.Follow(start, steps, 1) : null;
        needsHeap = true;
        if (OnlyInstanceOf(type) is not { Target: { } instance } found)
            return null;
        used.Add(found);
        return model.Live.IsSure(found) ? Paths.Follow(model.Shapes.ValueOf(instance), steps) : Value.Unreadable;
    }

    /// <summary>The class that the path starts with, and how many steps spell its name.</summary>
    public (Type? Type, int Length) Head(List<Step> path)
    {
        string name = "";
        for (int length = 1; length <= path.Count
            && path[length - 1] is { Name: { } word, IsParameter: false }; length++)
        {
            name = length == 1 ? word : $"{name}.{word}";
            // Looking for a class that is not loaded is too slow to repeat at every capture.
            if (!classes.TryGetValue(name, out var known) || (known.Type == null && known.Loads != Assemblies.Loads))
                classes[name] = known = (
                    Assemblies.Loads, model.Shapes.Assemblies.Named(name) is [var type] ? type : null
                );
            if (known.Type != null)
                return (known.Type, length);
        }
        return (null, 0);
    }

    public Found? OnlyInstanceOf(Type type) =>
        singles.TryGetValue(type, out var exact)
            ? exact
            : singles.Where(pair => pair.Key.IsAssignableTo(type)).Take(2).ToList() is [var only] ? only.Value : null;
}
