namespace Nsp;

/// <summary>
/// Decides how each type is read. `readAs` is a signature's: for a type, the paths that stand for it.
/// </summary>
sealed class Shapes(Assemblies assemblies, Dictionary<string, List<Step>[]> readAs)
{
    // These hand every call to what they wrap, which may be the app's code, so the wrapped field is read instead.
    static readonly Dictionary<string, string> Wrappers = new()
    {
        ["Collection`1"] = "items",
        ["ReadOnlyCollection`1"] = "list",
        ["ReadOnlyDictionary`2"] = "m_dictionary",
        ["ReadOnlySet`1"] = "_set",
        ["ImmutableArray`1"] = "array",
        ["BlockingCollection`1"] = "_collection",
        ["CollectionBase"] = "_list",
        ["SyncHashtable"] = "_table",
        ["SyncArrayList"] = "_list",
        ["ReadOnlyArrayList"] = "_list",
        ["FixedSizeArrayList"] = "_list",
        ["IListWrapper"] = "_list",
        ["SynchronizedQueue"] = "_q",
        ["SyncStack"] = "_s",
        ["SyncSortedList"] = "_list",
        ["StrongBox`1"] = "Value",
    };

    // Enumerating these runs the framework's code alone: no comparer, and no factory.
    static readonly HashSet<string> Enumerable =
    [
        .. """
        Dictionary`2 SortedDictionary`2 SortedList`2 OrderedDictionary`2 ConcurrentDictionary`2 ImmutableDictionary`2
        ImmutableSortedDictionary`2 FrozenDictionary`2 Hashtable SortedList OrderedDictionary ListDictionary
        HybridDictionary HashSet`1 SortedSet`1 Queue`1 Stack`1 LinkedList`1 Queue Stack ConcurrentQueue`1
        ConcurrentStack`1 ConcurrentBag`1 ImmutableList`1 ImmutableHashSet`1 ImmutableSortedSet`1 ImmutableQueue`1
        ImmutableStack`1 FrozenSet`1 BitArray ExpandoObject
        """.Split([' ', '\n']),
    ];

    // These hold data, though they cannot be enumerated.
    static readonly string[] DataHolders =
    [
        "DataSet", "DataTable", "DataRow", "JsonDocument", "Memory`1", "ReadOnlyMemory`1", "MemoryCache",
        "MemoryStream", "PriorityQueue`2",
    ];

    readonly Dictionary<Type, Shape> known = [];
    readonly HashSet<Type> beingMade = [];

    public Assemblies Assemblies => assemblies;

    public Value ValueOf(object? target) => target == null ? Value.Null : new(target, 0, Of(target.GetType()));

    public bool IsBeingMade(Type type) => beingMade.Contains(type) || beingMade.Count > 32;

    public Shape Of(Type type)
    {
        if (known.TryGetValue(type, out var shape))
            return shape;
        beingMade.Add(type);
        try
        {
            return known[type] = Make(type);
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return known[type] = Unreadable(type);
        }
        finally
        {
            beingMade.Remove(type);
        }
    }

    Shape Make(Type type)
    {
        if (Scalars.ShapeOf(type, this) is { } scalar)
            return scalar;
        if (Layout.IsPointer(type) || type.IsPrimitive || type.IsByRefLike || type.IsSubclassOf(typeof(Delegate)))
            return Machinery(type);
        if (type.IsArray)
            return ArrayOf(type);
        var record = new Shape(Kind.Record, type, this);
        for (var level = type; level != null; level = level.BaseType)
        {
            if (readAs.TryGetValue($"{level.Namespace}.{level.Name}", out var paths))
                return paths.Length == 0
                    ? Machinery(type)
                    : Wrapper(type, value => FirstReadable(new Value(value.Owner, value.Offset, record), paths));
            if (IsSystem(level) && assemblies.OriginOf(level) == Origin.Framework
                && Container(level, record) is { } container)
                return container;
        }
        // A fixed buffer or an inline array declares only the first of its items.
        if (type.IsValueType
            && (type.IsDefined(typeof(UnsafeValueTypeAttribute)) || type.IsDefined(typeof(InlineArrayAttribute))))
            return Unreadable(type);
        var origin = assemblies.OriginOf(type);
        if (HidesItems(type, origin, record))
            return Unreadable(type);
        return origin switch
        {
            Origin.App => record,
            Origin.Framework when !Layout.IsData(type) => Machinery(type),
            // What a package wants disposed of is a connection, a client or a logger.
            Origin.Library when type.IsAssignableTo(typeof(IDisposable)) => Machinery(type),
            _ => record.Members.Length > 0 ? record : Machinery(type),
        };
    }

