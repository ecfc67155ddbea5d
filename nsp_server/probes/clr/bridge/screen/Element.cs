namespace Nsp;

/// <summary>As in `model/screen.py`.</summary>
[Flags]
enum Traits
{
    Control = 1,
    Inline = 2,
    Disabled = 4,
    Modal = 16,
    Secret = 32,
}

/// <summary>`At` is from the element's top left corner.</summary>
sealed record Click(string Button = "left", int Count = 1, bool Extends = false, (double X, double Y)? At = null);

/// <summary>One node of the screen, and the ways to operate it. It lasts for one look, on the toolkit's thread.</summary>
sealed class Element(int id, Element? parent)
{
    /// <summary>Runs of text, and elements.</summary>
    public readonly List<object> Content = [];
    public string Role = "", Name = "";
    public Traits Traits;

    /// <summary>A string, a double, or a list of strings.</summary>
    public object? Value;
    public bool? Checked, Expanded, Selected;
    public bool IsMixed, IsReadOnly;
    public List<string>? Options;

    public Action<Click>? OnClick;
    public Action<string>? OnFill;
    public Action<List<int>>? OnChoose;
    public Action<Chord>? OnPress;
    public Action? OnHover, OnReveal;

    /// <summary>Takes the pixels to scroll by, or null for a screenful down.</summary>
    public Action<(double X, double Y)?>? OnWheel;

    /// <summary>Null where a toolkit cannot tell.</summary>
    public Func<bool>? IsCovered;

    public int Id => id;
    public IEnumerable<Element> Lineage => parent?.Lineage.Prepend(this) ?? [this];

    public string AllText =>
        string.Join('\n', Content.Select(each => (each as Element)?.AllText ?? (string)each).Where(text => text != ""));

    /// <summary>What a choice of target may rest on.</summary>
    public string Identity => $"{Name}\0{string.Join('\0', Content.Select(each => (each as Element)?.Id ?? each))}";

    public static bool IsMask(string text) => text.All(letter => letter is '●' or '•' or '*');

    public Element Says(string text)
    {
        if (text != "")
            Content.Add(text.Replace("\r\n", "\n"));
        return this;
    }

    public Element AsControl(string role, string name, bool isEnabled)
    {
        (Role, Name) = (role, name.Trim());
        Traits |= Traits.Control | (isEnabled ? 0 : Traits.Disabled);
        return this;
    }

    public void Write(Utf8JsonWriter json, Hider hider)
    {
        json.WriteStartArray();
        json.WriteNumberValue(id);
        json.WriteStartArray();
        foreach (object each in Content)
            if (each is Element child)
                json.WriteNumberValue(child.Id);
            else
                json.WriteStringValue(hider.Hide((string)each));
        json.WriteEndArray();
        json.WriteStringValue(Role);
        json.WriteNumberValue((int)Traits);
        json.WriteStringValue(hider.Hide(Name));
        json.WriteStartObject();
        WriteValue(json, Value, hider);
        if (IsMixed)
            json.WriteString("checked", "mixed");
        foreach (var (name, flag) in new[] { ("checked", IsMixed ? null : Checked), ("expanded", Expanded), ("selected", Selected) })
            if (flag != null)
                json.WriteBoolean(name, flag.Value);
        if (Options != null)
            json.WriteStrings("options", Options.Select(hider.Hide));
        json.WriteEndObject();
        json.WriteEndArray();
    }

    public static void WriteValue(Utf8JsonWriter json, object? value, Hider hider)
    {
        if (value is string text)
            json.WriteString("value", hider.Hide(text));
        else if (value is double number)
            json.WriteNumber("value", number);
        else if (value is bool flag)
            json.WriteBoolean("value", flag);
        else if (value is List<string> labels)
            json.WriteStrings("value", labels.Select(hider.Hide));
    }
}
