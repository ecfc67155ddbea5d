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

    /// <summary>What machinery shows when its own key is asked for: its public fields and plain properties.</summary>
    public Value Opened()
    {
        var value = Unwrapped();
        if (value.Owner is Group { IsMachinery: true } group)
            group.IsMachinery = false;
        if (value.Shape is not { Kind: Kind.Machinery, Members: [_, ..] members })
            return value;
        var shown = new Group();
        foreach (var member in members)
            shown.Add(member.Name, member.In(value));
        return shown.AsValue;
    }

    /// <summary>
    /// The objects that a call may run on or be given: this one, and what it stands for. A string's own methods would
    /// give a redacted value away piece by piece, and a collection's inner list would bypass its events.
    /// </summary>
    public IEnumerable<object> Objects()
    {
        var outer = Owner is Group group ? group.Instance : this;
        bool mayUnwrap = outer.Shape.Kind == Kind.Wrapper && !outer.Shape.Type!.IsAssignableTo(typeof(IEnumerable));
        return (mayUnwrap ? new[] { outer, outer.Unwrapped() } : [outer])
            .Where(each => each.Owner != null && each.Shape is { Kind: not Kind.Text, Type: { IsClass: true } type }
                && !Layout.IsPointer(type))
            .Select(each => each.Owner!);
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
    public bool IsService { get; set; }
    public bool IsMachinery { get; set; }
    public Value AsValue => new(this, 0, Shape.Group);

    public void Add(string name, Value value)
    {
        Names.Add(name);
        Values.Add(value);
    }
}

/// <summary>One row of an array that has several dimensions.</summary>
sealed record Row(Value Array, int Dimension, nint First);
