namespace Nsp;

/// <summary>
/// The app's model: its classes' statics, its services, the live objects that none of those leads to, and a
/// signature's bindings.
/// </summary>
sealed class Model
{
    readonly HashSet<string> reservedNames, names = [];
    readonly Dictionary<(Type, object?), Root> roots = [];
    readonly Dictionary<Type, Statics> statics = [];
    readonly List<Statics> waiting = [];

    public Signature Signature { get; }
    public Shapes Shapes { get; }
    public Sources Sources { get; }
    public LiveObjects Live { get; }
    public ReturnedObjects Returned { get; }

    /// <summary>The roots that may hold something.</summary>
    public List<Root> Active { get; } = [];
    public List<string> Unresolved { get; } = [];
    public bool HasNewRoots { get; set; }

    public Model(Signature signature, HashSet<string> reservedNames, long startupEndsAt, ReturnedObjects returned)
    {
        (Signature, this.reservedNames, Returned) = (signature, reservedNames, returned);
        Shapes = new Shapes(new Assemblies(signature.Assemblies), signature.ReadAs);
        Sources = new Sources(this);
        Live = new LiveObjects(this, startupEndsAt);
        names.UnionWith(signature.Discovers ? signature.Bindings.Select(binding => binding.Key[0].Name!) : []);
    }

    public IEnumerable<Root> Roots => roots.Values;
    public IEnumerable<Statics> KnownStatics => statics.Values;

    public Statics StaticsOf(Type type) =>
        statics.TryGetValue(type, out var known) ? known : statics[type] = new Statics(type, Shapes);

    /// <summary>Takes in the assemblies, classes and services that the app has started since the last time.</summary>
    public void Refresh()
    {
        var types = Shapes.Assemblies.NewTypes();
        Live.WantsSearch |= types.Count > 0;
        HasNewRoots |= types.Count > 0;
        foreach (var type in types.Where(IsNamedClass).OrderBy(type => type.IsNested))
            if (RootOf(type) is { Statics.IsEmpty: false } && Activate(type) is { } root)
                waiting.Add(root.Statics);
        waiting.RemoveAll(known => known.IsReady);
        Statics.Update(waiting);
        Live.Container?.Refresh();
    }

    /// <summary>Every root, as it is now. Do not keep it: it holds the app's objects.</summary>
    public Group Read()
    {
        Group top = new(), discovered = Discovered();
        Unresolved.Clear();
        foreach (var binding in Signature.Bindings)
        {
            if (Sources.Resolve(binding.Source, discovered) is not { } value)
            {
                Unresolved.Add(binding.Text);
                continue;
            }
            Bind(top, binding.Key, value);
            foreach (var root in discovered.Values)
                ((Group)root.Owner!).IsBound |= ((Group)root.Owner).Instance.Owner == value.Owner;
        }
        if (Signature.Discovers)
        {
            top.Names.AddRange(discovered.Names);
            top.Values.AddRange(discovered.Values);
        }
        Live.WantsSearch |= Sources.TakeNeedOfHeap() || top.Names.Count == 0;
        return top;
    }

    /// <summary>
    /// The roots that need no signature. A signature's paths may start at them even if it hides them.
    /// </summary>
    public Group Discovered()
    {
        var discovered = new Group();
        foreach (var root in Active)
            if (root.Read(this) is { Names.Count: > 0 } group)
                discovered.Add(root.Name, group.AsValue);
        return discovered;
    }

    /// <summary>What a client's key reaches. `passed` gathers the objects on the way, with the steps to each.</summary>
    public Value? At(List<Step> key, List<(object, int)>? passed = null) =>
        key is [{ Name: ReturnedObjects.Root }, { Name: null, Index: var number }, ..]
            ? Returned[number] is { } kept ? Paths.Follow(Shapes.ValueOf(kept), key, 2, passed, shownOnly: true) : null
            : Paths.Follow(Read().AsValue, key, 0, passed, shownOnly: true);

    /// <summary>The objects found on the heap that a key or a signature's path rests on.</summary>
    public List<Found> FoundUnder(List<Step> path)
    {
        path = Signature.Bindings.Find(binding => binding.Key.SequenceEqual(path.Take(binding.Key.Count)))?.Source
            ?? path;
        var root = Active.Find(each => each.Name == path[0].Name);
        var (type, length) = root != null ? (root.Statics.Type, 1) : Sources.Head(path);
        if (type == null || (path.ElementAtOrDefault(length)?.Name is { } name && StaticsOf(type).Find(name) != null))
            return [];
        var found = root?.AllFound.ToList() ?? [];
        if (root?.Service != null && Live.Container != null)
            found.Add(Live.Container.Provider);
        else if (root?.Instances is not [_] && Sources.OnlyInstanceOf(type) is { } only)
            found.Add(only);
        return found;
    }

    static void Bind(Group group, List<Step> key, Value value)
    {
        foreach (var step in key.SkipLast(1))
        {
            if (!group.Names.Contains(step.Name!))
                group.Add(step.Name!, new Group().AsValue);
            group = (Group)group.Values[group.Names.IndexOf(step.Name!)].Owner!;
        }
        group.Add(key[^1].Name!, value);
    }

    public static bool IsNamedClass(Type type) =>
        !type.IsEnum && !type.IsGenericTypeDefinition && type.Name.IndexOfAny(['<', '@']) < 0
            && (type.DeclaringType is not { } outer || !outer.Name.Contains('<'));

    /// <summary>`key` is that of a keyed service.</summary>
    public Root? Activate(Type type, object? key = null)
    {
        var root = RootOf(type, key);
        if (root != null && !Active.Contains(root))
            Active.Add(root);
        return root;
    }

    /// <summary>The first class of a name has it. A later one goes by its full name, and then by a number.</summary>
    Root? RootOf(Type type, object? key = null)
    {
        if (roots.TryGetValue((type, key), out var root))
            return root;
        // A generic service is told from its namesakes by its arguments.
        Type[] types = [type, .. type.IsInterface ? type.GenericTypeArguments : []];
        string own = string.Join('_', types.Select(each => each.Name.Split('`')[0])) + (key == null ? "" : $"_{key}");
        string name = Spelled(own),
            full = Spelled($"{type.DeclaringType?.FullName ?? type.Namespace}.{own}".TrimStart('.'));
        for (int copy = 1; !names.Add(name); copy++)
            name = copy == 1 ? full : $"{full}_{copy}";
        try
        {
            return roots[(type, key)] = new Root(name, StaticsOf(key == null ? type : typeof(object)));
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return null;
        }
    }

    public string Spelled(string typeName)
    {
        string name = string.Concat(typeName.Split('`')[0].Select(letter => Keys.IsNamePart(letter) ? letter : '_'));
        return name is "" or [>= '0' and <= '9', ..] ? $"_{name}" : reservedNames.Contains(name) ? $"{name}_" : name;
    }
}
