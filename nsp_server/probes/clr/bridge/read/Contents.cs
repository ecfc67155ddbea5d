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

    /// <summary>The kind of a set or a map, which its keys do not show.</summary>
    public string? Mark { get; private init; }
    public Order? Order => Mark != null && names?.Count == Size && Size > 1 ? new(names) : null;
    public bool IsList => members == null && names == null;

    Contents(in Value record, Member[] shown) =>
        (parent, members, Count, Size) = (record, shown, shown.Length, shown.Length);

    Contents(List<string>? named, List<Value> copied) =>
        (names, values, Count, Size) = (named, copied, copied.Count, copied.Count);

    Contents(in Value array, nint first, int count)
    {
        nint start = Runtime.FirstItem(array);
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
    [MethodImpl(Runtime.Hot)]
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

    /// <summary>One child. It costs no memory for those before it.</summary>
    public static Value? ChildOf(Value parent, Step step)
    {
        if (parent.Shape.Kind == Kind.Sequence)
            return step.Name == null ? First(Entries(parent).Skip(step.Index)) : null;
        if (parent.Shape.Kind == Kind.Map && step.Name != null)
            return First(Entries(parent).Where(entry => Scalars.NameOf(entry.Key.Unwrapped()) == step.Name));
        int most = step.Name == null && parent.Shape.Kind != Kind.Map ? step.Index + 1 : int.MaxValue;
        if (Of(parent, most) is not { } contents)
            return null;
        if (contents.IsList)
            return step.Name == null && step.Index < contents.Count ? contents[step.Index] : null;
        for (int index = 0; index < contents.Count; index++)
            if (contents.NameAt(index) == step.Name)
                return contents[index];
        return null;

        static Value? First(IEnumerable<(Value Key, Value Item)> entries) =>
            TryRepeatedly(() => entries.Select(entry => (Value?)entry.Item).FirstOrDefault(), out var found)
                ? found
                : Value.Unreadable;
    }

    static Contents? Copy(Value collection, int most) =>
        TryRepeatedly(() => CopyOnce(collection, most), out var copy) ? copy : null;

    static bool TryRepeatedly<T>(Func<T> read, out T? result)
    {
        for (int attempt = 0; attempt < Attempts; attempt++)
        {
            try
            {
                result = read();
                return true;
            }
            catch (Exception)
            {
                // The app changed the collection meanwhile. Its locks are not ours to take.
                Thread.Yield();
            }
        }
        result = default;
        return false;
    }

    static IEnumerable<(Value Key, Value Item)> Entries(Value collection)
    {
        var (shape, shapes) = (collection.Shape, collection.Shape.Shapes);
        var cursor = (IEnumerator)shape.GetEnumerator!.Invoke(collection.Owner, null)!;
        while (cursor.MoveNext())
        {
            var (key, item) = shape.Kind == Kind.Sequence ? (null, cursor.Current)
                : cursor is IDictionaryEnumerator map ? (map.Key, map.Value)
                : cursor.Current is KeyValuePair<string, object?> pair ? ((object?)pair.Key, pair.Value)
                : throw new InvalidCastException();
            yield return (shapes.ValueOf(key), shapes.ValueOf(item));
        }
    }

    static Contents CopyOnce(Value collection, int most)
    {
        var shape = collection.Shape;
        List<Value> keys = [], items = [];
        int size = 0;
        foreach (var (key, item) in Entries(collection))
        {
            if (size++ < most)
            {
                if (shape.Kind == Kind.Map)
                    keys.Add(key);
                items.Add(item);
            }
            else if (shape.GetCount != null)
            {
                size = Math.Max(size, (int)shape.GetCount.Invoke(collection.Owner, null)!);
                break;
            }
        }
        if (shape.Kind == Kind.Sequence)
            return new Contents(null, items) { Size = size, Mark = shape.IsSet ? "set" : null };
        var entries = OfEntries(keys, items);
        int numbers = entries.IsList ? 0 : keys.Count(key => Scalars.IsNumber(key.Unwrapped()));
        string mark = numbers == 0 ? "map" : numbers == keys.Count ? "number_map" : "mixed_map";
        return entries with { Size = size, Mark = mark };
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
