namespace Nsp;

/// <summary>Turns JSON into a parameter's type, and refuses whatever would lose part of the value.</summary>
sealed class Conversion(Assemblies assemblies, Func<string, Type, object> objectAt)
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    // In the order in which an overload is preferred.
    static readonly Type[] Integers = [
        typeof(int), typeof(long), typeof(uint), typeof(ulong), typeof(short), typeof(ushort), typeof(byte),
        typeof(sbyte)
    ];
    static readonly Type[] Fractions = [typeof(double), typeof(decimal), typeof(float)];
    static readonly string[] Textual =
        ["String", "Char", "Guid", "DateTime", "DateTimeOffset", "DateOnly", "TimeOnly", "TimeSpan", "Uri", "Version"];

    /// <summary>How far the values so far were from their parameters' types.</summary>
    public int Cost { get; private set; }

    public static string TypeNameOf(Type type) =>
        type == typeof(bool) ? "boolean"
        : Integers.Contains(type) || Fractions.Contains(type) ? "number"
        : IsTextual(type) ? "string"
        : type.IsAssignableTo(typeof(IEnumerable)) && !type.IsAssignableTo(typeof(IDictionary)) && MapFor(type) == null
            ? "array"
        : "object";

    public static string Spell(Type type) =>
        type.IsGenericType
            ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GenericTypeArguments.Select(Spell))}>"
            : type.Name;

    public static bool CanMake(Type type, Assemblies assemblies) =>
        Nullable.GetUnderlyingType(type) is { } inner ? CanMake(inner, assemblies)
        : type == typeof(object) || TypeNameOf(type) is "boolean" or "number" or "string" || ListFor(type) != null
        || MapFor(type) != null || IsBuildable(type, assemblies)
        // Such an argument can only come by its `$key`.
        || (assemblies.OriginOf(type) != Origin.Framework && !type.HasElementType && !type.IsValueType
            && !type.IsSubclassOf(typeof(Delegate)));

    static bool IsTextual(Type type) => type.IsEnum || (type.Namespace == "System" && Textual.Contains(type.Name));

    static bool IsBuildable(Type type, Assemblies assemblies) =>
        assemblies.OriginOf(type) != Origin.Framework && !type.IsAbstract && !type.HasElementType && !type.IsByRefLike
            && !type.IsSubclassOf(typeof(Delegate))
        && (type.IsValueType || type.GetConstructors().Length > 0);

    static Type? ListFor(Type type) =>
        type.IsSZArray
            ? (Layout.IsPointer(type.GetElementType()!) ? null : type)
            : Fitting(type, typeof(List<>)) ?? Fitting(type, typeof(HashSet<>));

    static Type? MapFor(Type type) => Fitting(type, typeof(Dictionary<,>));

    static Type? Fitting(Type type, Type generic) =>
        type.GenericTypeArguments is var parts && parts.Length == generic.GetGenericArguments().Length
            && !parts.Any(part => part.IsByRefLike)
        && generic.MakeGenericType(parts) is var made && made.IsAssignableTo(type) ? made : null;

    /// <summary>Checks the value now, and returns what will build it. `where` names it in a refusal.</summary>
    public Func<object?> Plan(JsonElement json, Type type, string where)
    {
        var inner = Nullable.GetUnderlyingType(type);
        if (json.ValueKind == JsonValueKind.Null)
            return inner != null || !type.IsValueType ? () => null : throw Misfit(where, type);
        if (json.ValueKind == JsonValueKind.Object && json.Optional("$key") is { ValueKind: JsonValueKind.String } key)
        {
            object own = objectAt(key.GetString()!, type);
            Cost += type == own.GetType() ? 0 : type == typeof(object) ? 50 : 1;
            return () => own;
        }
        if (type == typeof(object))
            (Cost, type) = (Cost + 50, NaturalTypeOf(json));
        type = inner ?? type;
        if (json.ValueKind == JsonValueKind.Array && ListFor(type) is { } list)
            return PlanList(json, list, where);
        if (json.ValueKind == JsonValueKind.Object && Untagged(json) == null)
            return MapFor(type) is { } map
                ? PlanMap(json, map, where)
                : IsBuildable(type, assemblies) && !type.IsEnum
                    ? PlanObject(json, type, where) : throw Misfit(where, type);
        object scalar = Checked(where, type, () => json.ValueKind switch
        {
            JsonValueKind.True or JsonValueKind.False when type == typeof(bool) => json.GetBoolean(),
            JsonValueKind.Number => Number(json.GetRawText(), type),
            JsonValueKind.Object => Number(Untagged(json)!, type),
            JsonValueKind.String => Parsed(json.GetString()!, type),
            _ => null,
        });
        return () => scalar;
    }

    static string? Untagged(JsonElement json) =>
        json.Optional("$double") is { ValueKind: JsonValueKind.String } text ? text.GetString() : null;

    static Type NaturalTypeOf(JsonElement json) =>
        json.ValueKind switch
        {
            JsonValueKind.String => typeof(string),
            JsonValueKind.Number =>
                json.TryGetInt32(out _)
                    ? typeof(int)
                    : json.TryGetInt64(out _)
                        ? typeof(long) : json.TryGetUInt64(out _) ? typeof(ulong) : typeof(double),
            JsonValueKind.Array => typeof(object[]),
            JsonValueKind.Object => Untagged(json) == null ? typeof(Dictionary<string, object>) : typeof(double),
            _ => typeof(bool),
        };

    static object Checked(string where, Type type, Func<object?> convert)
    {
        try
        {
            return convert() ?? throw Misfit(where, type);
        }
        catch (Exception error) when (error is FormatException or OverflowException or ArgumentException)
        {
            throw Misfit(where, type);
        }
    }

    object? Number(string digits, Type type)
    {
        bool isWhole = Scalars.IsWhole(digits);
        if (type.IsEnum)
        {
            Cost += 40;
            object? member = Number(digits, type.GetEnumUnderlyingType()) is { } number
                ? Enum.ToObject(type, number)
                : null;
            // A number that no member stands for prints as itself.
            return Scalars.IsWhole(member?.ToString()) ? null : member;
        }
        if (Array.IndexOf(Integers, type) is >= 0 and var rank)
        {
            Cost += rank + (isWhole ? 0 : 20);
            double given = double.Parse(digits, Invariant);
            // Past 2^53 a double no longer says which integer was meant.
            return isWhole
                ? Convert.ChangeType(digits, type, Invariant)
                : given % 1 == 0 && Math.Abs(given) <= 1L << 53 ? Convert.ChangeType(given, type) : null;
        }
        if (!Fractions.Contains(type))
            return null;
        Cost += Array.IndexOf(Fractions, type) + (isWhole ? 10 : 0);
        double near = double.Parse(digits, Invariant);
        if (type == typeof(decimal))
            return decimal.Parse(digits, NumberStyles.Float, Invariant) is var amount
                && double.Parse(amount.ToString(Invariant), Invariant) == near
                ? amount
                : null;
        if (type == typeof(double))
            return !isWhole || IsExactly(near, digits) ? near : null;
        // A float takes what it can print back, so 0.1 fits and 16777217 does not.
        float single = (float)near;
        return near.Equals(single) || double.Parse(single.ToString(Invariant), Invariant) == near ? single : null;
    }

    object? Parsed(string text, Type type)
    {
        Cost += type == typeof(string) ? 0 : 1;
        if (type.IsEnum)
            return text is not [>= '0' and <= '9' or '-' or '+' or ' ', ..]
                && (!text.Contains(',') || type.IsDefined(typeof(FlagsAttribute)))
                && (
                    Enum.TryParse(type, text, out object? member)
                        || Enum.TryParse(type, text, ignoreCase: true, out member)
                )
                    ? member
                    : null;
        // Other orders of day and month would be guessed at.
        bool isIsoDate = text is [_, _, _, _, '-', _, _, '-', _, _, ..];
        return type.Namespace != "System" ? null : type.Name switch
        {
            "String" => text,
            "Char" => char.Parse(text),
            "Decimal" =>
                decimal.Parse(
                    text, NumberStyles.AllowLeadingSign | NumberStyles.AllowDecimalPoint, Invariant
                ) is var amount
                    && Significant(amount.ToString(Invariant)) == Significant(text)
                    ? amount
                    : null,
            "Guid" => Guid.Parse(text),
            "DateTime" when isIsoDate => DateTime.Parse(text, Invariant, DateTimeStyles.RoundtripKind),
            "DateTimeOffset" when isIsoDate => DateTimeOffset.Parse(text, Invariant),
#if !MONO
            "DateOnly" => DateOnly.ParseExact(text, "O", Invariant),
            "TimeOnly" => TimeOnly.Parse(text, Invariant),
#endif
            "TimeSpan" => text.Contains(':') ? TimeSpan.Parse(text, Invariant) : Duration(text),
            "Uri" => Address(text),
            "Version" => Version.Parse(text),
            _ => null,
        };
    }

    static bool IsExactly(double near, string digits) =>
        new System.Numerics.BigInteger(near) == System.Numerics.BigInteger.Parse(digits, Invariant);

    static string Significant(string digits) => digits.Replace(".", "").Trim('+', '-', '0');

    // These two stand apart so that their assemblies are loaded only when they are needed.
    static TimeSpan Duration(string text) => System.Xml.XmlConvert.ToTimeSpan(text);

    static object Address(string text) => new Uri(text, UriKind.RelativeOrAbsolute);

    Func<object?> PlanList(JsonElement json, Type type, string where)
    {
        var itemType = type.GetElementType() ?? type.GenericTypeArguments[0];
        var items = json.EnumerateArray().Select((item, index) => Plan(item, itemType, $"{where}[{index}]")).ToList();
        return () =>
        {
            var array = Array.CreateInstance(itemType, items.Count);
            for (int index = 0; index < items.Count; index++)
                array.SetValue(items[index](), index);
            return type.IsArray ? array : Activator.CreateInstance(type, [array]);
        };
    }

    Func<object?> PlanMap(JsonElement json, Type type, string where)
    {
        var (keyType, valueType) = (type.GenericTypeArguments[0], type.GenericTypeArguments[1]);
        var entries = new Dictionary<object, Func<object?>>();
        foreach (var entry in json.EnumerateObject())
        {
            object key = Checked(
                $"a key of {where}", keyType, () =>
                    keyType == typeof(object) ? entry.Name : Parsed(entry.Name, keyType) ?? Number(entry.Name, keyType)
            );
            if (!entries.TryAdd(key, Plan(entry.Value, valueType, Keys.Child(where, entry.Name))))
                throw new Refusal($"two keys of `{where}` are the same {Spell(keyType)}");
        }
        return () =>
        {
            var map = (IDictionary)Activator.CreateInstance(type)!;
            foreach (var (key, value) in entries)
                map.Add(key, value());
            return map;
        };
    }

    /// <summary>By the widest constructor whose parameters are given, and then by setters and public fields.</summary>
    Func<object?> PlanObject(JsonElement json, Type type, string where)
    {
        var given = new Dictionary<string, JsonElement>(StringComparer.OrdinalIgnoreCase);
        foreach (var entry in json.EnumerateObject())
            if (!given.TryAdd(entry.Name, entry.Value))
                throw new Refusal($"`{where}` has `{entry.Name}` twice");
        var constructor = type.GetConstructors()
            .Where(
                candidate =>
                    candidate.GetParameters().All(
                        parameter => parameter.HasDefaultValue || given.ContainsKey(Arguments.NameOf(parameter))
                    )
            )
            .MaxBy(candidate => candidate.GetParameters().Length);
        if (constructor == null && !(type.IsValueType && type.GetConstructors().Length == 0))
            throw new Refusal(
                $"`{where}` needs the fields "
                    + $"{string.Join(", ", type.GetConstructors()[0].GetParameters().Select(Arguments.NameOf))}"
            );
        var arguments = Array.ConvertAll(
            constructor?.GetParameters() ?? [],
            parameter =>
                given.Remove(Arguments.NameOf(parameter), out var value)
                    ? Plan(value, parameter.ParameterType, $"{where}.{parameter.Name}")
                    : () => Type.Missing
        );
        var setters = given.Select(entry => PlanSetter(type, entry.Key, entry.Value, $"{where}.{entry.Key}")).ToList();
        return () =>
        {
            object made = constructor?.Invoke(Array.ConvertAll(arguments, build => build()))
                ?? Activator.CreateInstance(type)!;
            setters.ForEach(set => set(made));
            return made;
        };
    }

    Action<object> PlanSetter(Type type, string name, JsonElement json, string where)
    {
        var members = type.GetMembers(BindingFlags.Public | BindingFlags.Instance)
            .Where(member => member.Name.Equals(name, StringComparison.OrdinalIgnoreCase));
        return members.OrderBy(member => member.Name != name).FirstOrDefault() switch
        {
            PropertyInfo { SetMethod.IsPublic: true } property when Plan(
                json, property.PropertyType, where
            ) is var value => made => property.SetValue(made, value()),
            FieldInfo { IsInitOnly: false } field when Plan(json, field.FieldType, where) is var value =>
                made => field.SetValue(made, value()),
            _ => throw new Refusal($"`{where}` is not something that can be set on a {Spell(type)}"),
        };
    }

    // The value is left out, since it may be a secret.
    static Refusal Misfit(string where, Type type) =>
        new(
            $"`{where}` is not exactly a "
                + $"{Spell(type)}{(type.IsEnum ? $" ({string.Join(", ", Enum.GetNames(type).Take(50))})" : "")}"
        );
}
