namespace Nsp;

/// <summary>
/// What a request comes to: a call to make, or a value that needs none. With a `Container`, the call gets a scope.
/// </summary>
sealed record Plan(object? Target = null, Bound? Bound = null)
{
    public Service? Service { get; init; }
    public Container? Container { get; init; }
    public Value? Answer { get; init; }
    public List<object>? Snapshots { get; init; }
}

/// <summary>Finds what an action names. None of the app's code runs here.</summary>
sealed class Dispatch(State state)
{
    const BindingFlags Everything = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance
        | BindingFlags.Static | BindingFlags.FlattenHierarchy;

    readonly Model model = state.Model;
    readonly List<(List<Step> Key, object Target)> resolved = [];

    public Arguments Arguments => new(model, ObjectAt);

    public Plan Find(string action, JsonElement arguments)
    {
        if (model.Signature.Calls.TryGetValue(action, out var declared))
            return Declared(action, declared, arguments);
        var offer = state.Catalog.Find(action) ?? throw (model.Live.Doubt
            ?? Refusal.NotAvailable($"The app no longer offers `{action}`. Read its actions again."));
        var bound = Arguments.ByName(offer.Overloads, arguments);
        object? target = offer.Key == null ? null : ObjectAt(offer.Key, bound.Method.DeclaringType!);
        return Planned(target, bound, offer.Service);
    }

    public Plan Planned(object? target, Bound bound, Service? service = null)
    {
        var container = service != null || bound.NeedsScope ? model.Live.Container : null;
        if (container != null && !model.Live.IsSure(container.Provider))
            throw model.Live.Doubt!;
        return new Plan(target, bound) { Service = service, Container = container };
    }

    /// <summary>Whether each key that was followed holds the object that it did, and that the last walk saw.</summary>
    public bool KeysStillHold() =>
        resolved.TrueForAll(
            each => state.Saw(each.Target, each.Key)
                && model.At(each.Key)?.Objects().Contains(each.Target, ReferenceEqualityComparer.Instance) == true
        );

    public object ObjectAt(string key, Type type)
    {
        var path = Paths.Parse(key);
        EnsureSure(path);
        object target = model.At(path)?.Objects().FirstOrDefault(type.IsInstanceOfType)
            ?? throw Refusal.NotAvailable(
                $"`{key}` does not hold an object of the class {type} at present. Read the state again."
            );
        resolved.Add((path, target));
        return target;
    }

    /// <summary>A call on an object that the app has dropped would seem to succeed, and do nothing.</summary>
    void EnsureSure(List<Step> path)
    {
        if (model.Live.Doubt != null && !model.FoundUnder(path).TrueForAll(model.Live.IsSure))
            throw model.Live.Doubt;
    }

    Plan Declared(string action, DeclaredCall call, JsonElement arguments)
    {
        if (call.Path is not [_, .., { Name: { } name }])
            throw Refusal.NotAvailable(
                $"The call of `{action}` must be a path that ends in a method. Correct the signature."
            );
        var owner = call.Path.SkipLast(1)
            .Select(step => step.IsParameter ? StepFrom(arguments, step.Name!) : step)
            .ToList();
        // One that is left out keeps its place, so that those after it keep theirs.
        var given = call.Parameters
            .Where(parameter => !call.Path.Contains(new Step(parameter, IsParameter: true)))
            .Select(parameter => arguments.TryGetProperty(parameter, out var value) ? value : (JsonElement?)null)
            .ToList();
        while (given is [.., null])
            given.RemoveAt(given.Count - 1);
        var (type, length) = model.Sources.Head(call.Path);
        if (type != null && length == owner.Count
            && Methods(type, name).FindAll(each => each.IsStatic) is [_, ..] statics)
            return Planned(null, Arguments.ByPosition(statics, given));
        EnsureSure(owner);
        var service = model.Active.Find(
            root => (owner is [var only] && root.Name == only.Name)
                || (length == owner.Count && root.Statics.Type == type)
        )?.Service;
        if (service != null && Methods(service.Type, name) is [_, ..] provided)
            return Planned(null, Arguments.ByPosition(provided, given), service);
        var found = model.Sources.Resolve(owner, model.Discovered());
        if ((found?.Owner is Group group ? group.Instance : found)
            is not { Owner: { } target, Shape.Type.IsValueType: false })
            throw Refusal.NotAvailable(
                $"`{action}` has no object to act on at present. Check its parameters, and the signature's `call`."
            );
        return Methods(target.GetType(), name) is [_, ..] overloads
            ? Planned(target, Arguments.ByPosition(overloads, given))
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

    /// <summary>
    /// Methods of any visibility. The public ones hide the rest, as they do from a caller in another class.
    /// </summary>
    public static List<MethodInfo> Methods(
        Type type, string name, StringComparison comparison = StringComparison.Ordinal
    )
    {
        var named = Catalog.AllMethods(type, Everything)
            .Where(method => method.Name.Equals(name, comparison) && !method.ContainsGenericParameters)
            .ToList();
        return named.Exists(method => method.IsPublic) ? named.FindAll(method => method.IsPublic) : named;
    }
}
