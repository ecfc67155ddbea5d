namespace Nsp;

/// <summary>
/// An overload with its arguments checked. They are built only at the call, since that may run the app's code.
/// </summary>
sealed record Bound(MethodInfo Method, Func<IServiceProvider?, object?>[] Arguments, int Cost, bool NeedsScope);

/// <summary>Chooses the overload that a request means. `objectAt` gives the app's object for a `$key`.</summary>
sealed class Arguments(Model model, Func<string, Type, object>? objectAt = null)
{
    public IEnumerable<ParameterInfo> Asked(MethodInfo method) =>
        method.GetParameters().Where(each => each.ParameterType != typeof(CancellationToken) && !IsInjected(each));

    /// <summary>As the framework does for an endpoint's handler, or where an attribute asks for it.</summary>
    bool IsInjected(ParameterInfo parameter) =>
        model.Live.Container?.Provides(parameter.ParameterType) == true
        && (parameter.Member is MethodInfo { IsStatic: true }
            || parameter.CustomAttributes.Any(attribute => attribute.AttributeType.Name == "FromServicesAttribute"));

    public static string NameOf(ParameterInfo parameter) =>
        parameter.Name is [_, ..] name ? name : $"arg{parameter.Position}";

    public static bool IsOptional(ParameterInfo parameter) =>
        parameter.HasDefaultValue || parameter.IsDefined(typeof(ParamArrayAttribute))
        || Runtime.IsNullable(parameter);

    public bool CanCall(MethodInfo method) =>
        !method.ContainsGenericParameters && !method.ReturnType.IsByRefLike
        && Asked(method).All(
            each => each.HasDefaultValue || Conversion.CanMake(each.ParameterType, model.Shapes.Assemblies)
        );

    public string Describe(MethodInfo method)
    {
        var asked = Asked(method).Select(parameter => $"{Conversion.Spell(parameter.ParameterType)} {parameter.Name}");
        string name = $"{method.DeclaringType?.Name}.{method.Name}";
        return $"{Conversion.Spell(method.ReturnType)} {name}({string.Join(", ", asked)})";
    }

    public Bound ByName(IEnumerable<MethodInfo> overloads, JsonElement given) =>
        Best(overloads, method =>
        {
            foreach (var argument in given.EnumerateObject())
                if (!Asked(method).Any(parameter => NameOf(parameter) == argument.Name))
                    throw new Refusal($"it has no parameter `{argument.Name}`");
            return Bind(method, (each, _) => given.TryGetProperty(NameOf(each), out var value) ? value : null);
        });

    public Bound ByPosition(IEnumerable<MethodInfo> overloads, List<JsonElement?> given) =>
        Best(overloads, method => given.Count > Asked(method).Count()
            ? throw new Refusal($"it cannot take {given.Count} arguments")
            : Bind(method, (_, position) => position < given.Count ? given[position] : null));

    Bound Bind(MethodInfo method, Func<ParameterInfo, int, JsonElement?> find)
    {
        var conversion = new Conversion(model.Shapes.Assemblies, objectAt!);
        int position = 0, leftOut = 0;
        Func<IServiceProvider?, object?> Plan(ParameterInfo parameter)
        {
            var type = parameter.ParameterType;
            if (type == typeof(CancellationToken))
                return _ => CancellationToken.None;
            if (IsInjected(parameter))
                return scope => Container.Resolve(scope!, type);
            if (find(parameter, position++) is { } value
                && conversion.Plan(value, type, NameOf(parameter)) is var build)
                return _ => build();
            leftOut += IsOptional(parameter) ? 1 : throw new Refusal($"`{NameOf(parameter)}` is missing");
            return _ => parameter.HasDefaultValue ? Type.Missing
                : parameter.IsDefined(typeof(ParamArrayAttribute)) ? Array.CreateInstance(type.GetElementType()!, 0)
                : null;
        }

        var arguments = Array.ConvertAll(method.GetParameters(), Plan);
        return new Bound(method, arguments, 100 * conversion.Cost + leftOut, method.GetParameters().Any(IsInjected));
    }

    Bound Best(IEnumerable<MethodInfo> overloads, Func<MethodInfo, Bound> bind)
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
