namespace Nsp;

/// <summary>Where a type's fields lie, what they are called, and which of them are state.</summary>
static class Layout
{
    public const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>Every instance field, the base class's first.</summary>
    public static Member[] Fields(Type type, Shapes shapes)
    {
        var members = new List<Member>();
        if (type.BaseType is { } parent)
            members.AddRange(Fields(parent, shapes));
        var fields = type.GetFields(Declared | BindingFlags.Instance);
        if (fields.Length == 0)
            return [.. members];
        var offsets = Runtime.Offsets(type, fields);
        Array.Sort(fields, (a, b) => a.MetadataToken - b.MetadataToken);
        foreach (var field in fields)
        {
            // A field that hot reload has added lies outside the object.
            var inline = offsets.TryGetValue(field.MetadataToken, out int offset)
                ? InlineShape(field, shapes)
                : Shape.Unreadable;
            members.Add(new Member(NameOf(field), offset, inline, shapes, field));
        }
        return [.. members];
    }

    /// <summary>All of the app's own fields; of a library's, those that its public surface gives away.</summary>
    public static Member[] Visible(Type? type, Member[] fields, Shapes shapes, bool showsFramework)
    {
        var visible = new List<Member>();
        var taken = new HashSet<string>();
        foreach (var member in Enumerable.Reverse(fields))
        {
            var field = member.Field!;
            var origin = shapes.Assemblies.OriginOf(field.DeclaringType!);
            string? name = origin == Origin.App
                ? member.Name
                : origin == Origin.Library || showsFramework || IsData(field.DeclaringType!) ? PublicName(field) : null;
            if (name is null or "" || IsMachinery(field, shapes))
                continue;
            // A base class's field may share its name with another, or with a property that overrides it.
            if ((!IsReplaced(name, field, type) && taken.Add(name))
                || taken.Add(name = $"{field.DeclaringType!.Name}_{name}"))
                visible.Add(member.Renamed(name));
        }
        visible.Reverse();
        return [.. visible];
    }

    /// <summary>A proxy that was made at run time overrides every property, and hands each on.</summary>
    static bool IsReplaced(string name, FieldInfo field, Type? type)
    {
        for (var level = type; level != null && level != field.DeclaringType; level = level.BaseType)
            if (!level.Assembly.IsDynamic && Array.Exists(
                level.GetProperties(Declared | BindingFlags.Instance), property => property.Name == name
                    && Il.FieldReturnedBy(property.GetMethod)?.HasSameMetadataDefinitionAs(field) != true
            ))
                return true;
        return false;
    }

    /// <summary>Whether a type of the framework is plain data, such as a vector or a tuple.</summary>
    public static bool IsData(Type type) =>
        type.IsValueType || (type.Namespace == "System" && type.Name.StartsWith("Tuple`", StringComparison.Ordinal));

    /// <summary>
    /// The name in the source: `&lt;Total&gt;k__BackingField` is `Total`. Empty for the compiler's own.
    /// </summary>
    public static string NameOf(FieldInfo field) =>
        field.Name switch
        {
            ['<', ..] name => name[1..Math.Max(1, name.IndexOf('>'))],
            ['C', 'S', '$', ..] => "",
            // F# adds `@` and a line number, and notes in `init@` that a file has run.
            var name => name.StartsWith("init@", StringComparison.Ordinal) ? "" : name.Split('@')[0],
        };

    public static bool IsMachinery(FieldInfo field, Shapes shapes)
    {
        if (TypeOf(field) is not { } type)
            return false;
        return type.IsSubclassOf(typeof(Delegate)) || IsInjected(type)
            || ((type.IsSealed || IsPointer(type)) && !shapes.IsBeingMade(type)
                && shapes.Of(type).Kind == Kind.Machinery);
    }

    /// <summary>What a host hands to every service: loggers, options, the container, a way to stop it.</summary>
    static bool IsInjected(Type type) =>
        type == typeof(IServiceProvider) || type == typeof(CancellationToken)
        || (type.IsInterface && type.Namespace?.StartsWith("Microsoft.Extensions.", StringComparison.Ordinal) == true);

    public static bool IsPointer(Type type) => type.IsPointer || Runtime.IsFunctionPointer(type) || type.IsByRef;

    static string? PublicName(FieldInfo field)
    {
        // KeyValuePair reads as the entries of a map with complex keys do.
        if (field.IsPublic || field.DeclaringType!.Name == "KeyValuePair`2")
            return field.Name;
        var properties =
            field.DeclaringType.GetProperties(BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Instance);
        return Array.Find(
            properties, property => Il.FieldReturnedBy(property.GetMethod)?.HasSameMetadataDefinitionAs(field) == true
        )?.Name;
    }

    static Shape? InlineShape(FieldInfo field, Shapes shapes) =>
        TypeOf(field) is not { } type ? Shape.Unreadable
        : type.IsValueType || IsPointer(type) ? shapes.Of(type)
        : null;

    /// <summary>Null when the type is in an assembly that cannot be loaded.</summary>
    static Type? TypeOf(FieldInfo field)
    {
        try
        {
            return field.FieldType;
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return null;
        }
    }
}
