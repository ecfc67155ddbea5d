namespace Nsp;

/// <summary>How a set or a map may find a key that is not there as it was written.</summary>
static class Lookups
{
    const BindingFlags Instance = Layout.Declared | BindingFlags.Instance;

    static readonly string[] Properties = ["Comparer", "KeyComparer", "EqualityComparer"];
    static readonly string[] Fields = ["_comparer", "comparer", "_keyComparer"];
    static readonly string[] Finders = ["get_Item", "TryGetValue", "ContainsKey", "Contains"];

    /// <summary>`level` is the framework's class. A subclass that finds keys itself is its own comparer.</summary>
    public static Func<object, object?>? ComparerOf(Type level, Type type)
    {
        bool IsOwn(MethodInfo method) => Finders.Contains(method.Name) && method.DeclaringType!.IsSubclassOf(level)
            && method.DeclaringType.Assembly != level.Assembly;
        if (type != level && Array.Exists(type.GetMethods(), IsOwn))
            return collection => collection;
        foreach (string name in Properties)
            if (level.GetProperty(name, Instance) is { } property)
                return property.GetValue;
        foreach (string name in Fields)
            if (level.GetField(name, Instance) is { } field)
                return field.GetValue;
        return null;
    }

    /// <summary>"caseless", "own", or null for no way.</summary>
    public static string? Of(in Value collection)
    {
        if (collection.Shape.Comparer?.Invoke(collection.Owner!) is not { } comparer
            || comparer == StringComparer.Ordinal)
            return null;
        if (comparer == StringComparer.OrdinalIgnoreCase)
            return "caseless";
        var type = comparer.GetType();
        bool isDefault = type.Assembly == typeof(int).Assembly
            && comparer is not (StringComparer or CaseInsensitiveComparer)
            && !type.Name.StartsWith("Comparison", StringComparison.Ordinal)
            && !type.Name.StartsWith("Delegate", StringComparison.Ordinal);
        return isDefault ? null : "own";
    }
}
