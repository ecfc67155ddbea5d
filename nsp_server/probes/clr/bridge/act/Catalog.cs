namespace Nsp;

/// <summary>A discovered action: the overloads of one name, on the object at `Key` or, with none, on a class.</summary>
sealed record Offer(string? Key, MethodInfo[] Overloads);

/// <summary>The actions that the app offers with no signature: its own public methods and setters.</summary>
sealed class Catalog(Model model)
{
    const int MostActions = 2000, DeepestOwner = 4;

    readonly Dictionary<(Type, bool), List<MethodInfo[]>> methods = [];
    readonly Dictionary<MethodInfo, string> reversibilities = [];

    public Dictionary<string, Offer> Offers { get; private set; } = [];

    /// <summary>Looks again, nearest the roots first, and says whether the offers have changed.</summary>
    public bool Update(Node top, Group roots)
    {
        var offers = new Dictionary<string, Offer>();
        void Add(string owner, Type type, bool isStatic)
        {
            foreach (var overloads in offers.Count < MostActions ? MethodsOf(type, isStatic) : [])
                if (Keys.Child(owner, overloads[0].Name) is { Length: <= 512 } name && offers.Count < MostActions)
                    offers.TryAdd(name, new Offer(isStatic ? null : owner, overloads));
        }

        for (int index = 0; index < roots.Names.Count; index++)
            if (roots.Values[index].Owner is Group { Instance.Shape.Type: { } type })
                Add(roots.Names[index], type, isStatic: false);
        var level = top.Children ?? [];
        for (int depth = 1; depth <= DeepestOwner; depth++)
        {
            foreach (var node in level)
                if (node.Shape is { HasIdentity: true, Type: { } type })
                    Add(node.Key, type, isStatic: false);
            level = [.. level.Where(node => !node.Shape.IsCollection).SelectMany(node => node.Children ?? [])];
        }
        foreach (var (name, type) in model.Classes)
            Add(name, type, isStatic: true);
        bool isSame = offers.Count == Offers.Count
            && offers.All(pair => Offers.GetValueOrDefault(pair.Key) == pair.Value);
        Offers = offers;
        return !isSame;
    }

    List<MethodInfo[]> MethodsOf(Type type, bool isStatic)
    {
        if (methods.TryGetValue((type, isStatic), out var known))
            return known;
        var all = type.IsArray || model.Shapes.Assemblies.OriginOf(type) != Origin.App
            ? []
            : type.GetMethods(BindingFlags.Public | (isStatic ? BindingFlags.Static : BindingFlags.Instance));
        return methods[(type, isStatic)] =
            [.. all.Where(IsOffered).GroupBy(method => method.Name).Select(overloads => overloads.ToArray())];
    }

    bool IsOffered(MethodInfo method)
    {
        try
        {
            if (model.Shapes.Assemblies.OriginOf(method.DeclaringType!) != Origin.App || method.IsAbstract
                || !Arguments.CanCall(method, model.Shapes.Assemblies))
                return false;
            if (method.Name.StartsWith("set_", StringComparison.Ordinal))
                return method.ReturnParameter.GetRequiredCustomModifiers().All(
                    modifier => modifier.Name != nameof(IsExternalInit)
                );
            // A property that only returns a field is in the state already.
            if (method.Name.StartsWith("get_", StringComparison.Ordinal))
                return Il.FieldReturnedBy(method) == null;
            return !method.IsSpecialName && !(method.IsStatic && method.Name == "Main")
                && method.GetBaseDefinition().DeclaringType != typeof(object)
                && !method.IsDefined(typeof(CompilerGeneratedAttribute));
        }
        catch (Exception error) when (Assemblies.IsLoadFailure(error))
        {
            return false;
        }
    }

    public void Write(Utf8JsonWriter json)
    {
        json.WriteStartArray("actions");
        foreach (var (name, offer) in Offers)
        {
            json.WriteStartObject();
            json.WriteString("name", name);
            json.WriteString("description", string.Join("; ", offer.Overloads.Select(Arguments.Describe)));
            json.WriteString(
                "reversibility", offer.Overloads.Select(ReversibilityOf).Distinct().ToList() is [var agreed]
                    ? agreed
                    : "irreversible_write"
            );
            json.WriteString(
                "returns", offer.Overloads.Select(method => ReturnsOf(method.ReturnType))
                    .Distinct()
                    .ToList() is [var returns]
                    ? returns
                    : "unknown"
            );
            json.WriteStartArray("parameters");
            foreach (var namesakes in offer.Overloads.SelectMany(Arguments.Asked).GroupBy(Arguments.NameOf))
                WriteParameter(json, namesakes.Key, [.. namesakes], offer.Overloads.Length);
            json.WriteEndArray();
            json.WriteEndObject();
        }
        json.WriteEndArray();
    }

    /// <summary>Overloads share one schema, and the names that a request gives choose among them.</summary>
    static void WriteParameter(Utf8JsonWriter json, string name, ParameterInfo[] namesakes, int overloads)
    {
        var types = namesakes.Select(
            parameter => Nullable.GetUnderlyingType(parameter.ParameterType) ?? parameter.ParameterType
        )
            .Distinct()
            .ToList();
        json.WriteStartObject();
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
        json.WriteEndObject();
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
        bool isLazy = method.ReturnType.IsInterface && method.ReturnType.IsAssignableTo(typeof(IEnumerable));
        return reversibilities[method] =
            isAlone && method.ReturnType != typeof(void) && !isLazy && Il.OnlyReads(method) ? "read"
            : isAlone && method.Name.StartsWith("set_", StringComparison.Ordinal) && Il.FieldSetBy(method) != null
                ? "reversible_write"
            : "irreversible_write";
    }

    bool IsScalar(Type type) =>
        model.Shapes.Of(Nullable.GetUnderlyingType(type) ?? type).Kind is Kind.Bits or Kind.Text;
}