    /// <summary>Whether somebody else's code keeps the app's data in it, where no field that is shown leads.</summary>
    bool HidesItems(Type type, Origin origin, Shape record)
    {
        var holder = type;
        while (assemblies.OriginOf(holder) == Origin.App)
            holder = holder.BaseType ?? typeof(object);
        if (holder.Namespace?.Split('.') is ["Microsoft", "AspNetCore" or "EntityFrameworkCore", ..]
            or ["Microsoft", "Extensions", not "Caching", ..] or ["System", "Net" or "Diagnostics" or "Security", ..])
            return false;
        bool isHolder = holder.IsAssignableTo(typeof(IEnumerable)) || DataHolders.Contains(holder.Name)
            || holder.Namespace is "System.Xml.Linq" or "System.Text.Json.Nodes" or "System.Threading.Channels";
        return isHolder && !(origin != Origin.Framework && Array.Exists(
            record.Members, member => member.Field!.FieldType != typeof(string)
                && member.Field.FieldType.IsAssignableTo(typeof(IEnumerable))
        ));
    }

    /// <summary>
    /// The shape of `record`'s type, if `level`, which is that type or a base of it, is a known container.
    /// </summary>
    Shape? Container(Type level, Shape record)
    {
        var type = record.Type!;
        Member? Field(string name) =>
            Array.Find(record.Fields, member => member.Field!.DeclaringType == level && member.Name == name);

        if (Wrappers.TryGetValue(level.Name, out string? wrapped))
            return Field(wrapped) is { } inner ? Wrapper(type, value => inner.In(value)) : Unreadable(type);
        if (level.Name == "Nullable`1" && Field("hasValue") is { } has && Field("value") is { } held)
            return Wrapper(type, value => has.In(value).Data == 0 ? Value.Null : held.In(value));
        if (level.Name == "Lazy`1" && Field("_state") is { } pending && Field("_value") is { } made)
            return Wrapper(type, value => pending.In(value).Owner == null ? made.In(value) : Value.Null);
        if (level.Name is "List`1" or "ArrayList" && Field("_items") is { } items && Field("_size") is { } length)
            return new Shape(Kind.List, type, this) { Items = items, Length = length };
        if (!Enumerable.Contains(level.Name))
            return null;
        bool isMap = typeof(IDictionary).IsAssignableFrom(level);
        var methods = level.GetInterfaceMap(isMap ? typeof(IDictionary) : typeof(IEnumerable));
        var enumerate =
            methods.TargetMethods[Array.FindIndex(methods.InterfaceMethods, method => method.Name == "GetEnumerator")];
        // A view of a sorted set asks its comparer, and the collections that predate generics have virtual methods.
        if (type.Name == "TreeSubSet" || (!level.IsGenericType && Overrides(type, level)))
            return Unreadable(type);
        return new Shape(isMap || level.Name == "ExpandoObject" ? Kind.Map : Kind.Sequence, type, this)
        {
            GetEnumerator = enumerate,
            GetCount = level.GetProperty("Count")?.GetMethod,
            IsSet = level.Name.EndsWith("Set`1", StringComparison.Ordinal),
            Comparer = Lookups.ComparerOf(level, type),
            HasOwnMembers = assemblies.OriginOf(type) != Origin.Framework,
        };
    }

    static bool IsSystem(Type type) => type.Namespace?.StartsWith("System", StringComparison.Ordinal) == true;

    static bool Overrides(Type type, Type level) =>
        Array.Exists(
            type.GetMethods(), method =>
                method.Name is "GetEnumerator" or "get_Count" && method.DeclaringType!.IsSubclassOf(level)
        );

    Shape ArrayOf(Type type)
    {
        var item = type.GetElementType()!;
        if (Layout.IsPointer(item))
            return Machinery(type);
        return new Shape(Kind.Array, type, this)
        {
            Size = Runtime.ItemSize(type),
            Items = new Member("", 0, item.IsValueType ? Of(item) : null, this),
        };
    }

    Shape Wrapper(Type type, Func<Value, Value> unwrap) => new(Kind.Wrapper, type, this) { Unwrap = unwrap };

    Shape Machinery(Type type) => new(Kind.Machinery, type, this);

    Shape Unreadable(Type type) => new(Kind.Unreadable, type, this);

    static Value FirstReadable(Value start, List<Step>[] paths)
    {
        // A path may lead round to its own start, and a stack overflow would end the app.
        if (!RuntimeHelpers.TryEnsureSufficientExecutionStack())
            return Value.Unreadable;
        Value? first = null;
        foreach (var path in paths)
        {
            var found = Paths.Follow(start, path);
            if (found is { Shape.Kind: not (Kind.Machinery or Kind.Unreadable) })
                return found.Value;
            first ??= found;
        }
        return first ?? Value.Unreadable;
    }
}
