namespace Nsp;

enum Origin
{
    App,
    Library,
    Framework,
}

/// <summary>Tells the app's own code from its packages and the framework. `chosen` is a signature's own list.</summary>
sealed class Assemblies(string[]? chosen)
{
    static readonly string[] FrameworkNames =
    [
        "System", "Microsoft", "mscorlib", "netstandard", "WindowsBase", "FSharp", "Nsp.Bridge", "Nsp.Hook", "Mono",
        "I18N", "Accessibility", "PresentationCore", "PresentationFramework", "PresentationUI", "ReachFramework",
        "DirectWriteForwarder", "WindowsFormsIntegration", "UIAutomationClient", "UIAutomationProvider",
        "UIAutomationTypes",
    ];
    static readonly Dictionary<string, string> Manifest = ReadManifest();
    static readonly Dictionary<string, (int Loads, Assembly? Found)> ByName = [];
    static int loads;

    readonly Dictionary<Assembly, Origin> origins = [];
    readonly Dictionary<Assembly, Type[]> scanned = [];
    readonly int unloadsAtStart = Runtime.Unloads;
    int loadsSeen = -1;

    static Assemblies() => AppDomain.CurrentDomain.AssemblyLoad += (_, _) => Interlocked.Increment(ref loads);

    /// <summary>Rises with each assembly that the app loads.</summary>
    public static int Loads => loads;

    /// <summary>Whether the app is unloading code, which what has been learnt here would keep alive.</summary>
    public bool IsStale => unloadsAtStart != Runtime.Unloads;

    public static bool IsLoadFailure(Exception error) =>
        error is TypeLoadException or IOException or BadImageFormatException or MissingMemberException;

    public Origin OriginOf(Type type) => OriginOf(type.Assembly);

    Origin OriginOf(Assembly assembly)
    {
        if (origins.TryGetValue(assembly, out var origin))
            return origin;
        Runtime.WatchUnloading(assembly);
        return origins[assembly] = Classify(assembly);
    }

    Origin Classify(Assembly assembly)
    {
        string name = assembly.FullName!.Split(',')[0];
        string? listed = Manifest.GetValueOrDefault(name);
        bool isOwn = chosen != null
            ? Array.Exists(chosen, pattern => Matches(pattern, name))
            : listed == "project" || assembly == Assembly.GetEntryAssembly();
        if (isOwn)
            return Origin.App;
        if (Array.Exists(FrameworkNames, stem => name == stem || name.StartsWith(stem + ".", StringComparison.Ordinal)))
            return Origin.Framework;
        return chosen != null || listed == "package" || assembly.IsDynamic ? Origin.Library : Origin.App;
    }

    static bool Matches(string pattern, string name) =>
        pattern.EndsWith('*') ? name.StartsWith(pattern[..^1], StringComparison.Ordinal) : name == pattern;

    /// <summary>
    /// The types of the app's assemblies that have been loaded since the last call, the entry assembly's first.
    /// </summary>
    public List<Type> NewTypes()
    {
        var types = new List<Type>();
        if (loadsSeen == loads)
            return types;
        loadsSeen = loads;
        foreach (var assembly in Loaded().OrderBy(assembly => assembly != Assembly.GetEntryAssembly()))
            if (!scanned.ContainsKey(assembly) && !assembly.IsDynamic && OriginOf(assembly) == Origin.App)
                types.AddRange(scanned[assembly] = TypesOf(assembly));
        return types;
    }

    /// <summary>The loaded types with this full name, else those of the app's own with this simple name.</summary>
    public List<Type> Named(string name)
    {
        // Brackets and commas would make the runtime load the assemblies that they name.
        if (name == "" || !name.All(letter => char.IsLetterOrDigit(letter) || letter is '.' or '_' or '+' or '`'))
            return [];
        var found = Loaded().Select(assembly => Defined(assembly, name)).OfType<Type>().Distinct().ToList();
        return found.Count > 0
            ? found
            : [
                .. scanned.Values.SelectMany(types => types).Where(
                    type => type.Name == name || type.FullName?.Replace('+', '.') == name
                )
            ];
    }

    static IEnumerable<Assembly> Loaded() => Runtime.Loaded().Where(each => each != typeof(Assemblies).Assembly);

    /// <summary>One of the framework's, if the app has loaded it.</summary>
    public static Assembly? Framework(string name)
    {
        lock (ByName)
        {
            if (!ByName.TryGetValue(name, out var known) || (known.Found == null && known.Loads != loads))
                ByName[name] = known = (loads, Loaded().FirstOrDefault(each => each.FullName!.Split(',')[0] == name));
            return known.Found;
        }
    }

    static Type? Defined(Assembly assembly, string name)
    {
        try
        {
            return assembly.GetType(name);
        }
        catch (Exception error) when (IsLoadFailure(error) || error is ArgumentException)
        {
            return null;
        }
    }

    static Type[] TypesOf(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return [.. partly.Types.OfType<Type>()];
        }
    }

    /// <summary>From the app's deps.json: whether each assembly came from a "project" or a "package".</summary>
    static Dictionary<string, string> ReadManifest()
    {
        var kinds = new Dictionary<string, string>();
#if !MONO
        string? entry = Assembly.GetEntryAssembly()?.GetName().Name;
        string path = Path.Combine(AppContext.BaseDirectory, $"{entry}.deps.json");
        if (!File.Exists(path))
            return kinds;
        try
        {
            using var document = JsonDocument.Parse(File.ReadAllText(path));
            var libraries = document.RootElement.GetProperty("libraries");
            foreach (var target in document.RootElement.GetProperty("targets").EnumerateObject())
                foreach (var library in target.Value.EnumerateObject())
                    if (library.Value.TryGetProperty("runtime", out var files))
                        foreach (var file in files.EnumerateObject())
                            kinds[Path.GetFileNameWithoutExtension(file.Name)] = libraries.GetProperty(library.Name)
                                .GetProperty("type")
                                .GetString()!;
        }
        catch (Exception error) when (error is JsonException or KeyNotFoundException or InvalidOperationException
            or IOException)
        {
            // The file was replaced after the app started. Names alone decide, then.
        }
#endif
        return kinds;
    }
}
