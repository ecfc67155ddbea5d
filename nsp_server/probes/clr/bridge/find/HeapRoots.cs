namespace Nsp;

/// <summary>Gives a key to each live object of the app's that no key leads to.</summary>
sealed class HeapRoots(Model model, Dictionary<Type, List<object>> live)
{
    /// <summary>Objects of the classes that `isLeftOut` names get none. Returns the search that was made.</summary>
    public Unreached Assign(Func<Type, bool> isLeftOut)
    {
        var candidates = live.Where(pair => Unreached.IsCandidate(pair.Key, model.Shapes) && !isLeftOut(pair.Key))
            .ToDictionary();
        var slots = MainMethod.Slots([.. candidates.Values.SelectMany(objects => objects)]);
        var (current, replaced) = MainMethod.Variables(live, slots);
        var ignored = Unreached.Behind([.. replaced, .. model.Returned.KeptAlive], current, model.Shapes);
        var passing = slots.ToLookup(MainMethod.WasPassing);
        ignored.UnionWith(Unreached.Behind([.. passing[true]], [.. passing[false]], model.Shapes));

        // What was known keeps its place, and newcomers are in the order of Main's variables.
        var order = new Dictionary<object, int>(ReferenceEqualityComparer.Instance);
        var known = model.Active.SelectMany(root => root.Instances).Select(found => found.Target).OfType<object>();
        foreach (object target in known.Concat(slots))
            order.TryAdd(target, order.Count);
        var named = model.Active
            .SelectMany(root => root.Collections.Select(pair => (root, pair.Key, pair.Value.Target)))
            .Where(each => each.Target != null)
            .ToList();
        model.Active.ForEach(root => root.ForgetFound());
        AddFrames();

        var search = new Unreached(candidates, model.Discovered(), model.Shapes, ignored);
        var unowned = search.Find([.. named.Select(each => each.Target!)]);
        foreach (var (root, name, collection) in named.Where(each => unowned.Remove(each.Target!)))
            root.Collections[name] = new Found(collection!);
        var ordered = unowned.OrderBy(each => order.GetValueOrDefault(each, int.MaxValue));
        foreach (object target in ordered.ThenBy(FixedText, StringComparer.Ordinal))
            if (Unreached.ItemClassOf(target.GetType(), model.Shapes) is { } item)
                model.Activate(MainMethod.Class ?? item)?.AddCollection(new Found(target), model.Spelled(item.Name));
            else
                model.Activate(target.GetType())?.Instances.Add(new Found(target));
        return search;
    }

    /// <summary>The fields that never change, by which objects come in the same order at every attach.</summary>
    string FixedText(object target)
    {
        var value = model.Shapes.ValueOf(target);
        var members = value.Shape.Kind == Kind.Record ? value.Shape.Members.Where(each => each.Field!.IsInitOnly) : [];
        return $"{target.GetType()} {string.Join('\0', members.Select(each => Scalars.NameOf(each.In(value))))}";
    }

    void AddFrames()
    {
        var frames = live.Where(pair => pair.Value is [not Task { IsCompleted: true }])
            .Select(pair => (Type: pair.Key, Owner: OwnerOfVariables(pair.Key), Frame: pair.Value[0]))
            .Where(each => each.Owner != null);
        foreach (var (type, owner, frame) in frames.OrderBy(each => each.Type.FullName, StringComparer.Ordinal))
        {
            var found = new Found(frame);
            // A method that has not ended still has its variables.
            if (frame is Task || type == MainMethod.Closure)
                found.Proof = () => found.Target is not (null or Task { IsCompleted: true });
            model.Activate(owner!)?.Frames.Add(found);
        }
    }

    /// <summary>
    /// The entry point's class, if this is one of its closures or the box around its async Main. For the box around a
    /// hosted service's loop, that service's class.
    /// </summary>
    Type? OwnerOfVariables(Type type)
    {
        bool isBox = type.Name.StartsWith("AsyncStateMachineBox", StringComparison.Ordinal);
        var frame = isBox ? type.GenericTypeArguments[^1] : type;
        if (isBox && frame.Name.StartsWith("<ExecuteAsync>", StringComparison.Ordinal))
            return frame.DeclaringType is { IsAbstract: false } service && Model.IsNamedClass(service)
                && model.Shapes.Assemblies.OriginOf(service) == Origin.App ? service : null;
        bool holdsVariables = frame.Name.StartsWith("<>c__DisplayClass", StringComparison.Ordinal)
            || frame.Name.Contains("<Main>");
        return holdsVariables && frame.DeclaringType == MainMethod.Class ? MainMethod.Class : null;
    }
}
