namespace Nsp;

/// <summary>What a request comes to: a call to make, or a value that needs none.</summary>
sealed record Plan(object? Target = null, Bound? Bound = null, Value? Answer = null);

/// <summary>Finds what an action names. None of the app's code runs here.</summary>
sealed class Dispatch(Model model, Signature signature, Catalog catalog, TimeSpan patience)
{
    const BindingFlags Everything = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance
        | BindingFlags.Static | BindingFlags.FlattenHierarchy;
    const StringComparison AnyCase = StringComparison.OrdinalIgnoreCase;

    Assemblies Assemblies => model.Shapes.Assemblies;

    public Plan Find(string action, JsonElement arguments)
    {
        if (action == "__clr_invoke__")
            return Direct(arguments);
        if (signature.Calls.TryGetValue(action, out var declared))
            return Declared(action, declared, arguments);
        if (!catalog.Offers.TryGetValue(action, out var offer))
            throw Refusal.NotAvailable($"The app no longer offers `{action}`. Read its actions again.");
        var bound = Arguments.ByName(offer.Overloads, arguments, Assemblies);
        return new Plan(offer.Key == null ? null : InstanceAt(offer.Key, bound.Method.DeclaringType!), bound);
    }

    Plan Declared(string action, DeclaredCall call, JsonElement arguments)
    {
        if (call.Path is not [_, .., { Name: { } name }])
            throw Refusal.NotAvailable(
                $"The call of `{action}` must be a path that ends in a method. Correct the signature."
            );
        var owner = call.Path[..^1].ConvertAll(step => step.IsParameter ? StepFrom(arguments, step.Name!) : step);
        var given = call.Parameters
            .Where(parameter => !call.Path.Contains(new Step(parameter, IsParameter: true)))
            .Select(parameter => arguments.TryGetProperty(parameter, out var value) ? value : (JsonElement?)null)
            .ToList();
        while (given is [.., null])
            given.RemoveAt(given.Count - 1);
        if (model.Sources.Head(call.Path) is ({ } type, var length) && length == owner.Count
            && Methods(type, name).FindAll(method => method.IsStatic) is [_, ..] statics)
            return new Plan(null, Arguments.ByPosition(statics, given, Assemblies));
        EnsureAlive(owner);
        var found = model.Sources.Resolve(owner, model.Discovered());
        if ((found?.Owner is Group group ? group.Instance : found)
            is not { Owner: { } target, Shape.Type.IsValueType: false })
            throw Refusal.NotAvailable(
                $"`{action}` has no object to act on at present. Check its parameters, and the signature's `call`."
            );
        return Methods(target.GetType(), name) is [_, ..] overloads
            ? new Plan(target, Arguments.ByPosition(overloads, given, Assemblies))
            : throw Refusal.NotAvailable(
                $"{target.GetType()} has no method `{name}`. Check the signature's call of `{action}`."
            );
    }

    static Step StepFrom(JsonElement arguments, string parameter) =>
        arguments.Optional(parameter) switch
        {
            { ValueKind: JsonValueKind.String } name => new Step(name.GetString()),
            { ValueKind: JsonValueKind.Number } number when number.TryGetInt32(out int index)
                && index is >= 0 and < int.MaxValue => new Step(null, index),
            _ => throw new Refusal($"`{parameter}` must be a name or an index."),
        };

    Plan Direct(JsonElement arguments)
    {
        string typeName = arguments.Text("type"), name = arguments.Text("method");
        string? key = arguments.Optional("instance")?.GetString();
        var type = Assemblies.Named(typeName) switch
        {
            [var only] => only,
            [] =>
                throw Refusal.NotAvailable(
                    $"The app has loaded no type `{typeName}`. Give its full name, with the namespace."
                ),
            var several =>
                throw new Refusal(
                    $"`{typeName}` could be {string.Join(" or ", several.Take(5))}. Give its full name."
                ),
        };
        var given = arguments.Optional("args")?.EnumerateArray().Select(item => (JsonElement?)item).ToList() ?? [];
        bool isGetter = name.StartsWith("get_", StringComparison.Ordinal) && given.Count == 0;
        var overloads = Methods(type, name);
        if (overloads.Count == 0 && isGetter)
            overloads = Methods(type, name, AnyCase);
        if (overloads.Count == 0)
            return isGetter
                ? new Plan(Answer: Field(type, name[4..], key))
                : throw Refusal.NotAvailable($"{type} has no method `{name}`. Check its spelling and letter case.");
        var bound = Arguments.ByPosition(overloads, given, Assemblies);
        if (!bound.Method.IsStatic)
            return new Plan(Instance(type, key), bound);
        // A getter that only returns a field is a read, and a read starts no class.
        return isGetter && Il.FieldReturnedBy(bound.Method) is { } field
            && model.StaticsOf(field.DeclaringType!).Find(Layout.NameOf(field)) != null
            ? new Plan(Answer: Static(field))
            : new Plan(null, bound);
    }

