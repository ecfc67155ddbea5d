using System.Buffers;

namespace System.Text.Json;

/// <summary>As much of the writer as the bridge uses. It writes its text when it is disposed of.</summary>
sealed class Utf8JsonWriter(ArrayBufferWriter<byte> output) : IDisposable
{
    readonly StringBuilder text = new();

    public void Dispose() => output.Write(Encoding.UTF8.GetBytes(text.ToString()));

    public void WriteStartObject() => Separated().Append('{');
    public void WriteStartArray() => Separated().Append('[');
    public void WriteEndObject() => text.Append('}');
    public void WriteEndArray() => text.Append(']');
    public void WriteNullValue() => Separated().Append("null");
    public void WriteBooleanValue(bool flag) => Separated().Append(flag ? "true" : "false");
    public void WriteNumberValue(IFormattable number) => Separated().Append(number.ToString(null, CultureInfo.InvariantCulture));
    public void WriteRawValue(string json, bool skipInputValidation) => Separated().Append(json);
    public void WriteRawValue(ReadOnlySpan<byte> json, bool skipInputValidation) =>
        Separated().Append(Encoding.UTF8.GetString(json.ToArray()));

    public void WriteStartObject(string name) => Named(name).WriteStartObject();
    public void WriteStartArray(string name) => Named(name).WriteStartArray();
    public void WriteNull(string name) => Named(name).WriteNullValue();
    public void WriteBoolean(string name, bool flag) => Named(name).WriteBooleanValue(flag);
    public void WriteNumber(string name, IFormattable number) => Named(name).WriteNumberValue(number);
    public void WriteString(string name, string? value) => Named(name).WriteStringValue(value);
    public void WritePropertyName(string name) => Named(name);

    public void WriteStringValue(string? value)
    {
        if (value == null)
        {
            WriteNullValue();
            return;
        }
        Separated().Append('"');
        foreach (char letter in value)
            _ = letter is < ' ' or '"' or '\\' ? text.Append($"\\u{(int)letter:x4}") : text.Append(letter);
        text.Append('"');
    }

    Utf8JsonWriter Named(string name)
    {
        WriteStringValue(name);
        text.Append(':');
        return this;
    }

    StringBuilder Separated() => text.Length == 0 || text[text.Length - 1] is '{' or '[' or ':' ? text : text.Append(',');
}
