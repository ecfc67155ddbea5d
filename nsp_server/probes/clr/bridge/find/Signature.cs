namespace Nsp;

sealed record Binding(string Text, List<Step> Key, List<Step> Source);

sealed record DeclaredCall(List<Step> Path, string[] Parameters);

/// <summary>
/// The part of a signature that is carried out inside the app. The daemon has checked its `[probe]` table.
/// </summary>
sealed class Signature
{
    public bool Discovers { get; } = true;
    public bool AllowsDirectCalls { get; } = true;
    public List<PasswordSource> Passwords { get; } = [];
    public bool SearchesHeap { get; } = true;
    public List<List<Step>> Has { get; } = [];
    public List<Binding> Bindings { get; } = [];
    public Dictionary<string, DeclaredCall> Calls { get; } = [];
    public string[]? Assemblies { get; }
    public Dictionary<string, List<Step>[]> ReadAs { get; } = [];

    public Signature() { }

    public Signature(JsonElement json)
    {
        Discovers = json.GetProperty("discover").GetBoolean();
        Has.AddRange(json.GetProperty("has").Strings().Select(Paths.Parse));
        foreach (var binding in json.GetProperty("bindings").EnumerateArray())
            Bindings.Add(
                new(binding.Text("key"), Paths.Parse(binding.Text("key")), Paths.Parse(binding.Text("source")))
            );
        foreach (var action in json.GetProperty("actions").EnumerateArray())
            Calls[action.Text("name")] =
                new(Paths.Parse(action.Text("call")), action.GetProperty("parameters").Strings());
        var probe = json.GetProperty("probe");
        AllowsDirectCalls = probe.Optional("direct_calls")?.GetBoolean() ?? true;
        Passwords = [.. probe.Optional("passwords")?.EnumerateArray().Select(each => new PasswordSource(each)) ?? []];
        SearchesHeap = probe.Optional("heap_search")?.GetBoolean() ?? true;
        Assemblies = probe.Optional("assemblies")?.Strings();
        if (probe.Optional("read_as") is { } table)
            foreach (var entry in table.EnumerateObject())
                ReadAs[entry.Name] = Array.ConvertAll(entry.Value.Strings(), Paths.Parse);
    }
}
