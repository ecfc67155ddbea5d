namespace Nsp;

/// <summary>
/// For a walk of one subtree or of a result: the keys that its objects have in the rest of the state. `ancestors` are
/// the objects above `key`, with theirs.
/// </summary>
sealed class Outside(string key, List<(object Target, string Key)> ancestors, Node? lastWalk, Func<Value> roots)
{
    Dictionary<object, string>? homes;

    public IEnumerable<object> Ancestors => ancestors.Select(ancestor => ancestor.Target);

    public string? HomeOf(object target)
    {
        if (homes == null)
        {
            homes = new(ReferenceEqualityComparer.Instance);
            if (lastWalk != null)
                Match(lastWalk, roots());
            ancestors.ForEach(ancestor => homes.TryAdd(ancestor.Target, ancestor.Key));
        }
        return homes.GetValueOrDefault(target);
    }

    /// <summary>A walk keeps no objects, so this goes down its tree and the app's data side by side.</summary>
    void Match(Node node, Value value)
    {
        value = value.Unwrapped();
        if (node.Key == key)
            return;
        if (value.Owner is Group { Instance.Identity: { } instance, IsBound: false })
            homes!.TryAdd(instance, node.Key);
        else if (value.Identity is { } target && !(node.IsHomeOf(target) && homes!.TryAdd(target, node.Key)))
            return;
        if (node.Children is not { } children || Contents.Of(value, children.Count) is not { } contents)
            return;
        for (int index = 0; index < Math.Min(children.Count, contents.Count); index++)
            if (children[index].Shape.Kind >= Kind.Record && children[index].Name == contents.NameAt(index))
                Match(children[index], contents[index]);
    }
}
