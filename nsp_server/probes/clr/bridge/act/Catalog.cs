namespace Nsp;

/// <summary>
/// A discovered action: the overloads of one name, on the object at `Key`, on what the container hands out for
/// `Service`, or with neither on a class.
/// </summary>
sealed record Offer(string? Key, MethodInfo[] Overloads, Service? Service = null);

/// <summary>The actions that the app offers with no signature: its own public methods and setters.</summary>
sealed class Catalog(Model model)
{
    const int MostActions = 2000, DeepestOwner = 4, LongestName = 512, MostRemembered = 100_000;

    enum Reach { Static, Own, Inherited }

    readonly Dictionary<(Type, Reach), List<MethodInfo[]>> methods = [];
    readonly Schemas schemas = new(model);

    // What the daemon was told of actions that no capture lists, where that lets them past a gate.
    readonly Dictionary<string, string> promised = [];
    Dictionary<string, Offer> offers = [];
    Container? container;
    int unlisted;

    /// <summary>Looks again, nearest the roots first, and says whether the offers have changed.</summary>
    public bool Update(Node top, Group roots)
    {
        // Which methods can be called depends on what the container can supply.
        if (container != (container = model.Live.Container))
            methods.Clear();
        var (found, more) = (new Dictionary<string, Offer>(), 0);
        void Add(string owner, Type type, Reach reach, Service? service = null)
        {
            string? key = reach == Reach.Static || service != null ? null : owner;
            foreach (var overloads in MethodsOf(type, reach))
                if (found.Count < MostActions
                    && Keys.Child(owner, overloads[0].Name) is { Length: <= LongestName } name)
                    found.TryAdd(name, new Offer(key, overloads, service));
                else
                    more++;
        }

        for (int index = 0; index < roots.Names.Count; index++)
            if (roots.Values[index].Owner is Group { Instance.Shape.Type: { } type })
                Add(roots.Names[index], type, Reach.Own);
        foreach (var root in model.Active.Where(root => root.Service != null))
            Add(root.Name, root.Service!.Type, Reach.Own, root.Service);
        var level = top.Children ?? [];
        for (int depth = 1; depth <= DeepestOwner; depth++)
        {
            foreach (var node in level)
                if (node.Shape is { HasIdentity: true, Type: { } type })
                    Add(node.Key, type, Reach.Own);
            level = [.. level.Where(node => !node.Shape.IsCollection).SelectMany(node => node.Children ?? [])];
        }
        foreach (var root in model.Roots.Where(root => !root.Statics.IsGenerated))
            Add(root.Name, root.Statics.Type, Reach.Static);
        bool isSame = more == unlisted && found.Count == offers.Count
            && found.All(pair => offers.GetValueOrDefault(pair.Key) == pair.Value);
        (offers, unlisted) = (found, more);
        return !isSame;
    }

    public void Write(Utf8JsonWriter json)
    {
        json.WriteObjects("actions", offers, pair => schemas.Write(json, pair.Key, pair.Value));
        json.WriteNumber("unlisted_actions", unlisted);
    }

    public void WriteMethods(Utf8JsonWriter json, string key)
    {
        if (promised.Count > MostRemembered)
            promised.Clear();
        json.WriteObjects("actions", OffersAt(key).Take(MostActions), pair =>
        {
            schemas.Write(json, pair.Key, pair.Value);
            promised[pair.Key] = schemas.ReversibilityOf(pair.Value);
        });
    }

    /// <summary>A listed action, or else a public method of whatever the name's key reaches now.</summary>
    public Offer? Find(string action)
    {
        if (offers.TryGetValue(action, out var listed))
            return listed;
        if (Paths.Parse(action) is not [_, .., { Name: not null }] steps
            || OffersAt(Keys.Join(steps.SkipLast(1))).GetValueOrDefault(action) is not { } offer)
            return null;
        return promised.GetValueOrDefault(action, Schemas.Irreversible) is var told
            && told != Schemas.Irreversible && told != schemas.ReversibilityOf(offer)
            ? throw Refusal.NotAvailable($"`{action}` is a method of another class by now. Try again.")
            : offer;
    }

    Dictionary<string, Offer> OffersAt(string key)
    {
        var found = new Dictionary<string, Offer>();
        void Add(List<MethodInfo[]> all, string? owner, Service? service = null)
        {
            foreach (var overloads in all)
                if (Keys.Child(key, overloads[0].Name) is { Length: <= LongestName } name)
                    found.TryAdd(name, new Offer(owner, overloads, service));
        }

        if (model.At(Paths.Parse(key))?.Objects().LastOrDefault() is { } target && !IsReflection(target.GetType()))
            Add(MethodsOf(target.GetType(), Reach.Inherited), key);
        if (model.Signature.Discovers && model.Roots.FirstOrDefault(each => each.Name == key) is { } root)
        {
            Add(root.Service == null ? [] : MethodsOf(root.Service.Type, Reach.Inherited), null, root.Service);
            Add(MethodsOf(root.Statics.Type, Reach.Static), null);
        }
        return found;
    }

    /// <summary>These would reach any code at all, which takes the `invoke` scope.</summary>
    static bool IsReflection(Type type) =>
        type.IsSubclassOf(typeof(Delegate)) || type.IsAssignableTo(typeof(IServiceProvider))
        || type == typeof(AppDomain) || type.IsAssignableTo(typeof(ICustomAttributeProvider))
        || type.Namespace?.Split('.') is ["System", "Reflection" or "Runtime", ..];

    /// <summary>An interface's own list lacks the methods of those that it extends.</summary>
    public static IEnumerable<MethodInfo> AllMethods(Type type, BindingFlags flags) =>
        (type.IsInterface ? type.GetInterfaces().Prepend(type) : [type]).SelectMany(each => each.GetMethods(flags));

    List<MethodInfo[]> MethodsOf(Type type, Reach reach)
    {
        if (methods.TryGetValue((type, reach), out var known))
            return known;
        var all = type.IsArray || (reach != Reach.Inherited && model.Shapes.Assemblies.OriginOf(type) != Origin.App)
            ? []
            : reach == Reach.Static ? type.GetMethods(BindingFlags.Public | BindingFlags.Static)
            : AllMethods(type, BindingFlags.Public | BindingFlags.Instance);
        var named = all.Where(method => IsOffered(method, reach)).GroupBy(method => method.Name);
        return methods[(type, reach)] = [.. named.Select(overloads => overloads.ToArray())];
    }

    bool IsOffered(MethodInfo method, Reach reach)
    {
        try
        {
            if ((reach != Reach.Inherited && model.Shapes.Assemblies.OriginOf(method.DeclaringType!) != Origin.App)
                || (method.IsAbstract && method.IsStatic) || !new Arguments(model).CanCall(method))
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
}
