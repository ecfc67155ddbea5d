using System.Text.RegularExpressions;

// As much of the reader as the bridge uses, since Mono has no System.Text.Json. It takes its text to be well formed.
namespace System.Text.Json;

enum JsonValueKind { Undefined, Object, Array, String, Number, True, False, Null }

record struct JsonDocumentOptions(int MaxDepth);

record struct JsonProperty(string Name, JsonElement Value);

sealed class JsonException(string message) : Exception(message);

readonly struct JsonElement(JsonValueKind kind, object content)
{
    public JsonValueKind ValueKind => kind;

    public List<JsonElement> EnumerateArray() => (List<JsonElement>)content;
    public List<JsonProperty> EnumerateObject() => (List<JsonProperty>)content;
    public string? GetString() => kind == JsonValueKind.Null ? null : (string)content;

    /// <summary>Of a scalar that is no string.</summary>
    public string GetRawText() => (string)content;
    public bool GetBoolean() => bool.Parse(GetRawText());
    public double GetDouble() => double.Parse(GetRawText(), CultureInfo.InvariantCulture);
    public long GetInt64() => long.Parse(GetRawText(), CultureInfo.InvariantCulture);
    public bool TryGetInt32(out int value) => int.TryParse(GetRawText(), out value);
    public bool TryGetInt64(out long value) => long.TryParse(GetRawText(), out value);
    public bool TryGetUInt64(out ulong value) => ulong.TryParse(GetRawText(), out value);

    public JsonElement GetProperty(string name) =>
        TryGetProperty(name, out var value) ? value : throw new KeyNotFoundException(name);

    public bool TryGetProperty(string name, out JsonElement value) =>
        (value = EnumerateObject().FindLast(each => each.Name == name).Value).ValueKind != JsonValueKind.Undefined;
}

sealed class JsonDocument : IDisposable
{
    readonly string text;
    int at;

    public JsonElement RootElement { get; }

    JsonDocument(string text, int depth)
    {
        this.text = text;
        RootElement = Read(depth);
    }

    public static JsonDocument Parse(ReadOnlyMemory<byte> bytes, JsonDocumentOptions options) =>
        new(Encoding.UTF8.GetString(bytes.ToArray()), options.MaxDepth);

    public static JsonDocument Parse(string text)
    {
        try
        {
            return new(text, 0);
        }
        catch (Exception error) when (error is ArgumentException or IndexOutOfRangeException)
        {
            throw new JsonException(error.Message);
        }
    }

    public void Dispose() { }

    /// <summary>Skips what separates values, and gives the character after it.</summary>
    char Next()
    {
        while (text[at] is ',' or ':' or <= ' ')
            at++;
        return text[at];
    }

    JsonElement Read(int depth)
    {
        if (depth < 0)
            throw new JsonException("The message is nested too deeply.");
        char first = Next();
        int start = at++;
        switch (first)
        {
            case '[':
                var items = new List<JsonElement>();
                while (Next() != ']')
                    items.Add(Read(depth - 1));
                at++;
                return new(JsonValueKind.Array, items);
            case '{':
                var fields = new List<JsonProperty>();
                while (Next() != '}')
                    fields.Add(new(Read(0).GetString()!, Read(depth - 1)));
                at++;
                return new(JsonValueKind.Object, fields);
            case '"':
                while (text[at] != '"')
                    at += text[at] == '\\' ? 2 : 1;
                // Each escape of JSON's means the same in a pattern.
                return new(JsonValueKind.String, Regex.Unescape(text[(start + 1)..at++]));
            default:
                while (text[at] is not (',' or ']' or '}' or <= ' '))
                    at++;
                var kind = first switch
                {
                    't' => JsonValueKind.True,
                    'f' => JsonValueKind.False,
                    'n' => JsonValueKind.Null,
                    _ => JsonValueKind.Number,
                };
                return new(kind, text[start..at]);
        }
    }
}
