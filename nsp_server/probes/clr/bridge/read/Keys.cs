using System.Text;

namespace Nsp;

/// <summary>`.Name` or `["Name"]`, `[Index]`, or in a signature's call `[parameter]`.</summary>
sealed record Step(string? Name, int Index = 0, bool IsParameter = false);

/// <summary>State keys, as nsp_server/model/keys.py spells them.</summary>
static class Keys
{
    public static bool IsNamePart(char letter) => char.IsAsciiLetterOrDigit(letter) || letter is '_' or '$';

    public static string Child(string parent, string name)
    {
        if (parent == "")
            return name;
        bool isIdentifier = name != "" && !char.IsAsciiDigit(name[0]);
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
