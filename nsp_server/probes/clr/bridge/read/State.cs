namespace Nsp;

/// <summary>One daemon's view of the app: captures, reads and results. The caller holds the session's lock.</summary>
sealed class State(Model model, Limits limits)
{
    const int MostUnread = 20, MostReasons = 2000;

    static readonly TimeSpan Patience = TimeSpan.FromSeconds(2);

    readonly Dictionary<object, Node> homes = new(ReferenceEqualityComparer.Instance);
    Tree? tree;
    int visited;
    string[] sentUnresolved = [];
    List<KeyValuePair<string, string>> sentUnread = [], sentReasons = [];

    public Model Model => model;
    public Limits Limits => limits;
    public Catalog Catalog { get; } = new(model);

    /// <summary>
    /// `guard` hears of what changed. `path` is one that a call is about to follow. With `hasSearched`, the roots come
    /// from a heap search that has only just ended.
    /// </summary>
    public void Capture(
        Utf8JsonWriter json, bool isFull, Guard? guard = null, List<Step>? path = null, bool hasSearched = false
    )
    {
        model.Refresh();
        var paused = HeapSearch.TotalCost;
        if (!hasSearched)
            model.Live.Confirm(wholeState: true, path == null ? [] : [path], Patience);
        double began = Native.ThreadMs() - (tree == null ? 0 : (HeapSearch.TotalCost - paused).TotalMilliseconds);
        isFull |= tree == null;
        // Should this capture fail half way, the next starts afresh.
        var walked = isFull ? new Tree("") : tree!;
        tree = null;
        var roots = model.Read();
        visited = Walker.Walk(walked, roots.AsValue, limits.FittedToHeap(visited), homes);
        json.WriteNumber("visited", visited);
        json.WriteBoolean("full", isFull);
        json.WriteBoolean("fixed_fields", true);
        walked.WriteChanges(json, guard);
        json.WriteStrings("unresolved", model.Unresolved);
        if (!model.Unresolved.SequenceEqual(sentUnresolved))
            guard?.Break();
        sentUnresolved = [.. model.Unresolved];
        json.WriteNumber("walk_ms", Native.ThreadMs() - began);
        bool isReshaped = isFull || walked.IsReshaped || model.HasNewRoots;
        if (isReshaped && ((model.Signature.Discovers && Catalog.Update(walked.Root, roots)) || isFull))
        {
            Catalog.Write(json);
            guard?.Break();
        }
        if (isReshaped && model.Signature.Discovers)
            WriteAccount(json, roots, isFull);
        (tree, walked.IsReshaped, model.HasNewRoots) = (walked, false, false);
    }

    /// <summary>Why each root was taken, and what is known to be missing.</summary>
    void WriteAccount(Utf8JsonWriter json, Group roots, bool isFull)
    {
        var shown = roots.Names.ToHashSet();
        var reasons = model.Active.Where(root => shown.Contains(root.Name)).Take(MostReasons)
            .Select(root => KeyValuePair.Create(root.Name, root.Reason))
            .ToList();
        if (isFull || !reasons.SequenceEqual(sentReasons))
        {
            json.WriteStartObject("reasons");
            (sentReasons = reasons).ForEach(pair => json.WriteString(pair.Key, pair.Value));
            json.WriteEndObject();
        }
        var unread = model.Live.Unread.Take(MostUnread).ToList();
        if (!isFull && unread.SequenceEqual(sentUnread))
            return;
        json.WriteObjects("unread", sentUnread = unread, pair =>
        {
            json.WriteString("what", pair.Key[..Math.Min(pair.Key.Length, 200)]);
            json.WriteString("why", pair.Value);
        });
    }

    /// <summary>Follows a client's key, once it is sure that the app has not dropped what the key starts at.</summary>
    public void Confirm(string key) => model.Live.Confirm(wholeState: false, [Paths.Parse(key)], Patience);

    /// <summary>The fields of a capture of one subtree.</summary>
    public ReadOnlyMemory<byte> Read(string key, Limits wider) =>
        Json.Object(json =>
        {
            var (steps, passed) = (Paths.Parse(key), new List<(object, int)>());
            json.WriteBoolean("fixed_fields", true);
            if (model.At(steps, passed) is not { } value)
                return;
            var subtree = new Tree(key);
            var ancestors = passed.ConvertAll(each => (each.Item1, Keys.Join(steps.Take(each.Item2))));
            Walker.Walk(subtree, value.Opened(), wider.FittedToHeap(), homes, Outside(key, ancestors));
            subtree.WriteChanges(json);
        });

    /// <summary>Writes a nested value under `name`, and returns its tree for the cuts and marks.</summary>
    public Tree WriteNested(Utf8JsonWriter json, string name, string key, Value value, Limits bounds)
    {
        var result = new Tree(key);
        Walker.Walk(result, value, bounds.FittedToHeap(), homes, Outside(key, []), copiesInFull: true);
        json.WritePropertyName(name);
        result.WriteNested(json);
        return result;
    }

    /// <summary>Whether the last walk, if it came to this key, saw this very object there.</summary>
    public bool Saw(object target, List<Step> key)
    {
        var node = tree?.Root;
        foreach (var step in key)
            node = step.Name == null
                ? node?.Children?.ElementAtOrDefault(step.Index)
                : node?.Children?.Find(child => child.Name == step.Name);
        return node is not { Shape.HasIdentity: true }
            || node.Hash == RuntimeHelpers.GetHashCode(model.Shapes.ValueOf(target).Unwrapped().Owner);
    }

    Outside Outside(string key, List<(object, string)> ancestors) =>
        new(key, ancestors, tree?.Root, () => model.Read().AsValue);
}
