namespace Nsp;

sealed record Limits(int Values, int Depth, int StringLength, long Text, int TimeMs)
{
    // The walk recurses, and a stack overflow would end the app.
    const int Deepest = 200;

    // Generous figures for a node with its part of the message, and for a character of a key or a string.
    const int BytesPerValue = 600, BytesPerCharacter = 16;

    /// <summary>Why a walk that uses up `Values` or `Text` stops.</summary>
    public string Reason { get; private init; } = "values";

    public Limits Widened() =>
        this with { Values = Bounded(10.0 * Values), StringLength = Bounded(Text), TimeMs = Bounded(5.0 * TimeMs) };

    static int Bounded(double number) => (int)Math.Min(number, int.MaxValue / 2);

    /// <summary>
    /// Within a part of the heap that the app has left under its limit. `held` values are in the last walk already.
    /// </summary>
    public Limits FittedToHeap(int held = 0)
    {
        if (Runtime.FreeHeap + held * (BytesPerValue / 3L) is not { } free)
            return this;
        // A power of two, so that the cut stays where it is while the heap goes up and down.
        long budget = 1L << (int)Math.Log(Math.Max(free / 3, 1 << 18), 2);
        return this with
        {
            Values = (int)Math.Min(Values, budget / BytesPerValue),
            Text = Math.Min(Text, budget / BytesPerCharacter),
            Reason = budget / BytesPerValue < Values ? "memory" : Reason,
        };
    }

    public static Limits From(JsonElement json)
    {
        int Get(string name) => Bounded(json.GetProperty(name).GetDouble());
        return new(Get("values"), Math.Min(Get("depth"), Deepest), Get("string_length"), Get("text"), Get("time_ms"));
    }
}
