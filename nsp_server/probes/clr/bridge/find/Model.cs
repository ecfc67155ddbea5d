using System.Diagnostics;

namespace Nsp;

/// <summary>
/// The app's model: its classes' statics, the live objects that none of them leads to, and a signature's bindings.
/// </summary>
sealed class Model
{
    public const int MostPerType = 100;

    /// <summary>
    /// What stands under one class's name. Live objects are held weakly, so they go when the app drops them.
    /// </summary>
    sealed class Root(string name, Statics statics)
    {
        public string Name => name;
        public Statics Statics => statics;
        public WeakReference? Only { get; set; }
        public List<WeakReference> Several { get; } = [];

        /// <summary>On the entry point's class: the collections that no other key leads to.</summary>
        public SortedDictionary<string, WeakReference> Collections { get; } = new(StringComparer.Ordinal);

        /// <summary>Closures and state machines that hold the variables of Main or of a worker.</summary>
        public List<WeakReference> Frames { get; } = [];

        public void Adopt(object collection, string itemName)
        {
            string suffix = collection is IDictionary ? "Map" : "List",
                kind = char.ToLowerInvariant(itemName[0]) + itemName[1..] + suffix, free = kind;
            for (int copy = 2; Collections.ContainsKey(free); copy++)
                free = $"{kind}_{copy}";
            Collections[free] = new WeakReference(collection);
        }
    }

    readonly Signature signature;
    readonly HashSet<string> reservedNames, names = [];
    readonly Dictionary<Type, Root> roots = [];
    readonly Dictionary<Type, Statics> statics = [];
    readonly List<Root> active = [];
    readonly List<Statics> waiting = [];
    readonly Stopwatch sinceSearch = Stopwatch.StartNew();
    readonly long startupEndsAt;
    TimeSpan searchGap;
    bool wantsSearch = true;

    public Shapes Shapes { get; }
    public Sources Sources { get; }
    public List<string> Unresolved { get; } = [];
    public bool HasNewClasses { get; set; }
    public List<WeakReference> Threads { get; private set; } = [];

    public Model(Signature signature, HashSet<string> reservedNames, long startupEndsAt)
    {
        (this.signature, this.reservedNames, this.startupEndsAt) = (signature, reservedNames, startupEndsAt);
        Shapes = new Shapes(new Assemblies(signature.Assemblies), signature.ReadAs);
        Sources = new Sources(this);
        names.UnionWith(signature.Discovers ? signature.Bindings.Select(binding => binding.Key[0].Name!) : []);
    }

    public IEnumerable<(string Name, Type Type)> Classes => roots.Select(pair => (pair.Value.Name, pair.Key));

    public Statics StaticsOf(Type type) =>
        statics.TryGetValue(type, out var known) ? known : statics[type] = new Statics(type, Shapes);

    /// <summary>
    /// Takes in the assemblies that were loaded, and the classes that were initialised, since the last time.
    /// </summary>
    public void Refresh()
    {
        var types = Shapes.Assemblies.NewTypes();
        wantsSearch |= types.Count > 0;
        HasNewClasses |= types.Count > 0;
        foreach (var type in types.Where(IsNamedClass).OrderBy(type => type.IsNested))
        {
            if (RootOf(type) is { Statics.IsEmpty: false } root)
            {
                active.Add(root);
                waiting.Add(root.Statics);
            }
        }
        waiting.RemoveAll(known => known.IsReady);
        Statics.Update(waiting);
    }

