namespace Nsp;

/// <summary>The words of text blocks.</summary>
static class WpfTexts
{
    /// <summary>All that a visual shows.</summary>
    public static string Of(object visual) =>
        string.Join(' ', Wpf.Within(visual).Where(each => each.Is("TextBlock") && each.Flag("IsVisible")).Select(Words).Where(text => text != ""));

    /// <summary>A block's parts. To ask a plain block for them would make it a rich one.</summary>
    public static List<object> Inlines(object holder) =>
        holder.Is("Span") || (holder.Is("TextBlock") && holder.Flag("HasComplexContent")) ? holder.Items("Inlines") : [];

    /// <summary>Of a text block, or of one of its parts.</summary>
    public static string Words(object text) =>
        Inlines(text) is [_, ..] parts ? string.Concat(parts.Select(Words))
        : text.Is("LineBreak") ? "\n"
        : text.Is("Run") || text.Is("TextBlock") ? text.Words("Text") : "";
}
