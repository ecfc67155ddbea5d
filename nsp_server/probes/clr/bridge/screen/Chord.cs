namespace Nsp;

/// <summary>A key by its DOM name after any modifiers, as a virtual key of Windows and the character it types.</summary>
sealed class Chord
{
    static readonly Dictionary<string, int> Named = new()
    {
        ["Backspace"] = 8, ["Tab"] = 9, ["Enter"] = 13, ["Escape"] = 27, ["Space"] = 32, ["PageUp"] = 33,
        ["PageDown"] = 34, ["End"] = 35, ["Home"] = 36, ["ArrowLeft"] = 37, ["ArrowUp"] = 38, ["ArrowRight"] = 39,
        ["ArrowDown"] = 40, ["Insert"] = 45, ["Delete"] = 46, ["ContextMenu"] = 93,
    };

    public int Key { get; }
    public char? Typed { get; }

    /// <summary>As the flags of WinForms' `Keys`.</summary>
    public int Modifiers { get; }
    public bool ClosesWindow { get; }

    public Chord(string keys)
    {
        int split = keys.Length < 2 ? -1 : keys.LastIndexOf('+', keys.Length - 2);
        string name = keys[(split + 1)..];
        foreach (string modifier in split < 0 ? [] : keys[..split].Split('+'))
            Modifiers |= modifier switch
            {
                "Shift" => 0x10000,
                "Control" => 0x20000,
                "Alt" => 0x40000,
                _ => throw new Refusal($"`{modifier}` is no modifier here. Use Shift, Control or Alt."),
            };
        ClosesWindow = keys == "Alt+F4";
        if (Named.TryGetValue(name, out int key))
            (Key, Typed) = (key, key <= ' ' ? (char)key : null);
        else if (name is ['F', _, ..] && int.TryParse(name[1..], out int number) && number is >= 1 and <= 24)
            Key = 111 + number;
        else if (name is [var letter])
            (Key, Typed) = (letter == ' ' || (letter < 128 && char.IsLetterOrDigit(letter)) ? char.ToUpperInvariant(letter) : 0, letter);
        else
            throw new Refusal($"`{name}` is not a key. Use a character, or a name such as Enter, ArrowDown or F5.");
    }
}
