using System.Text;

namespace Nsp;

/// <summary>Takes the passwords that a signature names out of the screen's text, before it leaves the app.</summary>
sealed class Hider(IEnumerable<string> passwords)
{
    const string Marker = "[redacted]";
    // A shorter one is hidden only as a whole word.
    const int InsideWords = 4;

    readonly ILookup<char, string> byStart = passwords.Select(text => Scalars.WellFormed(text.Replace("\r\n", "\n").Trim()))
        .Where(text => text != "").Distinct().OrderBy(text => -text.Length).ToLookup(text => text[0]);

    public string Hide(string text)
    {
        text = Scalars.WellFormed(text);
        if (byStart.Count == 0)
            return text;
        bool IsWordAt(int at) => at >= 0 && at < text.Length && char.IsLetterOrDigit(text[at]);
        var shown = new StringBuilder();
        for (int at = 0; at < text.Length;)
        {
            string? found = byStart[text[at]].FirstOrDefault(
                each => string.CompareOrdinal(text, at, each, 0, each.Length) == 0
                    && (each.Length >= InsideWords || !(IsWordAt(at - 1) || IsWordAt(at + each.Length)))
            );
            _ = found == null ? shown.Append(text[at]) : shown.Append(Marker);
            at += found?.Length ?? 1;
        }
        return shown.ToString();
    }
}
