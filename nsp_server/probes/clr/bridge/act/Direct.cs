namespace Nsp;

/// <summary>The reserved actions of `session.clr`, which reach any loaded type. Nothing is called here.</summary>
sealed class Direct(State state, Dispatch dispatch, TimeSpan patience)
{
    public const string HeapWalk = "__clr_heap_walk__";
    const int MostSnapshotValues = 30_000, Most = LiveObjects.MostPerType;
    const StringComparison AnyCase = StringComparison.OrdinalIgnoreCase;

    readonly Model model = state.Model;

    Assemblies Assemblies => model.Shapes.Assemblies;

    /// <summary>Null for an action that is not reserved.</summary>
    public Plan? Find(string action, JsonElement arguments)
    {
        if (action is not (HeapWalk or "__clr_invoke__"))
            return null;
        model.Refresh();
        if (action != HeapWalk)
            return Invocation(arguments);
        int most = (int)arguments.GetProperty("max_instances").GetDouble();
        return new Plan { Snapshots = Snapshot(arguments.Text("include_prefix"), most) };
    }

    Plan Invocation(JsonElement arguments)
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
        var overloads = Dispatch.Methods(type, name);
        if (overloads.Count == 0 && isGetter)
            overloads = Dispatch.Methods(type, name, AnyCase);
        if (overloads.Count == 0)
            return isGetter
                ? new Plan { Answer = Field(type, name[4..], key) }
                : throw Refusal.NotAvailable($"{type} has no method `{name}`. Check its spelling and letter case.");
        var bound = dispatch.Arguments.ByPosition(overloads, given);
        var provided = model.Active.Find(root => root.Service is { Key: null } && root.Service.Type == type);
        if (key == null && !bound.Method.IsStatic && provided is { Instances: [] })
            return dispatch.Planned(null, bound, provided.Service);
        if (!bound.Method.IsStatic)
            return dispatch.Planned(Instance(type, key), bound);
        // A getter that only returns a field is a read, and a read starts no class.
        return isGetter && Il.FieldReturnedBy(bound.Method) is { } field
            && model.StaticsOf(field.DeclaringType!).Find(Layout.NameOf(field)) != null
            ? new Plan { Answer = Static(field) }
            : dispatch.Planned(null, bound);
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
        {
            state.Confirm(key);
            return dispatch.ObjectAt(key, type);
        }
        var found = Search(Most + 1)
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
                    $"The app has {(found.Count > Most ? $"over {Most}" : found.Count)} live "
                        + $"instances of {type}. Pick one by giving its state key in `instance`."
                ),
        };
    }

    /// <summary>
    /// One object of each class in turn, the rarest first, so that a numerous class crowds out no other.
    /// </summary>
    List<object> Snapshot(string prefix, int most) =>
    [
        .. Search(Math.Max(most, Most + 1))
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

    Dictionary<Type, List<object>> Search(int perType) => model.Live.Learn(model.Live.Search(perType, patience));

    public static void Write(Utf8JsonWriter json, State state, List<object> objects)
    {
        var (share, cuts) = (Math.Max(1, objects.Count), new List<Cut>());
        var each = state.Limits with
        {
            Values = MostSnapshotValues / share, Text = 1_500_000 / share, Depth = 8,
            TimeMs = Math.Max(20, state.Limits.TimeMs / share),
        };
        json.WriteStartObject("returned");
        json.WriteObjects("snapshots", Enumerable.Range(0, objects.Count), index =>
        {
            json.WriteString("type_name", objects[index].GetType().ToString());
            var fields = FieldsOf(state.Model.Shapes.ValueOf(objects[index]));
            cuts.AddRange(state.WriteNested(json, "fields", $"$result.snapshots[{index}].fields", fields, each).Cuts);
        });
        json.WriteEndObject();
        Cut.Write(json, cuts);
    }

    /// <summary>
    /// An object that was asked for by its class shows its fields, even if it is machinery or a collection.
    /// </summary>
    static Value FieldsOf(Value instance)
    {
        if (instance.Shape.Kind == Kind.Record)
            return instance;
        var fields = new Group { Instance = instance };
        foreach (var member in instance.Shape.Fields.DistinctBy(member => member.Name))
            if (!Layout.IsMachinery(member.Field!, instance.Shape.Shapes))
                fields.Add(member.Name, member.In(instance));
        return fields.AsValue;
    }
}
