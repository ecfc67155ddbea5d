using System.Collections.Concurrent;
using System.Runtime.ExceptionServices;

namespace Nsp;

/// <summary>A toolkit's members by name. The bridge refers to no toolkit, so it loads none into an app.</summary>
static class Reflected
{
    const BindingFlags Any = Layout.Declared | BindingFlags.Instance | BindingFlags.Static;

    static readonly ConcurrentDictionary<(Type, string, int), MethodInfo[]> Methods = new();

    /// <summary>Whether it is of this class of a toolkit, or of a subclass.</summary>
    public static bool Is(this object? target, string name) =>
        target != null && Levels(target.GetType()).Any(level => level.Name == name);

    public static bool Has(this object target, string property) => Find(target, $"get_{property}", 0).Length > 0;

    public static object? Get(this object target, string property) => target.Do($"get_{property}");

    public static T Get<T>(this object target, string property) => (T)target.Get(property)!;

    public static bool Flag(this object target, string property) => target.Get(property) is true;

    public static string Words(this object target, string property) => target.Get(property)?.ToString() ?? "";

    public static List<object> Items(this object target, string property) =>
        [.. target.Get<IEnumerable?>(property)?.OfType<object>() ?? []];

    public static void Set(this object target, string property, object? value) => target.Do($"set_{property}", value);

    /// <summary>Calls a method, or a static one if `target` is a class. What it throws is thrown as it is.</summary>
    public static object? Do(this object target, string name, params object?[] arguments)
    {
        var method = Array.Find(Find(target, name, arguments.Length), each => Fits(each, arguments))
            ?? throw new MissingMethodException(target.GetType().Name, name);
        try
        {
            return method.Invoke(target, arguments);
        }
        catch (TargetInvocationException wrapper) when (wrapper.InnerException is { } error)
        {
            ExceptionDispatchInfo.Throw(error);
            throw;
        }
    }

    static bool Fits(MethodInfo method, object?[] arguments) =>
        method.GetParameters().All(parameter => arguments[parameter.Position] is not { } given
            || parameter.ParameterType.IsByRef || parameter.ParameterType.IsInstanceOfType(given));

    static MethodInfo[] Find(object target, string name, int count) =>
        Methods.GetOrAdd((target as Type ?? target.GetType(), name, count), key =>
        [
            .. Levels(key.Item1).SelectMany(level => level.GetMethods(Any)).Where(
                method => method.Name == name && !method.IsGenericMethod && method.GetParameters().Length == count
            )
        ]);

    /// <summary>The app's own classes are passed over, as they may give a name another meaning.</summary>
    static IEnumerable<Type> Levels(Type type)
    {
        for (var level = type; level != null; level = level.BaseType)
            if (level.Namespace?.StartsWith("System", StringComparison.Ordinal) == true)
                yield return level;
    }
}
