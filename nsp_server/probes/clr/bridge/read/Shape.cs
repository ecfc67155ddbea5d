namespace Nsp;

enum Kind
{
    Null,
    // At most 16 bytes with no references, compared as they are and formatted only when they change.
    Bits,
    Text,
    // Not the app's data, such as a thread or a socket.
    Machinery,
    // Data that cannot be read without running code.
    Unreadable,
    Wrapper,
    Record,
    Group,
    Array,
    Row,
    List,
    Sequence,
    Map,
}

/// <summary>How the values of one type are read.</summary>
sealed class Shape(Kind kind, Type? type = null, Shapes? shapes = null)
{
    public static readonly Shape Null = new(Kind.Null), Unreadable = new(Kind.Unreadable), Group = new(Kind.Group),
        Row = new(Kind.Row);

    public readonly Kind Kind = kind;
    public readonly Type? Type = type;
    public readonly bool HasIdentity = kind >= Kind.Record && type is { IsValueType: false };

    Member[]? fields, members;

    public Shapes Shapes => shapes!;

    /// <summary>In bytes: of the value for Bits, of an item for an Array.</summary>
    public int Size { get; init; }
    public Func<Value, string>? Text { get; init; }
    public Func<Value, Value>? Unwrap { get; init; }

    /// <summary>An Array's items, or the array behind a List.</summary>
    public Member? Items { get; init; }
    public Member? Length { get; init; }

    /// <summary>The framework's own methods for a Sequence or a Map, whatever a subclass puts in their place.</summary>
    public MethodInfo? GetEnumerator { get; init; }
    public MethodInfo? GetCount { get; init; }

    public bool IsSet { get; init; }

    /// <summary>Gives the comparer of a set or a map.</summary>
    public Func<object, object?>? Comparer { get; init; }

    /// <summary>Whether it is the app's or a package's subclass of a collection, whose members are not read.</summary>
    public bool HasOwnMembers { get; init; }

    public Member[] Fields => fields ??= Type == null ? [] : Layout.Fields(Type, Shapes);

    /// <summary>The fields that a Record shows, and Machinery when it is asked for.</summary>
    public Member[] Members => members ??= Layout.Visible(Type, Fields, Shapes, Kind == Kind.Machinery);

    public bool IsCollection => Kind >= Kind.Array;

    /// <summary>A field of any visibility, by its own name or that of a property which only returns it.</summary>
    public Member? Find(string name, StringComparison comparison = StringComparison.Ordinal)
    {
        var found = Array.FindLast(Fields, member => member.Name.Equals(name, comparison));
        for (var level = Type; found == null && level != null; level = level.BaseType)
            foreach (var property in level.GetProperties(Layout.Declared | BindingFlags.Instance))
                if (property.Name.Equals(name, comparison) && Il.FieldReturnedBy(property.GetMethod) is { } field)
                    found = Array.Find(Fields, member => member.Field!.HasSameMetadataDefinitionAs(field));
        return found;
    }
}
