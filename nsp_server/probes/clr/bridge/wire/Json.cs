using System.Buffers;

namespace Nsp;

static class Json
{
    /// <summary>The text of an object whose fields `write` writes.</summary>
    public static ReadOnlyMemory<byte> Object(Action<Utf8JsonWriter> write) =>
        Value(json =>
        {
            json.WriteStartObject();
            write(json);
            json.WriteEndObject();
        });

    public static ReadOnlyMemory<byte> Value(Action<Utf8JsonWriter> write)
    {
        var buffer = new ArrayBufferWriter<byte>(1024);
#if MONO
        using (var json = new Utf8JsonWriter(buffer))
#else
        var encoder = System.Text.Encodings.Web.JavaScriptEncoder.UnsafeRelaxedJsonEscaping;
        using (var json = new Utf8JsonWriter(buffer, new() { Encoder = encoder, SkipValidation = true }))
#endif
            write(json);
        return buffer.WrittenMemory;
    }

    /// <summary>The fields of two objects, neither of them empty.</summary>
    public static ReadOnlyMemory<byte> Merged(ReadOnlyMemory<byte> first, ReadOnlyMemory<byte> second) =>
        Joined(first.Span[..^1], ","u8, second.Span[1..]);

    public static byte[] Joined(ReadOnlySpan<byte> first, ReadOnlySpan<byte> second, ReadOnlySpan<byte> third)
    {
        byte[] whole = new byte[first.Length + second.Length + third.Length];
        first.CopyTo(whole);
        second.CopyTo(whole.AsSpan(first.Length));
        third.CopyTo(whole.AsSpan(first.Length + second.Length));
        return whole;
    }

    /// <summary>Writes nothing for an empty text.</summary>
    public static void WriteRaw(this Utf8JsonWriter json, string name, ReadOnlyMemory<byte> text)
    {
        if (text.IsEmpty)
            return;
        json.WritePropertyName(name);
        json.WriteRawValue(text.Span, skipInputValidation: true);
    }

    /// <summary>A list with an object for each item, whose fields `write` writes.</summary>
    public static void WriteObjects<T>(this Utf8JsonWriter json, string name, IEnumerable<T> items, Action<T> write)
    {
        json.WriteStartArray(name);
        foreach (var item in items)
        {
            json.WriteStartObject();
            write(item);
            json.WriteEndObject();
        }
        json.WriteEndArray();
    }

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
