namespace Nsp;

/// <summary>
/// Where a value lies: at an offset inside an object. Reading memory in place boxes nothing, and unlike reflection it
/// never runs a static constructor.
/// </summary>
readonly struct Value(object? owner, nint offset, Shape shape)
{
    public static readonly Value Null = new(null, 0, Shape.Null), Unreadable = new(null, 0, Shape.Unreadable);

    public readonly object? Owner = owner;
    public readonly nint Offset = offset;
    public readonly Shape Shape = shape;

    public ref byte Data
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => ref Unsafe.AddByteOffset(ref Unsafe.As<StrongBox<byte>>(Owner)!.Value, Offset);
    }

    /// <summary>The object itself, unless this is a struct or one of the bridge's own views.</summary>
    public object? Identity => Shape.HasIdentity ? Owner : null;

    /// <summary>What a wrapper stands for.</summary>
    public Value Unwrapped()
    {
        var value = this;
        for (int hops = 0; value.Shape.Unwrap is { } unwrap; hops++)
            value = hops < 8 ? unwrap(value) : Unreadable;
        return value;
    }
}

/// <summary>A field, or the items of an array.</summary>
sealed class Member(string name, nint offset, Shape? inline, Shapes shapes, FieldInfo? field = null)
{
    Shape last = Shape.Null;

    public string Name => name;
    public FieldInfo? Field => field;

    public Member Renamed(string other) => new(other, offset, inline, shapes, field);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Value In(in Value parent, nint further = 0)
    {
        if (inline != null)
            return new(parent.Owner, parent.Offset + offset + further, inline);
        object? target = Unsafe.As<byte, object?>(ref Unsafe.AddByteOffset(ref parent.Data, offset + further));
        if (target == null)
            return Value.Null;
        var type = target.GetType();
        return new(target, 0, (object?)last.Type == type ? last : last = shapes.Of(type));
    }
}

/// <summary>
/// Named values that the bridge has put together: the roots, or a class's statics and its one instance.
/// </summary>
sealed class Group(Type? type = null)
{
    public readonly List<string> Names = [];
    public readonly List<Value> Values = [];

    public Type? Type => type;
    public Value Instance { get; set; } = Value.Null;

    /// <summary>Whether a signature has named the instance, whose home is then under that name.</summary>
    public bool IsBound { get; set; }
    public Value AsValue => new(this, 0, Shape.Group);

    public void Add(string name, Value value)
    {
        Names.Add(name);
        Values.Add(value);
    }
}

/// <summary>One row of an array that has several dimensions.</summary>
sealed record Row(Value Array, int Dimension, nint First);
