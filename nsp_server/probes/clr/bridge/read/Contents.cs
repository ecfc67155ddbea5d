namespace Nsp;

/// <summary>The children of a record, group or collection, by position.</summary>
readonly struct Contents
{
    const int Attempts = 5, LongestName = 1024;

    readonly Value parent;
    readonly Member[]? members;
    readonly List<Value>? values;
    readonly List<string>? names;

    /// <summary>How many can be read. A collection that has to be copied may hold more.</summary>
    public int Count { get; }
    public int Size { get; private init; }
    public bool IsList => members == null && names == null;

    Contents(in Value record, Member[] shown) =>
        (parent, members, Count, Size) = (record, shown, shown.Length, shown.Length);

    Contents(List<string>? named, List<Value> copied) =>
        (names, values, Count, Size) = (named, copied, copied.Count, copied.Count);

    Contents(in Value array, nint first, int count)
    {
        nint start = Unsafe.ByteOffset(ref array.Data, ref MemoryMarshal.GetArrayDataReference((Array)array.Owner!));
        (parent, Count, Size) = (new Value(array.Owner, start + first * array.Shape.Size, array.Shape), count, count);
    }

    public Value this[int index]
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => members != null ? members[index].In(parent)
            : values != null ? values[index]
            : parent.Shape.Items!.In(parent, (nint)index * parent.Shape.Size);
    }

    public string? NameAt(int index) => members != null ? members[index].Name : names?[index];

    /// <summary>Null for what has no children, or changed under every attempt to copy it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static Contents? Of(in Value value, int most)
    {
        switch (value.Shape.Kind)
        {
            case Kind.Record:
                return new Contents(value, value.Shape.Members);
            case Kind.Group:
                return new Contents(((Group)value.Owner!).Names, ((Group)value.Owner!).Values);
            case Kind.Array:
                return OfRow(value, 0, 0, most);
            case Kind.Row:
                var row = (Row)value.Owner!;
                return OfRow(row.Array, row.Dimension, row.First, most);
            case Kind.List:
                int length = Unsafe.As<byte, int>(ref value.Shape.Length!.In(value).Data);
                var items = value.Shape.Items!.In(value);
                // Another thread may be between setting the two.
                return items.Shape.Kind == Kind.Array
                    ? new Contents(items, 0, Math.Clamp(length, 0, ((Array)items.Owner!).Length))
                    : null;
            case Kind.Sequence or Kind.Map:
                return Copy(value, most);
            default:
                return null;
        }
    }

    static Contents OfRow(in Value array, int dimension, nint first, int most)
    {
        var whole = (Array)array.Owner!;
        int length = whole.GetLength(dimension);
        if (dimension == whole.Rank - 1)
            return new Contents(array, first * length, length);
        var rows = new List<Value>();
        for (int index = 0; index < Math.Min(length, most); index++)
            rows.Add(new Value(new Row(array, dimension + 1, first * length + index), 0, Shape.Row));
        return new Contents(null, rows) { Size = length };
    }

    static Contents? Copy(in Value collection, int most)
    {
        for (int attempt = 0; attempt < Attempts; attempt++)
        {
            try
            {
                return CopyOnce(collection, most);
            }
            catch (Exception)
            {
                // The app changed it meanwhile. Its locks are not ours to take.
                Thread.Yield();
            }
        }
        return null;
    }

    static Contents CopyOnce(in Value collection, int most)
    {
        var shape = collection.Shape;
        var cursor = (IEnumerator)shape.GetEnumerator!.Invoke(collection.Owner, null)!;
        List<Value> keys = [], items = [];
        int size = 0;
        for (; size < most && cursor.MoveNext(); size++)
        {
            if (shape.Kind == Kind.Sequence)
            {
                items.Add(shape.Shapes.ValueOf(cursor.Current));
                continue;
            }
            var entry = cursor is IDictionaryEnumerator map ? map.Entry
                : cursor.Current is KeyValuePair<string, object?> pair ? new DictionaryEntry(pair.Key, pair.Value)
                : throw new InvalidCastException();
            keys.Add(shape.Shapes.ValueOf(entry.Key));
            items.Add(shape.Shapes.ValueOf(entry.Value));
        }
        if (size == most && cursor.MoveNext())
            size = Math.Max(most + 1, (int?)shape.GetCount?.Invoke(collection.Owner, null) ?? most + 1 + Rest(cursor));
        return (shape.Kind == Kind.Sequence ? new Contents(null, items) : OfEntries(keys, items)) with { Size = size };
    }

    static int Rest(IEnumerator cursor)
    {
        int count = 0;
        while (cursor.MoveNext())
            count++;
        return count;
    }

    /// <summary>A map if each key has a text of its own, and else a list of pairs.</summary>
    static Contents OfEntries(List<Value> keys, List<Value> items)
    {
        var names = new List<string>(keys.Count);
        var taken = new HashSet<string>(keys.Count);
        foreach (var key in keys)
        {
            if (Scalars.NameOf(key.Unwrapped()) is not { Length: <= LongestName } name || !taken.Add(name))
                break;
            names.Add(name);
        }
        if (names.Count == keys.Count)
            return new Contents(names, items);
        for (int index = 0; index < items.Count; index++)
        {
            var pair = new Group();
            pair.Add("key", keys[index]);
            pair.Add("value", items[index]);
            items[index] = pair.AsValue;
        }
        return new Contents(null, items);
    }
}
