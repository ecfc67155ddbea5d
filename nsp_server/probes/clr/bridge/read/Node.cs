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

    /// <summary>Of a string that was cut: all of it, and how often that has changed.</summary>
    public (string Text, int Revision)? Whole;

    /// <summary>The identity hash of the object that was here.</summary>
    public int Hash;
    public bool IsHome, IsList, IsInCollection, IsChanged, IsSent;

    /// <summary>Set at a service's root, and at and under an object whose home lies outside the walk.</summary>
    public bool IsService, IsElsewhere;

    public bool IsHomeOf(object target) => IsHome && Hash == RuntimeHelpers.GetHashCode(target);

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

sealed record Cut(Node Node, string Reason, string Kind, int Size, int Revision = 0)
{
    public static void Write(Utf8JsonWriter json, List<Cut> cuts) =>
        json.WriteObjects("cuts", cuts, cut =>
        {
            json.WriteString("path", cut.Node.Key);
            json.WriteString("reason", cut.Reason);
            json.WriteString("kind", cut.Kind);
            json.WriteNumber("size", cut.Size);
            json.WriteNumber("revision", cut.Revision);
        });
}

/// <summary>What a condition must know about a value that its keys do not show.</summary>
record struct Mark(string? Kind, string? Same, string? Lookup = null, bool HasMembers = false, Order? Order = null);

/// <summary>The names of a map, in the app's order.</summary>
sealed record Order(List<string> Names)
{
    public bool Equals(Order? other) => other != null && Names.SequenceEqual(other.Names);

    public override int GetHashCode() => Names.Aggregate(0, (hash, name) => hash * 31 + name.GetHashCode());
}
