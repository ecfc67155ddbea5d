namespace Nsp;

/// <summary>Mono's heap is not searched. The open windows stand for the live objects, and are always current.</summary>
sealed class LiveObjects
{
    public const int MostPerType = 100;

    readonly Model model;

    public LiveObjects(Model model, long startupEndsAt) => this.model = model;

    public bool WantsSearch { get; set; }
    public bool IsServer => false;
    public Container? Container => null;
    public List<WeakReference> Threads => [];
    public Refusal? Doubt => null;
    public IEnumerable<KeyValuePair<string, string>> Unread => [];

    public bool IsSure(Found found) => true;

    public void Confirm(bool wholeState, IEnumerable<List<Step>> paths, TimeSpan patience) => SearchIfDue();

    public bool SearchIfDue()
    {
        var windows = Toolkit.Find()?.Windows ?? [];
        windows = windows.FindAll(window => model.Shapes.Assemblies.OriginOf(window.GetType()) == Origin.App);
        var known = model.Active.SelectMany(root => root.Instances).Select(found => found.Target);
        if (known.ToHashSet(ReferenceEqualityComparer.Instance).SetEquals(windows))
            return false;
        model.Active.ForEach(root => root.ForgetFound());
        foreach (object window in windows)
            model.Activate(window.GetType())?.Instances.Add(new Found(window));
        model.Sources.Learn(windows.GroupBy(each => each.GetType()).ToDictionary(each => each.Key, each => each.ToList()));
        return model.HasNewRoots = true;
    }

    public Dictionary<Type, List<object>> Search(int perType, TimeSpan patience) =>
        throw Refusal.NotAvailable("NSP cannot search Mono's heap. Name the object by its key, in `instance`.");

    public Dictionary<Type, List<object>> Learn(Dictionary<Type, List<object>> live) => live;
}

static class HeapSearch
{
    public static TimeSpan TotalCost => default;

    public static void Rest(TimeSpan patience) { }
}

/// <summary>An open window.</summary>
sealed class Found(object target)
{
    readonly WeakReference held = new(target);

    public object? Target => held.Target;
    public Func<bool>? Proof { get; set; }
    public bool IsTraced { get; set; }
}
