namespace Nsp;

/// <summary>Resolves a signature's paths: a class, then a static or a field of its one live instance, then any steps.</summary>
sealed class Sources(Model model)
{
    readonly Dictionary<List<Step>, (Type? Type, int Length, long Until)> heads = [];
    Dictionary<Type, WeakReference?> singles = [];
    bool hasMissed;

    /// <summary>Whether a live instance was wanted and not known, since the last asking.</summary>
    public bool TakeMiss() => ((_, hasMissed) = (hasMissed, false)).Item1;

    public void Learn(Dictionary<Type, List<object>> census) =>
        singles = census.ToDictionary(pair => pair.Key, pair => pair.Value is [var only] ? new WeakReference(only) : null);

    public Value? Resolve(List<Step> path)
    {
        var (type, length) = Head(path);
        return type == null ? null : Resolve(type, path.Skip(length).ToList());
    }

    public Value? Resolve(Type type, List<Step> steps)
    {
        if (steps is [{ Name: { } name }, ..] && model.StaticsOf(type) is var statics && statics.Find(name) is { } field)
            return statics.TryRead(field) is { } start ? Paths.Follow(start, steps.Skip(1)) : null;
        return OnlyInstanceOf(type) is { } instance ? Paths.Follow(model.Shapes.ValueOf(instance), steps) : null;
    }

    /// <summary>The class that the path starts with, and how many steps spell its name.</summary>
    public (Type? Type, int Length) Head(List<Step> path)
    {
        // Looking for a class that is not loaded yet is too slow to repeat at every capture.
        if (!heads.TryGetValue(path, out var head) || Environment.TickCount64 > head.Until)
        {
            head = (null, 0, Environment.TickCount64 + 250);
            for (int length = 1; head.Type == null && length <= path.Count; length++)
                if (model.Shapes.Assemblies.Named(string.Join('.', path.Take(length).Select(step => step.Name))) is [var type])
                    head = (type, length, long.MaxValue);
            heads[path] = head;
        }
        return (head.Type, head.Length);
    }

    object? OnlyInstanceOf(Type type)
    {
        if (singles.GetValueOrDefault(type)?.Target is { } exact)
            return exact;
        var kinds = singles.Where(pair => pair.Key.IsAssignableTo(type)).Take(2).ToList();
        object? instance = kinds is [var only] ? only.Value?.Target : null;
        hasMissed |= instance == null;
        return instance;
    }
}