    /// <summary>Searches again when there is cause to, at gaps that double, so that pauses stay rare.</summary>
    public void SearchIfDue()
    {
        if (!wantsSearch || !signature.SearchesHeap || sinceSearch.Elapsed < searchGap)
            return;
        try
        {
            var live = HeapSearch.Run(MostPerType + 1, TimeSpan.FromSeconds(searchGap == default ? 10 : 0));
            Learn(live);
            // An app that has only just started is still building its model.
            wantsSearch = Environment.TickCount64 < startupEndsAt || (signature.Discovers && HasLateServices(live));
        }
        catch (Refusal)
        {
            // The statics can be read all the same, and the search is tried again later.
        }
        searchGap = TimeSpan.FromSeconds(
            Math.Max(Math.Clamp(2 * searchGap.TotalSeconds, 1, 10), 200 * HeapSearch.LastCost.TotalSeconds)
        );
        sinceSearch.Restart();
    }

    /// <summary>A dependency injection container makes each service when it is first asked for.</summary>
    static bool HasLateServices(Dictionary<Type, List<object>> live) =>
        live.Keys.Any(type => type.Namespace == "Microsoft.Extensions.DependencyInjection");

    /// <summary>Every root, as it is now. Do not keep it: it holds the app's objects.</summary>
    public Group Read()
    {
        Group top = new(), discovered = Discovered();
        Unresolved.Clear();
        foreach (var binding in signature.Bindings)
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
        if (signature.Discovers)
        {
            top.Names.AddRange(discovered.Names);
            top.Values.AddRange(discovered.Values);
        }
        wantsSearch |= Sources.TakeNeedOfHeap() || top.Names.Count == 0;
        return top;
    }