    Value Field(Type type, string name, string? key)
    {
        foreach (var comparison in new[] { StringComparison.Ordinal, AnyCase })
        {
            foreach (string spelling in new[] { name, $"_{name}", $"m_{name}" })
            {
                for (var level = type; level != null; level = level.BaseType)
                {
                    if (model.StaticsOf(level).Find(spelling, comparison) is { } field)
                        return Static(field);
                    var constants =
                        level.GetFields(Layout.Declared | BindingFlags.Static).Where(each => each.IsLiteral);
                    if (constants.FirstOrDefault(each => each.Name.Equals(spelling, comparison)) is { } constant)
                        return model.Shapes.ValueOf(constant.GetValue(null));
                }
                if (!type.ContainsGenericParameters && !type.IsValueType
                    && model.Shapes.Of(type).Find(spelling, comparison) is { } member)
                    return member.In(model.Shapes.ValueOf(Instance(type, key)));
            }
        }
        throw Refusal.NotAvailable($"{type} has no property or field `{name}`. Check its spelling.");
    }

    Value Static(FieldInfo field) =>
        model.StaticsOf(field.DeclaringType!).TryRead(field)
        ?? throw Refusal.NotAvailable(
            $"The app has not initialised {field.DeclaringType} yet, and a read never runs a static constructor. "
                + "Try again once the app has used it."
        );

    object Instance(Type type, string? key)
    {
        if (key != null)
            return InstanceAt(key, type);
        var found = Search(Model.MostPerType + 1)
            .Where(pair => pair.Key.IsAssignableTo(type))
            .SelectMany(pair => pair.Value)
            .ToList();
        return found switch
        {
            [var only] => only,
            [] =>
                throw Refusal.NotAvailable($"The app has no live instance of {type}. Try again once it has made one."),
            _ =>
                throw new Refusal(
                    $"The app has {(found.Count > Model.MostPerType ? $"over {Model.MostPerType}" : found.Count)} live "
                        + $"instances of {type}. Pick one by giving its state key in `instance`."
                ),
        };
    }

    object InstanceAt(string key, Type type)
    {
        var path = Paths.Parse(key);
        EnsureAlive(
            signature.Bindings.Find(binding => binding.Key.SequenceEqual(path.Take(binding.Key.Count)))?.Source ?? path
        );
        var found = Paths.Follow(model.Read().AsValue, path, shownOnly: true);
        if (found?.Owner is Group group)
            found = group.Instance;
        // A string's own methods would give a redacted value away piece by piece.
        foreach (var value in new[] { found, found?.Unwrapped() })
            if (value is { Owner: { } target and not string, Shape.Type.IsValueType: false } && type.IsInstanceOfType(target))
                return target;
        throw Refusal.NotAvailable(
            $"`{key}` does not hold an object of the class {type} at present. Read the state again."
        );
    }

    /// <summary>A call on an object that the app has dropped would seem to succeed, and do nothing.</summary>
    void EnsureAlive(List<Step> path)
    {
        var found = model.FoundUnder(path);
        if (found.Count == 0)
            return;
        Search(Model.MostPerType + 1);
        if (!found.TrueForAll(reference => reference.IsAlive))
            throw Refusal.NotAvailable(
                "The app has dropped the object that this action was for. Read the state again."
            );
    }

    /// <summary>
    /// One object of each class in turn, the rarest first, so that a numerous class crowds out no other.
    /// </summary>
    public List<object> Snapshot(string prefix, int most) =>
    [
        .. Search(Math.Max(most, Model.MostPerType + 1))
            .Where(
                pair =>
                    pair.Key.IsClass && !pair.Key.Name.Contains('<') && pair.Key.Assembly != typeof(Dispatch).Assembly
            )
            .Where(
                pair =>
                    prefix == ""
                        ? Assemblies.OriginOf(pair.Key) == Origin.App
                        : pair.Key.ToString().StartsWith(prefix, AnyCase)
            )
            .Where(pair => model.Shapes.Of(pair.Key) is { Kind: not Kind.Text, Fields.Length: > 0 })
            .OrderBy(pair => !pair.Key.ToString().Equals(prefix, AnyCase))
            .ThenBy(pair => pair.Value.Count)
            .ThenBy(pair => pair.Key.ToString(), StringComparer.Ordinal)
            .SelectMany(pair => pair.Value.Take(most).Select((instance, turn) => (instance, turn)))
            .OrderBy(each => each.turn)
            .Take(most)
            .Select(each => each.instance),
    ];

    Dictionary<Type, List<object>> Search(int perType)
    {
        if (!signature.SearchesHeap)
            throw Refusal.NotAvailable(
                "The signature sets `heap_search = false`. Name the object in `instance`, or remove that line."
            );
        var live = HeapSearch.Run(perType, patience);
        model.Learn(live);
        return live;
    }

    /// <summary>
    /// Methods of any visibility. The public ones hide the rest, as they do from a caller in another class.
    /// </summary>
    static List<MethodInfo> Methods(Type type, string name, StringComparison comparison = StringComparison.Ordinal)
    {
        var named = type.GetMethods(Everything)
            .Where(method => method.Name.Equals(name, comparison) && !method.ContainsGenericParameters)
            .ToList();
        return named.Exists(method => method.IsPublic) ? named.FindAll(method => method.IsPublic) : named;
    }
}
