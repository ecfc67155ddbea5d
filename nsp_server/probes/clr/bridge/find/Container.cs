namespace Nsp;

/// <summary>One of the app's own types, as the container hands it out. `Key` is that of a keyed service.</summary>
sealed record Service(Type Type, object? Key, string Lifetime)
{
    public bool IsSingleton => Lifetime == "Singleton";
}

/// <summary>
/// Microsoft's dependency injection container. The bridge is not built against it, so its members go by name. Only
/// `Open` and `Resolve` run any code of the app's.
/// </summary>
sealed class Container
{
    public const string Namespace = "Microsoft.Extensions.DependencyInjection";
    const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    readonly Dictionary<Service, WeakReference> singletons = [];
    readonly HashSet<Type> registered = [];

    public Found Provider { get; }
    public List<Service> Services { get; } = [];
    public bool IsHosted { get; }
    public bool IsOpen => Provider.Target is { } provider && Get(provider, "_disposed") is not true;

    Container(object provider, bool isHosted, Assemblies assemblies)
    {
        (Provider, IsHosted) = (new Found(provider), isHosted);
        // A host keeps its container until it disposes of it.
        if (isHosted)
            (Provider.Proof, Provider.IsTraced) = (() => IsOpen, true);
        foreach (object descriptor in Get(Get(provider, "CallSiteFactory"), "_descriptors") as IEnumerable ?? "")
        {
            var (type, key) = ((Type)Get(descriptor, "ServiceType")!, Get(descriptor, "ServiceKey"));
            registered.Add(type);
            if (assemblies.OriginOf(type) != Origin.App || type.ContainsGenericParameters
                || type.IsSubclassOf(typeof(Delegate)) || key is not (null or string or Enum or int))
                continue;
            // Of several registrations, the container hands out the last.
            Services.RemoveAll(earlier => earlier.Type == type && Equals(earlier.Key, key));
            var service = new Service(type, key, $"{Get(descriptor, "Lifetime")}");
            Services.Add(service);
            singletons.Remove(service);
            if (Get(descriptor, key == null ? "ImplementationInstance" : "KeyedImplementationInstance") is { } given)
                singletons[service] = new WeakReference(given);
        }
    }

    /// <summary>A host's container, else the one with the most services of the app's.</summary>
    public static Container? Among(Dictionary<Type, List<object>> live, Assemblies assemblies)
    {
        IEnumerable<object> Named(string name) =>
            live.Where(pair => pair.Key.FullName == name).SelectMany(pair => pair.Value);
        var hosted = Named("Microsoft.Extensions.Hosting.Internal.Host").Select(host => Get(host, "Services")).ToList();
        return Named($"{Namespace}.ServiceProvider")
            .Select(provider => new Container(provider, hosted.Contains(provider), assemblies))
            .Where(container => container.IsOpen)
            .MaxBy(container => (container.IsHosted, container.Services.Count));
    }

    public bool Provides(Type type) =>
        registered.Contains(type)
        || (type.IsGenericType && !type.IsAssignableTo(typeof(IEnumerable))
            && registered.Contains(type.GetGenericTypeDefinition()));

    /// <summary>Null until the app, or a call, has asked for it.</summary>
    public object? SingletonOf(Service service) => singletons.GetValueOrDefault(service)?.Target;

    /// <summary>Takes note of the singletons that have been made since the last time.</summary>
    public void Refresh()
    {
        var awaited = Services.FindAll(service => service.IsSingleton && !singletons.ContainsKey(service));
        if (awaited.Count == 0
            || Get(Get(Provider.Target, "CallSiteFactory"), "_callSiteCache") is not IDictionary sites)
            return;
        foreach (DictionaryEntry site in sites)
        {
            object? type = Get(site.Value, "ServiceType");
            foreach (var service in awaited)
                if ((object)service.Type == type && Get(site.Key, "Slot") is 0
                    && Equals(service.Key, Get(Get(site.Key, "ServiceIdentifier"), "ServiceKey"))
                    && Get(site.Value, "Value") is { } made)
                    singletons[service] = new WeakReference(made);
        }
    }

    /// <summary>A new scope, as a request gets. The caller disposes of it.</summary>
    public IServiceProvider Open()
    {
        object root = Get(Provider.Target, "Root") ?? throw new ObjectDisposedException("The app's container");
        return (IServiceProvider)root.GetType().GetMethod("CreateScope", Any)!.Invoke(root, null)!;
    }

    public static object Resolve(IServiceProvider scope, Type type, object? key = null) =>
        (key == null
            ? scope.GetService(type)
            : scope.GetType().GetMethod("GetKeyedService")!.Invoke(scope, [type, key]))
        ?? throw new InvalidOperationException($"The container gave no {type.Name}.");

    static object? Get(object? holder, string name) =>
        holder?.GetType().GetProperty(name, Any) is { } property
            ? property.GetValue(holder)
            : holder?.GetType().GetField(name, Any)?.GetValue(holder);
}
