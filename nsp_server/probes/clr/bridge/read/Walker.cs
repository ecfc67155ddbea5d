namespace Nsp;

/// <summary>
/// One walk, by the rules of docs/agent-protocol.md. Objects that are still at their homes are read first, then
/// newcomers, breadth first, and then copies. Collections wait for the fields around them, smallest first, so that a
/// huge one is what gets cut.
/// </summary>
sealed class Walker(
    Tree tree, Limits limits, double deadline, Dictionary<object, Node> homes, Outside? outside, bool copiesInFull
)
{
    const int MostCopied = 256, Few = 64, LongestKey = 3000, MostPasses = 4;
    const string Circular = "[circular]";

    // `Held` is the part of the limit on values that is set aside for it meanwhile.
    record struct Waiting(Node Node, Value Value, int Held);

    readonly Queue<Waiting> newcomers = new();
    readonly PriorityQueue<Waiting, long> collections = new();
    readonly List<Waiting> aliases = [];
    readonly List<object> copying = [];
    Node? original;
    int left = limits.Values, deferred;

    // How many values the copies may hold together, where they are made in full. A dense graph has no end of them.
    int leftForCopies = copiesInFull ? limits.Values / 4 : 0;
    long text = limits.Text;
    bool isLate, hasAdopted;

    public int Visited { get; private set; }

    /// <summary>
    /// Brings the tree up to date, and returns how many values were looked at. `homes` is scratch space.
    /// </summary>
    public static int Walk(
        Tree tree, Value root, Limits limits, Dictionary<object, Node> homes, Outside? outside = null,
        bool copiesInFull = false
    )
    {
        double deadline = Native.ThreadMs() + limits.TimeMs;
        bool isFirst = tree.Root.Children == null;
        for (int pass = 1; ; pass++)
        {
            var walker = new Walker(tree, limits, deadline, homes, outside, copiesInFull);
            double began = Native.ThreadMs();
            try
            {
                foreach (object ancestor in outside?.Ancestors ?? [])
                    homes[ancestor] = tree.Root;
                walker.Run(root);
            }
            finally
            {
                homes.Clear();
            }
            // A first walk that ran out has read a little of everything. With homes known, the next reads whole items.
            bool hasTime = Native.ThreadMs() is var now && now + 2 * (now - began) < deadline;
            bool ranOut = tree.Cuts.Exists(cut => cut.Reason == limits.Reason);
            if (!(isFirst && walker.hasAdopted && pass < MostPasses && hasTime && ranOut))
                return walker.Visited;
        }
    }

    bool IsSpent => left <= 0 || text <= 0 || isLate;

    void Run(Value root)
    {
        (tree.Cuts, tree.Marks) = ([], []);
        Visit(tree.Root, root);
        while (collections.TryDequeue(out var collection, out _))
            Fill(Resume(collection), collection.Value, mayWait: false);
        while (newcomers.Count + collections.Count > 0)
        {
            if (newcomers.TryDequeue(out var next))
                Adopt(Resume(next), next.Value);
            else
                Fill(Resume(next = collections.Dequeue()), next.Value, mayWait: false);
        }
        foreach (var alias in aliases)
            Copy(Resume(alias), alias.Value);
    }

    Waiting Hold(Node node, in Value value)
    {
        int held = value.Shape.Kind == Kind.Record ? Math.Max(1, value.Shape.Members.Length) : 1;
        left -= held = Math.Clamp(left, 1, held);
        return new Waiting(node, value, held);
    }

    Node Resume(in Waiting waiting)
    {
        left += waiting.Held;
        return waiting.Node;
    }

    [MethodImpl(Runtime.Hot)]
    void Visit(Node node, Value value)
    {
        if ((++Visited & 1023) == 0)
            isLate = Native.ThreadMs() > deadline;
        if (value.Shape.Kind == Kind.Wrapper)
            value = value.Unwrapped();
        var shape = value.Shape;
        text -= node.Key.Length;
        if (shape.Kind == Kind.Bits)
            Set(node, shape, Leaf.Bits, Scalars.BitsOf(value));
        else if (shape.Kind == Kind.Null)
            Set(node, shape, Leaf.Null);
        else if (shape.Kind == Kind.Text)
            VisitText(node, value);
        else if (shape.Kind == Kind.Machinery || value.Owner is Group { IsMachinery: true })
            CutOff(node, value, "machinery");
        else if (shape.Kind == Kind.Unreadable)
            CutOff(node, value, shape.Type == null ? "unreadable" : "unsupported");
        else if (node.Depth >= limits.Depth || node.Key.Length > LongestKey)
            CutOff(node, value, "depth");
        else if (!shape.HasIdentity)
            VisitView(node, value);
        else if (original != null)
            VisitInCopy(node, value);
        else if (node.IsHomeOf(value.Owner!) && homes.TryAdd(value.Owner!, node))
            Fill(node, value, mayWait: true);
        else if (homes.TryGetValue(value.Owner!, out var home))
            VisitAgain(node, value, home);
        else
            newcomers.Enqueue(Hold(node, value));
    }

    void VisitView(Node node, in Value value)
    {
        node.IsHome = false;
        if (value.Owner is Group { Instance.Identity: { } instance, IsBound: false } group)
            node.IsService = homes.TryAdd(instance, node) && group.IsService;
        Fill(node, value, mayWait: false);
    }

    void Adopt(Node node, in Value value)
    {
        if (homes.TryGetValue(value.Owner!, out var home))
        {
            VisitAgain(node, value, home);
            return;
        }
        (homes[value.Owner!], node.Hash) = (node, RuntimeHelpers.GetHashCode(value.Owner));
        node.IsHome = hasAdopted = true;
        Fill(node, value, mayWait: true);
    }

    void VisitAgain(Node node, in Value value, Node home)
    {
        (node.IsHome, node.Hash) = (false, RuntimeHelpers.GetHashCode(value.Owner));
        tree.Marks[node.Key] = new Mark(null, outside?.HomeOf(value.Owner!) ?? home.Key);
        if (node.IsUnder(home))
        {
            Set(node, Shape.Null, Leaf.Text, text: Circular);
            return;
        }
        aliases.Add(new Waiting(node, value, Held: 1));
        left--;
    }

    void Copy(Node node, in Value value)
    {
        original = homes[value.Owner!];
        int before = left, cuts = tree.Cuts.Count;
        int most = Math.Max(MostCopied, leftForCopies);
        // A service has a root of its own, and is no part of those that it is injected into.
        if (!original.IsService && original.CountUpTo(most + 1) <= most)
        {
            int allowed = left = Math.Min(left, most + 1);
            VisitInCopy(node, value);
            int used = allowed - left;
            left = before - used;
            leftForCopies -= used;
            if (used <= most)
                return;
        }
        left = before;
        tree.Cuts.RemoveRange(cuts, tree.Cuts.Count - cuts);
        CutOff(node, value, "shared");
    }

    void VisitInCopy(Node node, in Value value)
    {
        (node.IsHome, node.Hash) = (false, RuntimeHelpers.GetHashCode(value.Owner));
        var home = homes.GetValueOrDefault(value.Owner!);
        object target = value.Owner!;
        if ((home != null && node.IsUnder(home)) || copying.Exists(outer => ReferenceEquals(outer, target)))
        {
            Set(node, Shape.Null, Leaf.Text, text: Circular);
        }
        else if (home != null && leftForCopies <= 0 && !home.IsUnder(original!))
        {
            CutOff(node, value, "shared");
        }
        else
        {
            copying.Add(target);
            Fill(node, value, mayWait: false);
            copying.RemoveAt(copying.Count - 1);
        }
    }

    [MethodImpl(Runtime.Hot)]
    void Fill(Node node, in Value value, bool mayWait)
    {
        mayWait &= value.Shape.IsCollection;
        if (Contents.Of(value, mayWait ? (node.IsInCollection ? Few : 0) : Math.Max(left, 0)) is not { } contents)
        {
            CutOff(node, Value.Unreadable, "unreadable");
            return;
        }
        if (original == null && (contents.Mark != null || outside != null))
            AddMark(node, value, contents.Mark, contents.Order);
        if (contents.Size == 0)
        {
            Set(node, value.Shape, contents.IsList ? Leaf.EmptyList : Leaf.EmptyMap);
            return;
        }
        if (mayWait && (!node.IsInCollection || contents.Size > Few))
        {
            collections.Enqueue(Hold(node, value), (long)contents.Size << 32 | (uint)deferred++);
            return;
        }
        tree.Open(node, value.Shape, contents.IsList);
        var children = node.Children ??= new(Math.Min(contents.Count, Few));
        Dictionary<string, Node>? displaced = null;
        int index = 0;
        // The roots have no key that a cut could name, so each is read or cut on its own.
        for (bool isTop = node.Key == ""; index < contents.Count && (isTop || !IsSpent); index++)
        {
            string? name = contents.NameAt(index);
            if (index == children.Count || children[index].Name != name)
                Place(node, index, name, ref displaced);
            Visit(children[index], contents[index]);
        }
        if (index < children.Count)
            tree.Trim(node, index);
        if (displaced != null)
            foreach (var child in displaced.Values)
                tree.Clear(child);
        if (index < contents.Size)
            AddCut(node, isLate ? "time" : limits.Reason, contents.IsList ? "list" : "map", contents.Size);
    }

    void AddMark(Node node, in Value value, string? kind, Order? order)
    {
        bool isInside = node.Parent?.IsElsewhere == true;
        string? same = !isInside && value.Identity is { } target ? outside?.HomeOf(target) : null;
        node.IsElsewhere = isInside || same != null;
        if (kind != null || same != null)
            tree.Marks[node.Key] = new Mark(kind, same, Lookups.Of(value), value.Shape.HasOwnMembers, order);
    }

    /// <summary>
    /// Puts the child of this name at `index`. Those that were there and after it wait in `displaced`.
    /// </summary>
    static void Place(Node parent, int index, string? name, ref Dictionary<string, Node>? displaced)
    {
        var children = parent.Children!;
        if (index < children.Count)
        {
            displaced = children.Skip(index).ToDictionary(child => child.Name!);
            children.RemoveRange(index, children.Count - index);
        }
        if (displaced == null || !displaced.Remove(name!, out var node))
            node = new Node(parent, name == null ? $"{parent.Key}[{index}]" : Keys.Child(parent.Key, name), name)
            {
                IsInCollection = parent.IsInCollection || parent.Shape.IsCollection,
            };
        children.Add(node);
    }

    [MethodImpl(Runtime.Hot)]
    void VisitText(Node node, in Value value)
    {
        if ((value.Owner as string ?? TextOf(value)) is not { } whole)
        {
            CutOff(node, Value.Unreadable, "unreadable");
            return;
        }
        int kept = (int)Math.Clamp(text, 0, Math.Min(whole.Length, limits.StringLength));
        text -= kept;
        if (kept == whole.Length)
        {
            Set(node, value.Shape, Leaf.Text, text: whole);
            node.Whole = null;
            return;
        }
        var start = whole.AsSpan(0, kept > 0 && char.IsHighSurrogate(whole[kept - 1]) ? kept - 1 : kept);
        Set(
            node, value.Shape, Leaf.Text, text: node.Text != null && start.SequenceEqual(node.Text)
                ? node.Text
                : start.ToString()
        );
        node.Whole = (whole, node.Whole is var (last, revision) ? revision + (last == whole ? 0 : 1) : 0);
        tree.Cuts.Add(new Cut(node, "string_length", "string", whole.Length, node.Whole.Value.Revision));
    }

    static string? TextOf(in Value value)
    {
        try
        {
            return value.Shape.Text!(value);
        }
        catch (Exception)
        {
            // Such as a StringBuilder that another thread is changing.
            return null;
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    void Set(Node node, Shape shape, Leaf leaf, UInt128 bits = default, string? text = null)
    {
        left--;
        tree.Set(node, shape, leaf, bits, text);
    }

    void CutOff(Node node, in Value value, string reason)
    {
        var contents = Contents.Of(value, 0);
        if (contents is { Size: 0, IsList: var isList })
        {
            Set(node, value.Shape, isList ? Leaf.EmptyList : Leaf.EmptyMap);
            return;
        }
        tree.Clear(node);
        AddCut(
            node, reason, contents == null ? "unknown" : contents.Value.IsList ? "list" : "map", contents?.Size ?? 0
        );
    }

    void AddCut(Node node, string reason, string kind, int size)
    {
        left--;
        tree.Cuts.Add(new Cut(node, reason, kind, size));
    }
}
