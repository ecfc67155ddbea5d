namespace Nsp;

/// <summary>Describes an action to the daemon.</summary>
sealed class Schemas(Model model)
{
    public const string Irreversible = "irreversible_write";

    readonly Arguments arguments = new(model);
    readonly Dictionary<MethodInfo, string> reversibilities = [];

    public void Write(Utf8JsonWriter json, string name, Offer offer)
    {
        var overloads = offer.Overloads;
        json.WriteString("name", name);
        json.WriteString("description", string.Join("; ", overloads.Select(arguments.Describe)));
        json.WriteString("reversibility", ReversibilityOf(offer));
        json.WriteString("returns", Agreed(overloads.Select(method => ReturnsOf(method.ReturnType))) ?? "unknown");
        json.WriteString("origin", OriginOf(overloads[0]));
        json.WriteObjects(
            "parameters",
            overloads.SelectMany(arguments.Asked).GroupBy(Arguments.NameOf),
            namesakes => WriteParameter(json, namesakes.Key, [.. namesakes], overloads.Length)
        );
    }

    /// <summary>Asking the container runs constructors, whatever the method does.</summary>
    public string ReversibilityOf(Offer offer) =>
        (offer.Service == null ? Agreed(offer.Overloads.Select(ReversibilityOf)) : null) ?? Irreversible;

    static string? Agreed(IEnumerable<string> answers) => answers.Distinct().ToList() is [var only] ? only : null;

    string OriginOf(MethodInfo method) =>
        model.Shapes.Assemblies.OriginOf(method.DeclaringType!) != Origin.App ? "library"
        : method.Name.StartsWith("set_", StringComparison.Ordinal) ? "setter"
        : "model";

    /// <summary>Overloads share one schema, and the names that a request gives choose among them.</summary>
    static void WriteParameter(Utf8JsonWriter json, string name, ParameterInfo[] namesakes, int overloads)
    {
        var types = namesakes.Select(
            parameter => Nullable.GetUnderlyingType(parameter.ParameterType) ?? parameter.ParameterType
        )
            .Distinct()
            .ToList();
        json.WriteString("name", name);
        json.WriteString("type_name", Conversion.TypeNameOf(types[0]));
        json.WriteString("description", string.Join(" or ", types.Select(Conversion.Spell)));
        json.WriteBoolean("required", namesakes.Length == overloads && !namesakes.Any(Arguments.IsOptional));
        // A decimal may come as text, since a double cannot hold every one.
        json.WriteBoolean(
            "type_is_guess", types.Contains(typeof(object)) || types.Contains(typeof(decimal))
                || types.DistinctBy(Conversion.TypeNameOf).Count() > 1
        );
        if (types is [{ IsEnum: true } choice] && !choice.IsDefined(typeof(FlagsAttribute)))
            json.WriteStrings("allowed_values", Enum.GetNames(choice));
    }

    static string ReturnsOf(Type type) =>
        type == typeof(void) || type == typeof(Task) || type == typeof(ValueTask) ? "void"
        : type.Name is "Task`1" or "ValueTask`1" or "Nullable`1" ? ReturnsOf(type.GenericTypeArguments[0])
        : type == typeof(object) ? "unknown"
        : Conversion.TypeNameOf(type);

    string ReversibilityOf(MethodInfo method)
    {
        if (reversibilities.TryGetValue(method, out string? known))
            return known;
        // Building an argument, or starting a class, runs code that the method's own does not show.
        bool isAlone = method.GetParameters().All(parameter => IsScalar(parameter.ParameterType))
            && !(
                method.IsStatic && method.DeclaringType!.TypeInitializer != null
                    && !model.StaticsOf(method.DeclaringType).IsReady
            );
        bool isLazy = Call.MayBeLazy(method.ReturnType);
        return reversibilities[method] =
            isAlone && method.ReturnType != typeof(void) && !isLazy && Il.OnlyReads(method) ? "read"
            : isAlone && method.Name.StartsWith("set_", StringComparison.Ordinal) && Il.FieldSetBy(method) != null
                ? "reversible_write"
            : Irreversible;
    }

    bool IsScalar(Type type) =>
        model.Shapes.Of(Nullable.GetUnderlyingType(type) ?? type).Kind is Kind.Bits or Kind.Text;
}
