using System.Text;

namespace Nsp;

/// <summary>The types that read as one value, and their JSON.</summary>
static class Scalars
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    public static Shape? ShapeOf(Type type, Shapes shapes)
    {
        if (SizeOf(type) is > 0 and var size)
            return new Shape(Kind.Bits, type, shapes) { Size = size };
        // Types are told by name, so that none is loaded for the asking.
        Func<Value, string>? text = type.FullName switch
        {
            "System.String" => value => (string)value.Owner!,
            "System.Text.StringBuilder" or "System.Version" or "System.Net.IPEndPoint" or "System.Net.IPAddress"
                or "System.Net.IPAddress+ReadOnlyIPAddress" or "System.RuntimeType" or "System.Uri" =>
                    value => value.Owner!.ToString()!,
            "System.Numerics.BigInteger" or "System.Text.Json.JsonElement" => typeof(Scalars)
                .GetMethod(nameof(Print), BindingFlags.NonPublic | BindingFlags.Static)!
                .MakeGenericMethod(type)
                .CreateDelegate<Func<Value, string>>(),
            _ => null,
        };
        if (type.IsSubclassOf(typeof(Exception)) || type == typeof(Exception))
            text = value => $"{type.Name}: {value.Shape.Find("_message")?.In(value).Owner}";
        return text == null ? null : new Shape(Kind.Text, type, shapes) { Text = text };
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static UInt128 BitsOf(in Value value) =>
        value.Shape.Size switch
        {
            1 => value.Data,
            2 => Unsafe.ReadUnaligned<ushort>(ref value.Data),
            4 => Unsafe.ReadUnaligned<uint>(ref value.Data),
            8 => Unsafe.ReadUnaligned<ulong>(ref value.Data),
            _ => Unsafe.ReadUnaligned<UInt128>(ref value.Data),
        };

    /// <summary>The text by which a scalar names an entry of a map. Null for anything else.</summary>
    public static string? NameOf(in Value value) =>
        value.Shape.Kind switch
        {
            Kind.Text => WellFormed(value.Shape.Text!(value)),
            Kind.Bits =>
                Plain(value.Shape.Type!, BitsOf(value)) is var plain && plain is bool flag
                    ? (flag ? "true" : "false")
                    : Convert.ToString(plain, Invariant),
            _ => null,
        };

    public static bool IsNumber(in Value value) =>
        value.Shape.Kind == Kind.Bits && Plain(value.Shape.Type!, BitsOf(value)) is long or ulong or double;

    public static void Write(Utf8JsonWriter json, Type type, UInt128 bits)
    {
        object plain = Plain(type, bits);
        string? kind = type.IsEnum ? "label" : type.Name switch
        {
            nameof(Decimal) => "decimal",
            nameof(TimeSpan) or nameof(Guid) or "TimeOnly" => "label",
            "Int128" or "UInt128" when plain is string => "integer",
            _ => null,
        };
        if (kind == null)
            WritePlain(json, plain);
        else
            WriteTyped(json, kind, plain, type.IsEnum ? Plain(type.GetEnumUnderlyingType(), bits) : null);
    }

    /// <summary>A leaf that shows as text or as a double, with what it is to the app.</summary>
    static void WriteTyped(Utf8JsonWriter json, string kind, object shown, object? equals = null)
    {
        json.WriteStartObject();
        json.WriteStartArray("$typed");
        json.WriteStringValue(kind);
        WritePlain(json, shown);
        if (equals != null)
            WritePlain(json, equals);
        json.WriteEndArray();
        json.WriteEndObject();
    }

    static void WritePlain(Utf8JsonWriter json, object plain)
    {
        switch (plain)
        {
            case bool flag:
                json.WriteBooleanValue(flag);
                break;
            case long number:
                json.WriteNumberValue(number);
                break;
            case ulong number:
                json.WriteNumberValue(number);
                break;
            case double number:
                Write(json, number);
                break;
            case var text:
                json.WriteStringValue((string)text);
                break;
        }
    }

    public static void Write(Utf8JsonWriter json, Type? type, string text)
    {
        if (type?.Name == "BigInteger" && IsWhole(text))
            json.WriteRawValue(text, skipInputValidation: true);
        else if (type == null || type == typeof(string) || type.Name == "StringBuilder")
            json.WriteStringValue(WellFormed(text));
        else
            WriteTyped(json, type.Name == "BigInteger" ? "integer" : "label", WellFormed(text));
    }

    /// <summary>Whether it spells an integer of up to 38 digits, which 128 bits hold.</summary>
    public static bool IsWhole(string? text) =>
        text?[(text.StartsWith('-') ? 1 : 0)..] is { Length: > 0 and <= 38 } digits
            && digits.All(letter => letter is >= '0' and <= '9');

    static void Write(Utf8JsonWriter json, double number)
    {
        string text = number.ToString("R", Invariant);
        // A double keeps its point, so that its type does not depend on its value.
        json.WriteRawValue(
            !double.IsFinite(number)
                ? $$"""{"$double":"{{text}}"}"""
                : text.Contains('.') || text.Contains('E') ? text : text + ".0",
            skipInputValidation: true
        );
    }

    /// <summary>A bool, long, ulong, double or string.</summary>
    static object Plain(Type type, UInt128 bits)
    {
        if (type.IsEnum)
            return Enum.ToObject(type, (long)bits).ToString()!;
        return type.Name switch
        {
            nameof(Boolean) => bits != 0,
            nameof(SByte) => (long)(sbyte)bits,
            nameof(Int16) => (long)(short)bits,
            nameof(Int32) => (long)(int)bits,
            nameof(Int64) => (long)bits,
            nameof(Byte) or nameof(UInt16) or nameof(UInt32) or nameof(UInt64) => (ulong)bits,
            nameof(Double) => As<double>(bits),
            // By way of text, so that 0.1f reads as 0.1.
            nameof(Single) => double.Parse(As<float>(bits).ToString(Invariant), Invariant),
            nameof(Decimal) => Exact(As<decimal>(bits)),
            nameof(Char) => WellFormed(As<char>(bits).ToString()),
            nameof(Guid) => As<Guid>(bits).ToString(),
            nameof(DateTime) => As<DateTime>(bits).ToString("yyyy-MM-ddTHH:mm:ss.FFFFFFFK", Invariant),
            nameof(DateTimeOffset) => As<DateTimeOffset>(bits).ToString("yyyy-MM-ddTHH:mm:ss.FFFFFFFK", Invariant),
#if !MONO
            nameof(Int128) => (Int128)bits == (long)bits ? (long)bits : ((Int128)bits).ToString(Invariant),
            nameof(UInt128) => bits == (ulong)bits ? (ulong)bits : bits.ToString(Invariant),
            nameof(Half) => double.Parse(As<Half>(bits).ToString(Invariant), Invariant),
            nameof(DateOnly) => As<DateOnly>(bits).ToString("O", Invariant),
            nameof(TimeOnly) => As<TimeOnly>(bits).ToString("HH:mm:ss.FFFFFFF", Invariant),
#endif
            _ =>
                FormattableString.Invariant(
                    $"{((long)bits < 0 ? "-" : "")}PT{Math.Abs((decimal)(long)bits) / TimeSpan.TicksPerSecond}S"
                ),
        };
    }

    /// <summary>A number if a double prints the same digits, and else the digits as text.</summary>
    static object Exact(decimal amount)
    {
        string digits = amount.ToString(Invariant);
        double near = double.Parse(digits, Invariant);
        return decimal.TryParse(near.ToString("R", Invariant), NumberStyles.Float, Invariant, out decimal back)
            && back == amount
            ? near
            : digits;
    }

    static int SizeOf(Type type)
    {
        if (type.IsEnum)
            return SizeOf(type.GetEnumUnderlyingType());
        return type.Assembly != typeof(int).Assembly ? 0 : type.Name switch
        {
            nameof(Boolean) or nameof(Byte) or nameof(SByte) => 1,
            nameof(Int16) or nameof(UInt16) or nameof(Char) or "Half" => 2,
            nameof(Int32) or nameof(UInt32) or nameof(Single) or "DateOnly" => 4,
            nameof(Int64) or nameof(UInt64) or nameof(Double) or nameof(DateTime) or nameof(TimeSpan)
                or "TimeOnly" => 8,
            nameof(Decimal) or nameof(Guid) or nameof(DateTimeOffset) or "Int128" or "UInt128" => 16,
            _ => 0,
        };
    }

    static T As<T>(UInt128 bits) => Unsafe.As<UInt128, T>(ref bits);

    static string Print<T>(Value value) where T : struct =>
        Unsafe.As<byte, T>(ref value.Data) is var copy && copy is IFormattable number
            ? number.ToString(null, Invariant)
            : copy.ToString()!;

    public static string WellFormed(string text) =>
#if MONO
        text.Any(char.IsSurrogate)
#else
        text.AsSpan().ContainsAnyInRange('\uD800', '\uDFFF')
#endif
            ? Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(text))
            : text;
}
