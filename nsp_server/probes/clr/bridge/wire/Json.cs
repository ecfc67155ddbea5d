namespace Nsp;

static class Json
{
    public static string Text(this JsonElement json, string name) => json.GetProperty(name).GetString()!;

    public static JsonElement? Optional(this JsonElement json, string name) =>
        json.TryGetProperty(name, out var found) && found.ValueKind != JsonValueKind.Null ? found : null;

    public static string[] Strings(this JsonElement json)
    {
        var strings = new List<string>();
        foreach (var item in json.EnumerateArray())
            strings.Add(item.GetString()!);
        return [.. strings];
    }

    public static void WriteStrings(this Utf8JsonWriter json, string name, IEnumerable<string> strings)
    {
        json.WriteStartArray(name);
        foreach (string text in strings)
            json.WriteStringValue(text);
        json.WriteEndArray();
    }
}