    /// <summary>
    /// The roots that need no signature. A signature's paths may start at them even if it hides them.
    /// </summary>
    public Group Discovered()
    {
        var discovered = new Group();
        foreach (var root in active)
            if (Read(root) is { Names.Count: > 0 } group)
                discovered.Add(root.Name, group.AsValue);
        return discovered;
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

    Group Read(Root root)
    {
        var group = new Group(root.Statics.Type);
        root.Statics.AddTo(group);
        // Only a collection can tell that the app has dropped such an object.
        wantsSearch |= signature.Discovers && (root.Only != null || root.Several.Count + root.Collections.Count > 0);
        if (root.Only?.Target is { } only)
            Merge(group, group.Instance = Shapes.ValueOf(only));
        else
            root.Only = null;
        foreach (var frame in root.Frames)
            if (Shapes.ValueOf(frame.Target) is { Owner: not null } held)
                Merge(group, held.Shape.Find("StateMachine")?.In(held) ?? held);
        root.Several.RemoveAll(instance => !instance.IsAlive);
        if (root.Several.Count > 0 && !group.Names.Contains("instances"))
            group.Add("instances", Shapes.ValueOf(root.Several.ConvertAll(instance => instance.Target)));
        foreach (var (name, held) in root.Collections.ToList())
            if (held.Target is not { } collection)
                root.Collections.Remove(name);
            else if (!group.Names.Contains(name))
                group.Add(name, Shapes.ValueOf(collection));
        return group;
    }

    /// <summary>The objects found on the heap that a key or a signature's path rests on.</summary>
    public List<WeakReference> FoundUnder(List<Step> path)
    {
        var root = active.Find(each => each.Name == path[0].Name);
        var (type, length) = root != null ? (root.Statics.Type, 1) : Sources.Head(path);
        if (type == null || (path.ElementAtOrDefault(length)?.Name is { } name && StaticsOf(type).Find(name) != null))
            return [];
        if (root?.Collections.GetValueOrDefault(path.ElementAtOrDefault(1)?.Name ?? "") is { } collection)
            return [collection];
        return [.. (root?.Several ?? []).Append(root?.Only ?? Sources.OnlyInstanceOf(type)).OfType<WeakReference>()];
    }

    static void Merge(Group group, Value instance)
    {
        if (instance.Shape.Kind != Kind.Record)
            group.Add(group.Names.Contains("items") ? "items_" : "items", instance);
        else
            foreach (var member in instance.Shape.Members)
                if (!group.Names.Contains(member.Name))
                    group.Add(member.Name, member.In(instance));
    }

    /// <summary>
    /// Gives a key to each live object of the app's that no key leads to. The keys that exist stay as they are.
    /// </summary>
    public void Learn(Dictionary<Type, List<object>> live)
    {
        Threads = live.GetValueOrDefault(typeof(Thread))?.ConvertAll(thread => new WeakReference(thread)) ?? [];
        Sources.Learn(live);
        HasNewClasses = true;
        foreach (var (type, objects) in live)
            if (objects is [var frame] && OwnerOfVariables(type) is { } owner && Activate(owner) is { } root
                && !root.Frames.Exists(known => known.Target == frame))
                root.Frames.Add(new WeakReference(frame));
        var unowned = Unreached.Among(live, Discovered(), Shapes);
        foreach (var (type, objects) in live.OrderBy(pair => pair.Key.Name, StringComparer.Ordinal))
        {
            if (objects.FindAll(unowned.Contains) is not [_, ..] found)
                continue;
            var itemClass = Unreached.ItemClassOf(type, Shapes);
            if (Activate(itemClass == null ? type : MainClass ?? itemClass) is not { } root)
                continue;
            if (itemClass != null)
            {
                found.ForEach(collection => root.Adopt(collection, Spelled(itemClass.Name)));
                continue;
            }
            found.RemoveAll(
                each => root.Only?.Target == each || root.Several.Exists(known => known.Target == each)
            );
            if (objects.Count == 1 && found.Count == 1 && root.Only?.IsAlive != true && root.Several.Count == 0)
                root.Only = new WeakReference(found[0]);
            else
                root.Several.AddRange(found.Select(each => new WeakReference(each)));
        }
    }

    public static bool IsNamedClass(Type type) =>
        !type.IsEnum && !type.IsGenericTypeDefinition && type.Name.IndexOfAny(['<', '@']) < 0
            && (type.DeclaringType is not { } outer || !outer.Name.Contains('<'));

    static Type? MainClass => Assembly.GetEntryAssembly()?.EntryPoint?.DeclaringType;

    /// <summary>
    /// The entry point's class, if this is one of its closures or the box around its async Main. For the box around a
    /// hosted service's loop, that service's class.
    /// </summary>
    Type? OwnerOfVariables(Type type)
    {
        bool isBox = type.Name.StartsWith("AsyncStateMachineBox", StringComparison.Ordinal);
        var frame = isBox ? type.GenericTypeArguments[^1] : type;
        if (isBox && frame.Name.StartsWith("<ExecuteAsync>", StringComparison.Ordinal))
            return frame.DeclaringType is { IsAbstract: false } service && IsNamedClass(service)
                && Shapes.Assemblies.OriginOf(service) == Origin.App ? service : null;
        bool holdsVariables = frame.Name.StartsWith("<>c__DisplayClass", StringComparison.Ordinal)
            || frame.Name.Contains("<Main>");
        return holdsVariables && frame.DeclaringType == MainClass ? MainClass : null;
    }

    Root? Activate(Type type)
    {
        var root = RootOf(type);
        if (root != null && !active.Contains(root))
            active.Add(root);
        return root;
    }

    /// <summary>The first class of a name has it. A later one goes by its full name, and then by a number.</summary>
    Root? RootOf(Type type)
    {
        if (roots.TryGetValue(type, out var root))
            return root;
        string name = Spelled(type.Name),
            full = Spelled($"{type.DeclaringType?.FullName ?? type.Namespace}.{type.Name}".TrimStart('.'));
        for (int copy = 1; !names.Add(name); copy++)
            name = copy == 1 ? full : $"{full}_{copy}";
        try
        {
            return roots[type] = new Root(name, StaticsOf(type));
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return null;
        }
    }

    string Spelled(string typeName)
    {
        string name = string.Concat(typeName.Split('`')[0].Select(letter => Keys.IsNamePart(letter) ? letter : '_'));
        return name is "" or [>= '0' and <= '9', ..] ? $"_{name}" : reservedNames.Contains(name) ? $"{name}_" : name;
    }
}
