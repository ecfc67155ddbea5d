using System.Text;

namespace Nsp;

/// <summary>`.Name` or `["Name"]`, `[Index]`, or in a signature's call `[parameter]`.</summary>
sealed record Step(string? Name, int Index = 0, bool IsParameter = false);

/// <summary>State keys, as nsp_server/model/keys.py spells them.</summary>
static class Keys
{
    public static bool IsNamePart(char letter) => (letter < 128 && char.IsLetterOrDigit(letter)) || letter is '_' or '$';

    public static string Join(IEnumerable<Step> steps) =>
        steps.Aggregate("", (key, step) => step.Name == null ? $"{key}[{step.Index}]" : Child(key, step.Name));

    /// <summary>The key, and each above it. Those that end inside a quoted name are no keys, and match none.</summary>
    public static IEnumerable<string> Lineage(string key)
    {
        for (int end = 1; end <= key.Length; end++)
            if (end == key.Length || key[end] is '.' or '[')
                yield return key[..end];
    }

    public static string Child(string parent, string name)
    {
        if (parent == "")
            return name;
        bool isIdentifier = name != "" && name[0] is not (>= '0' and <= '9');
        foreach (char letter in name)
            isIdentifier &= IsNamePart(letter);
        if (isIdentifier)
            return $"{parent}.{name}";
        var key = new StringBuilder(parent).Append("[\"");
        foreach (char letter in name)
        {
            if ("\"\\\b\f\n\r\t".IndexOf(letter) is >= 0 and var escape)
                key.Append('\\').Append("\"\\bfnrt"[escape]);
            else if (letter < ' ')
                key.Append($"\\u{(int)letter:x4}");
            else
                key.Append(letter);
        }
        return key.Append("\"]").ToString();
    }
}
