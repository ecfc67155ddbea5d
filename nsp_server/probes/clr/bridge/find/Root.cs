namespace Nsp;

/// <summary>What stands under one name: a class's statics, a service, and objects that a heap search found.</summary>
sealed class Root(string name, Statics statics)
{
    public string Name => name;
    public Statics Statics => statics;
    public Service? Service { get; set; }

    /// <summary>The objects of this class that no other key leads to.</summary>
    public List<Found> Instances { get; } = [];

    /// <summary>On the entry point's class: the collections that no other key leads to.</summary>
    public SortedDictionary<string, Found> Collections { get; } = new(StringComparer.Ordinal);

    /// <summary>Closures and state machines that hold the variables of Main or of a worker.</summary>
    public List<Found> Frames { get; } = [];

    public IEnumerable<Found> AllFound => Instances.Concat(Collections.Values).Concat(Frames);

    public string Reason =>
        statics.IsGenerated ? "A tool generated this class."
        : Service != null ? $"The app's container hands it out, as a {Service.Lifetime.ToLowerInvariant()} service."
        : AllFound.Any() ? "A heap search found objects of the app's here that no other key leads to."
        : "It is one of the app's own classes, and has statics.";

    public void ForgetFound()
    {
        Instances.Clear();
        Collections.Clear();
        Frames.Clear();
    }

    public void AddCollection(Found found, string itemName)
    {
        string suffix = found.Target is IDictionary ? "Map" : "List",
            kind = char.ToLowerInvariant(itemName[0]) + itemName[1..] + suffix, free = kind;
        for (int copy = 2; Collections.ContainsKey(free); copy++)
            free = $"{kind}_{copy}";
        Collections[free] = found;
    }

    public Group Read(Model model)
    {
        var group = new Group(statics.Type) { IsMachinery = statics.IsGenerated && !AllFound.Any() };
        statics.AddTo(group);
        object? singleton = Service == null ? null : model.Live.Container?.SingletonOf(Service);
        if (singleton != null)
        {
            (group.Instance, group.IsService) = (model.Shapes.ValueOf(singleton), true);
            Merge(group, group.Instance, model.Live.IsSure(model.Live.Container!.Provider));
        }
        var instances = Instances.FindAll(found => found.Target != null);
        if (singleton == null && instances is [{ Target: { } only } found])
        {
            group.Instance = model.Shapes.ValueOf(only);
            Merge(group, group.Instance, model.Live.IsSure(found));
        }
        else if (instances.Count > 0 && !group.Names.Contains("instances"))
        {
            var list = model.Shapes.ValueOf(instances.ConvertAll(each => each.Target));
            group.Add("instances", instances.TrueForAll(model.Live.IsSure) ? list : Value.Unreadable);
        }
        foreach (var frame in Frames)
            if (model.Shapes.ValueOf(frame.Target) is { Owner: not (null or Task { IsCompleted: true }) } held)
                Merge(group, held.Shape.Find("StateMachine")?.In(held) ?? held, model.Live.IsSure(frame));
        foreach (var (key, held) in Collections)
            if (held.Target is { } collection && !group.Names.Contains(key))
                group.Add(key, model.Live.IsSure(held) ? model.Shapes.ValueOf(collection) : Value.Unreadable);
        return group;
    }

    static void Merge(Group group, Value instance, bool isSure)
    {
        if (instance.Shape.Kind == Kind.Record)
        {
            foreach (var member in instance.Shape.Members)
                if (!group.Names.Contains(member.Name))
                    group.Add(member.Name, isSure ? member.In(instance) : Value.Unreadable);
        }
        else if (instance.Shape.Kind is not (Kind.Machinery or Kind.Null))
        {
            group.Add(group.Names.Contains("items") ? "items_" : "items", isSure ? instance : Value.Unreadable);
        }
    }
}
