namespace Nsp;

sealed record Limits(int Values, int Depth, int StringLength, long Text, int TimeMs)
{
    // The walk recurses, and a stack overflow would end the app.
    const int Deepest = 200;

    public static Limits From(JsonElement json)
    {
        int Get(string name) => (int)Math.Min(json.GetProperty(name).GetDouble(), int.MaxValue / 2);
        return new(Get("values"), Math.Min(Get("depth"), Deepest), Get("string_length"), Get("text"), Get("time_ms"));
    }
}
