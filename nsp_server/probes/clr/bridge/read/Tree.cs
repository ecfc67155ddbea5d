namespace Nsp;

enum Leaf : byte
{
    None,
    Null,
    Bits,
    Text,
    EmptyList,
    EmptyMap,
}

/// <summary>
/// What the last walk saw under one key. It holds no object of the app's but strings, so none is kept alive.
/// </summary>
sealed class Node(Node? parent, string key, string? name)
{
    public readonly Node? Parent = parent;
    public readonly string Key = key;
    public readonly string? Name = name;
    public readonly int Depth = parent == null ? 0 : parent.Depth + 1;

    public Shape Shape = Shape.Null;
    public Leaf Leaf;
    public UInt128 Bits;
    public string? Text;
    public List<Node>? Children;

    /// <summary>The identity hash of the object whose home this is, or 0.</summary>
    public int HomeOf;
    public bool IsList, IsInCollection, IsChanged, IsSent;

    public bool IsUnder(Node other)
    {
        var node = this;
        while (node.Depth > other.Depth)
            node = node.Parent!;
        return node == other;
    }

    /// <summary>How many values lie here, counted no further than `most`.</summary>
    public int CountUpTo(int most)
    {
        if (Children is not [_, ..])
            return 1;
        int count = 0;
        for (int index = 0; index < Children.Count && count < most; index++)
            count += Children[index].CountUpTo(most - count);
        return count;
    }
}

sealed record Cut(Node Node, string Reason, string Kind, int Size);

/// <summary>The last walk, and how it differs from what the daemon has been sent.</summary>
sealed class Tree(string rootKey)
{
    readonly List<Node> changed = [];
    readonly List<string> removed = [];
    List<Cut>? sentCuts;

    public Node Root { get; } = new(null, rootKey, null);
    public List<Cut> Cuts { get; set; } = [];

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
            node.HomeOf = 0;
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
        node.HomeOf = 0;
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
        (node.Leaf, node.Text, node.IsSent) = (Leaf.None, null, false);
    }

    void Reshape(Node node, Shape shape)
    {
        IsReshaped |= !node.IsInCollection && node.Shape != shape
            && (node.Shape.Kind >= Kind.Record || shape.Kind >= Kind.Record);
        node.Shape = shape;
    }

    /// <summary>Writes a capture's `values`, `removed` and `cuts`.</summary>
    public void WriteChanges(Utf8JsonWriter json)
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
            json.WritePropertyName(node.Key);
            WriteLeaf(json, node);
        }
        json.WriteEndObject();
        json.WriteStrings("removed", gone);
        changed.Clear();
        removed.Clear();
        if (sentCuts == null || !Cuts.SequenceEqual(sentCuts))
            WriteCuts(json);
    }

    void WriteCuts(Utf8JsonWriter json)
    {
        json.WriteStartArray("cuts");
        foreach (var cut in sentCuts = Cuts)
        {
            json.WriteStartObject();
            json.WriteString("path", cut.Node.Key);
            json.WriteString("reason", cut.Reason);
            json.WriteString("kind", cut.Kind);
            json.WriteNumber("size", cut.Size);
            json.WriteEndObject();
        }
        json.WriteEndArray();
    }

    /// <summary>Writes the tree as one value. A result has no list of cuts, so each is marked where it is.</summary>
    public void WriteNested(Utf8JsonWriter json)
    {
        var marks = Cuts.ToDictionary(
            cut =>
                cut.Node, cut => cut.Reason == "unreadable" ? "[unreadable]" : $"[cut: {cut.Reason}, size {cut.Size}]"
        );
        Write(Root);

        void Write(Node node)
        {
            string? mark = marks.GetValueOrDefault(node);
            if (node.Children is not [_, ..])
            {
                if (mark == null)
                    WriteLeaf(json, node);
                else
                    Scalars.Write(json, null, node.Text + mark);
                return;
            }
            if (node.IsList)
                json.WriteStartArray();
            else
                json.WriteStartObject();
            foreach (var child in node.Children)
            {
                if (!node.IsList)
                    json.WritePropertyName(child.Name!);
                Write(child);
            }
            if (mark != null && !node.IsList)
                json.WritePropertyName("…");
            if (mark != null)
                json.WriteStringValue(mark);
            if (node.IsList)
                json.WriteEndArray();
            else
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
