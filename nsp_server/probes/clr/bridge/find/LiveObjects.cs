using System.Diagnostics;

namespace Nsp;

/// <summary>The roots that heap searches give, and the check that the app has not dropped them.</summary>
sealed class LiveObjects(Model model, long startupEndsAt)
{
    public const int MostPerType = 100;

    readonly Stopwatch sinceSearch = Stopwatch.StartNew();
    readonly SortedDictionary<string, string> unread = new(StringComparer.Ordinal);
    Dictionary<Type, int> counts = [];
    List<Found> timerQueues = [];
    TimeSpan searchGap;

    public bool WantsSearch { get; set; } = true;
    public bool IsServer { get; private set; }
    public Container? Container { get; private set; }
    public List<WeakReference> Threads { get; private set; } = [];

    /// <summary>Why the last `Confirm` could not tell what is alive.</summary>
    public Refusal? Doubt { get; private set; }

    /// <summary>The app's data that no key leads to, and why.</summary>
    public IEnumerable<KeyValuePair<string, string>> Unread => unread;

    IEnumerable<Found> InRoots => model.Active.SelectMany(root => root.AllFound);

    public bool IsSure(Found found) => Doubt == null || found.IsProven;

    /// <summary>
    /// Sees to it that the state, and these paths, hold nothing that the app has dropped. A chain of references from a
    /// static shows that at no cost. Only a collection can for the rest, such as what a thread's stack alone holds.
    /// </summary>
    public void Confirm(bool wholeState, IEnumerable<List<Step>> paths, TimeSpan patience)
    {
        Doubt = null;
        bool hasSearched = wholeState && SearchIfDue();
        if (Container is { IsOpen: false })
            UseContainer(null);
        var sources = wholeState ? paths.Concat(model.Signature.Bindings.Select(binding => binding.Source)) : paths;
        var needed = sources.SelectMany(model.FoundUnder).ToList();
        if (wholeState && model.Signature.Discovers)
            needed.AddRange(InRoots.Concat(Container is { Services.Count: > 0 } ? [Container.Provider] : []));
        WantsSearch |= needed.Exists(found => found != Container?.Provider);
        if (Unproven(needed) is not [_, ..] unproven || hasSearched)
            return;
        try
        {
            bool IsSame(Dictionary<Type, List<object>> live) =>
                unproven.TrueForAll(found => found.Target?.GetType() is { } type && !HasChanged(type, live));
            var live = Search(MostPerType + 1, patience, IsSame);
            if (!IsSame(live))
                Learn(live);
        }
        catch (Refusal refusal)
        {
            Doubt = refusal;
        }
    }

    bool HasChanged(Type type, Dictionary<Type, List<object>> live)
    {
        int count = live.GetValueOrDefault(type)?.Count ?? 0;
        return count != counts.GetValueOrDefault(type) || MainMethod.MayHaveReplaced(type, count);
    }

    List<Found> Unproven(List<Found> needed)
    {
        needed = needed.Distinct().Where(found => !found.IsProven).ToList();
        if (needed.FindAll(found => found.Target != null && (!found.IsTraced || found.Proof != null)) is [_, ..] lost)
            Anchors.Trace(lost, Starts());
        needed.RemoveAll(found => found.Proof != null && found.Target != null);
        if (!IsServer)
            return needed;
        // What only a request's stack holds comes and goes, and a server must not be paused for it at each read.
        foreach (var root in model.Active)
        {
            foreach (var found in root.AllFound.Intersect(needed).ToList())
            {
                if (found.Target != null)
                    unread[root.Name] = "Only a thread's stack may hold it. In a server, `session.clr` reads those.";
                found.Forget();
                needed.Remove(found);
            }
        }
        return needed;
    }

