namespace Nsp;

/// <summary>
/// An overload with its arguments checked. They are built only at the call, since that may run the app's code.
/// </summary>
sealed record Bound(MethodInfo Method, Func<object?>[] Arguments, int Cost);

/// <summary>Chooses the overload that a request means.</summary>
static class Arguments
{
    public static IEnumerable<ParameterInfo> Asked(MethodInfo method) =>
        method.GetParameters().Where(parameter => parameter.ParameterType != typeof(CancellationToken));

    public static string NameOf(ParameterInfo parameter) =>
        parameter.Name is [_, ..] name ? name : $"arg{parameter.Position}";

    public static bool IsOptional(ParameterInfo parameter) =>
        parameter.HasDefaultValue || Nullable.GetUnderlyingType(parameter.ParameterType) != null
            || parameter.IsDefined(typeof(ParamArrayAttribute));

    public static bool CanCall(MethodInfo method, Assemblies assemblies) =>
        !method.ContainsGenericParameters && !method.ReturnType.IsByRefLike
        && Asked(method).All(
            parameter => parameter.HasDefaultValue || Conversion.CanMake(parameter.ParameterType, assemblies)
        );

    public static string Describe(MethodInfo method)
    {
        var asked = Asked(method).Select(parameter => $"{Conversion.Spell(parameter.ParameterType)} {parameter.Name}");
        string name = $"{method.DeclaringType?.Name}.{method.Name}";
        return $"{Conversion.Spell(method.ReturnType)} {name}({string.Join(", ", asked)})";
    }

    public static Bound ByName(IEnumerable<MethodInfo> overloads, JsonElement given, Assemblies assemblies) =>
        Best(overloads, method =>
        {
            foreach (var argument in given.EnumerateObject())
                if (!Asked(method).Any(parameter => NameOf(parameter) == argument.Name))
                    throw new Refusal($"it has no parameter `{argument.Name}`");
            return Bind(
                method, (parameter, _) =>
                    given.TryGetProperty(NameOf(parameter), out var value) ? value : null, assemblies
            );
        });

    public static Bound ByPosition(
        IEnumerable<MethodInfo> overloads, List<JsonElement?> given, Assemblies assemblies
    ) =>
        Best(overloads, method => given.Count > Asked(method).Count()
            ? throw new Refusal($"it cannot take {given.Count} arguments")
            : Bind(method, (_, position) => position < given.Count ? given[position] : null, assemblies));

    static Bound Bind(MethodInfo method, Func<ParameterInfo, int, JsonElement?> find, Assemblies assemblies)
    {
        var conversion = new Conversion(assemblies);
        var arguments = new List<Func<object?>>();
        int position = 0, leftOut = 0;
        foreach (var parameter in method.GetParameters())
        {
            var type = parameter.ParameterType;
            if (type == typeof(CancellationToken))
                arguments.Add(() => CancellationToken.None);
            else if (find(parameter, position++) is { } value)
                arguments.Add(conversion.Plan(value, type, NameOf(parameter)));
            else if (IsOptional(parameter) && ++leftOut > 0)
                arguments.Add(
                    () =>
                        parameter.HasDefaultValue
                            ? Type.Missing
                            : type.IsArray ? Array.CreateInstance(type.GetElementType()!, 0) : null
                );
            else
                throw new Refusal($"`{NameOf(parameter)}` is missing");
        }
        return new Bound(method, [.. arguments], 100 * conversion.Cost + leftOut);
    }

    static Bound Best(IEnumerable<MethodInfo> overloads, Func<MethodInfo, Bound> bind)
    {
        List<Bound> fitting = [];
        List<string> faults = [];
        foreach (var method in overloads)
        {
            try
            {
                fitting.Add(bind(method));
            }
            catch (Refusal fault)
            {
                faults.Add($"{Describe(method)}: {fault.Message}");
            }
        }
        if (fitting.Count == 0)
            throw new Refusal($"The arguments do not fit. {string.Join(". ", faults.Take(10))}.");
        var best = fitting.FindAll(bound => bound.Cost == fitting.Min(other => other.Cost));
        // A method that hides its base class's namesake is the one that C# would call.
        best = best.FindAll(
            bound => !best.Exists(other => other.Method.DeclaringType!.IsSubclassOf(bound.Method.DeclaringType!))
        );
        return best is [var only]
            ? only
            : throw new Refusal(
                $"The arguments fit {string.Join(" and ", best.Select(bound => Describe(bound.Method)))} equally well. "
                    + "Give them more exactly."
            );
    }
}
