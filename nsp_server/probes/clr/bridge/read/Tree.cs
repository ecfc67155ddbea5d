namespace Nsp;

/// <summary>The last walk, and how it differs from what the daemon has been sent.</summary>
sealed class Tree(string rootKey)
{
    readonly List<Node> changed = [];
    readonly List<string> removed = [];
    List<Cut>? sentCuts;
    Dictionary<string, Mark> sentMarks = [];

    public Node Root { get; } = new(null, rootKey, null);
    public List<Cut> Cuts { get; set; } = [];
    public Dictionary<string, Mark> Marks { get; set; } = [];

    /// <summary>Set when an object that may offer actions has come or gone.</summary>
    public bool IsReshaped { get; set; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Set(Node node, Shape shape, Leaf leaf, UInt128 bits = default, string? text = null)
    {
        if (node.Leaf != leaf || node.Bits != bits || node.Shape != shape || node.Text != text)
            Change(node, shape, leaf, bits, text);
    }

    void Change(Node node, Shape shape, Leaf leaf, UInt128 bits, string? text)
    {
        Trim(node, 0);
        Reshape(node, shape);
        (node.Leaf, node.Bits, node.Text) = (leaf, bits, text);
        if (leaf < Leaf.EmptyList)
            node.IsHome = false;
        if (!node.IsChanged)
            changed.Add(node);
        node.IsChanged = true;
    }

    /// <summary>Makes the node one that has children in place of a value.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Open(Node node, Shape shape, bool isList)
    {
        if (node.Leaf == Leaf.None && node.Shape == shape && node.IsList == isList)
            return;
        Unset(node);
        Reshape(node, shape);
        if (node.IsList != isList)
            Trim(node, 0);
        node.IsList = isList;
    }

    public void Clear(Node node)
    {
        Unset(node);
        Trim(node, 0);
        Reshape(node, Shape.Null);
        node.IsHome = false;
    }

    /// <summary>Drops the children from `count` on.</summary>
    public void Trim(Node node, int count)
    {
        if (node.Children is not { } children || children.Count <= count)
            return;
        for (int index = count; index < children.Count; index++)
            Clear(children[index]);
        children.RemoveRange(count, children.Count - count);
    }

    void Unset(Node node)
    {
        if (node.IsSent)
            removed.Add(node.Key);
        (node.Leaf, node.Text, node.Whole, node.IsSent) = (Leaf.None, null, null, false);
    }

    void Reshape(Node node, Shape shape)
    {
        IsReshaped |= !node.IsInCollection && node.Shape != shape
            && (node.Shape.Kind >= Kind.Record || shape.Kind >= Kind.Record);
        node.Shape = shape;
    }

    /// <summary>Writes a capture's `values`, `removed`, `cuts` and `marks`, and tells `guard` of each.</summary>
    public void WriteChanges(Utf8JsonWriter json, Guard? guard = null)
    {
        var gone = new HashSet<string>(removed);
        json.WriteStartObject("values");
        foreach (var node in changed)
        {
            node.IsChanged = false;
            if (node.Leaf == Leaf.None || node.Key == "")
                continue;
            node.IsSent = true;
            gone.Remove(node.Key);
            guard?.Notice(node.Key);
            json.WritePropertyName(node.Key);
            WriteLeaf(json, node);
        }
        json.WriteEndObject();
        json.WriteStrings("removed", gone);
        foreach (string key in gone)
            guard?.Notice(key);
        changed.Clear();
        removed.Clear();
        WriteCutsAndMarks(json, guard);
    }

    public void WriteCutsAndMarks(Utf8JsonWriter json, Guard? guard = null)
    {
        if (sentCuts == null || !Cuts.SequenceEqual(sentCuts))
        {
            foreach (var cut in Cuts.Except(sentCuts ?? []).Concat((sentCuts ?? []).Except(Cuts)))
                guard?.Notice(cut.Node.Key);
            Cut.Write(json, sentCuts = Cuts);
        }
        var unmarked = sentMarks.Keys.Where(key => !Marks.ContainsKey(key));
        var differing = Marks.Where(pair => sentMarks.GetValueOrDefault(pair.Key) != pair.Value)
            .Concat(unmarked.Select(key => KeyValuePair.Create(key, new Mark())));
        json.WriteObjects("marks", differing.GroupBy(pair => pair.Value, pair => pair.Key), keys =>
        {
            json.WriteStrings("keys", keys);
            json.WriteStartObject("mark");
            json.WriteString("kind", keys.Key.Kind);
            json.WriteString("same", keys.Key.Same);
            json.WriteString("lookup", keys.Key.Lookup);
            if (keys.Key.Order is { } order)
                json.WriteStrings("names", order.Names);
            json.WriteStrings("unread", keys.Key.HasMembers ? ["*"] : Array.Empty<string>());
            json.WriteEndObject();
            foreach (string key in keys)
                guard?.Notice(key);
        });
        sentMarks = Marks;
    }

    /// <summary>Writes the tree as one value. What was cut off whole is null, as `Cuts` explains.</summary>
    public void WriteNested(Utf8JsonWriter json) => WriteNested(json, Root);

    static void WriteNested(Utf8JsonWriter json, Node node)
    {
        if (node.Children is not [_, ..])
        {
            WriteLeaf(json, node);
        }
        else if (node.IsList)
        {
            json.WriteStartArray();
            node.Children.ForEach(child => WriteNested(json, child));
            json.WriteEndArray();
        }
        else
        {
            json.WriteStartObject();
            foreach (var child in node.Children)
            {
                json.WritePropertyName(child.Name!);
                WriteNested(json, child);
            }
            json.WriteEndObject();
        }
    }

    static void WriteLeaf(Utf8JsonWriter json, Node node)
    {
        if (node.Leaf == Leaf.Bits)
            Scalars.Write(json, node.Shape.Type!, node.Bits);
        else if (node.Leaf == Leaf.Text)
            Scalars.Write(json, node.Shape.Type, node.Text!);
        else
            json.WriteRawValue(
                node.Leaf == Leaf.EmptyList
                    ? "[]"
                    : node.Leaf == Leaf.EmptyMap ? "{}" : "null", skipInputValidation: true
            );
    }
}