    List<Func<object?>> Starts()
    {
        var sure = InRoots.Where(found => found.Target is Task || found.Target?.GetType() == MainMethod.Closure)
            .Concat(timerQueues)
            .Concat(Container?.IsHosted == true ? [Container.Provider] : []);
        return [
            .. model.KnownStatics.SelectMany(statics => statics.References),
            .. sure.Select(found => (Func<object?>)(() => found.IsProven ? found.Target : null)),
        ];
    }

    /// <summary>Searches again when there is cause to, at gaps that double, so that pauses stay rare.</summary>
    public bool SearchIfDue()
    {
        if (!WantsSearch || !model.Signature.SearchesHeap || sinceSearch.Elapsed < searchGap)
            return false;
        try
        {
            var live = Search(MostPerType + 1, TimeSpan.FromSeconds(searchGap == default ? 10 : 0));
            Learn(live);
            // An app that has only just started is still building its model, or its container.
            WantsSearch = Runtime.NowMs < startupEndsAt
                || (Container == null && live.Keys.Any(type => type.Namespace == Container.Namespace));
            return true;
        }
        catch (Refusal)
        {
            // The statics can be read all the same, and the search is tried again later.
            return false;
        }
        finally
        {
            searchGap = TimeSpan.FromSeconds(
                Math.Max(Math.Clamp(2 * searchGap.TotalSeconds, 1, 10), 200 * HeapSearch.LastCost.TotalSeconds)
            );
            sinceSearch.Restart();
        }
    }

    public Dictionary<Type, List<object>> Search(
        int perType, TimeSpan patience, Func<Dictionary<Type, List<object>>, bool>? isExpected = null
    )
    {
        if (!model.Signature.SearchesHeap)
            throw Refusal.NotAvailable(
                "The signature sets `heap_search = false`. Name the object in `instance`, or remove that line."
            );
        model.Returned.StopKeepingAlive(InRoots.Concat(model.Sources.Used));
        return HeapSearch.Run(perType, patience, isExpected);
    }

    /// <summary>
    /// Makes the roots anew from a search. Returns `live` without the objects that are alive though the app does not
    /// hold them.
    /// </summary>
    public Dictionary<Type, List<object>> Learn(Dictionary<Type, List<object>> live)
    {
        (Doubt, model.HasNewRoots) = (null, true);
        counts = live.ToDictionary(pair => pair.Key, pair => pair.Value.Count);
        Threads = live.GetValueOrDefault(typeof(Thread))?.ConvertAll(thread => new WeakReference(thread)) ?? [];
        timerQueues = live.Where(pair => pair.Key.FullName == "System.Threading.TimerQueue")
            .SelectMany(pair => pair.Value.Select(queue => new Found(queue) { Proof = () => true }))
            .ToList();
        IsServer = live.Keys.Any(type => type.FullName == "Microsoft.AspNetCore.Hosting.GenericWebHostService");
        if (Container is not { IsOpen: true })
            UseContainer(Container.Among(live, model.Shapes.Assemblies));
        Container?.Refresh();
        var search = new HeapRoots(model, live).Assign(IsPerCall);
        unread.Clear();
        foreach (var type in search.TooNumerous())
            unread[type.Name] = $"No key leads to its more than {MostPerType} objects. `session.clr` reads them.";
        var held = live.ToDictionary(pair => pair.Key, pair => pair.Value.FindAll(each => !search.IsIgnored(each)));
        model.Sources.Learn(held);
        return held;
    }

    /// <summary>Such an object belongs to somebody's request, and a call gets one of its own.</summary>
    bool IsPerCall(Type type) =>
        Container != null && Container.Services.Exists(
            each => (each.Lifetime == "Scoped" || (IsServer && !each.IsSingleton)) && type.IsAssignableTo(each.Type)
        );

    void UseContainer(Container? container)
    {
        (Container, model.HasNewRoots) = (container, true);
        WantsSearch |= container == null;
        model.Active.ForEach(root => root.Service = null);
        foreach (var service in container?.Services ?? [])
            if (model.Activate(service.Type, service.Key) is { } root)
                root.Service = service;
    }
}
