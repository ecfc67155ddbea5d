namespace Nsp;

/// <summary>What the daemon's checks read. A call runs only if none of it has changed since.</summary>
sealed class Guard(JsonElement json)
{
    readonly string[] keys = json.GetProperty("keys").Strings();
    HashSet<string>? guarded, above;

    public bool IsBroken { get; private set; }

    public void Break() => IsBroken = true;

    /// <summary>A value, mark or cut came, went or changed at this key.</summary>
    public void Notice(string key)
    {
        if (IsBroken || keys.Length == 0)
            return;
        guarded ??= [.. keys];
        above ??= [.. keys.SelectMany(Keys.Lineage)];
        IsBroken = above.Contains(key) || Keys.Lineage(key).Any(guarded.Contains);
    }

    /// <summary>Whether each subtree that the daemon fetched past a cut still reads the same.</summary>
    public bool HoldsPastCuts(State state) =>
        json.GetProperty("fetched").EnumerateObject().All(
            each => Digest(state.Read(each.Name, Limits.From(json.GetProperty("limits"))).Span)
                == each.Value.GetString()
        );

    /// <summary>FNV-1a, as the framework's own hashes would load OpenSSL into the app.</summary>
    public static string Digest(ReadOnlySpan<byte> bytes)
    {
        ulong hash = 0xCBF29CE484222325;
        foreach (byte each in bytes)
            hash = (hash ^ each) * 0x100000001B3;
        return $"{hash:x16}";
    }
}
